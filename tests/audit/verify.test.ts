import { describe, expect, test } from "vitest";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { verifyExport } from "@/lib/operations/audit/verify-file";
import { openBareGate } from "@/tests/execution/world";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { exportLines, startWithLog } from "./support";

const broken = (seq, why) => ({ ok: false, seq, problem: expect.stringMatching(`^Entry ${seq} .*${why}`) });

describe.each(ENGINES)("verifying the database on %s", (engine) => {
  test("each kind of damage names the first bad entry", async () => {
    const { sql, stop, env } = await startWithLog(engine);
    // The workers trail the log, and would come upon the damage too.
    await stop();
    const gate = await openBareGate(env);
    const verify = () => verifyAudit(gate, CLI);
    const whole = await verify();
    expect(whole).toMatchObject({ ok: true, entries: 11, absent: 0 });
    await sql("create table kept_audit as select * from audit; create table kept_contents as select * from contents");
    const swap = "update audit set seq = -seq where seq in (7, 8); update audit set seq = 15 + seq where seq < 0";
    const damages = [
      ["update audit set actor = 'cli' where seq = 6", broken(6, "changed")],
      ["update audit set at = at + 1 where seq = 6", broken(6, "changed")],
      ["update audit set data = replace(data, 'reject', 'approve') where seq = 6", broken(6, "changed")],
      ["update audit set data = 'null' where seq = 6", broken(6, "cannot be read")],
      ["update audit set person = null where seq = 6", broken(6, "a filter would miss it")],
      ["update audit set request = 7 where seq = 6", broken(6, "a filter would miss it")],
      ["delete from audit where seq = 6", broken(6, "missing")],
      ["delete from audit where seq >= 10", broken(10, "missing")],
      [swap, broken(7, "does not follow")],
      ["update contents set text = '{}' where name = 'payload'", broken(5, "payload")],
      ["insert into contents values (5, 6, 'payload', 'salt', '{}')", broken(6, "payload")],
      ["insert into contents values (5, 999, 'payload', 'salt', '{}')", broken(5, "payload that is not its own")],
      ["update contents set request = 7 where name = 'note'", broken(7, "note that is not its own")],
      ["delete from contents where name = 'note'", { ...whole, absent: 1, firstAbsent: 6 }],
    ];
    for (const [damage, finding] of damages) {
      await sql(damage);
      expect(await verify(), damage).toEqual(finding);
      for (const table of ["audit", "contents"])
        await sql(`delete from ${table}; insert into ${table} select * from kept_${table}`);
    }
    expect(await verify()).toEqual(whole);
  });
});

test("an exported file passes as it is or spaced anew, and each kind of damage names the first bad entry", async () => {
  const gate = await startWithLog("sqlite");
  const lines = await exportLines(gate);
  const whole = await gate.verify();
  expect(lines.join("")).not.toContain("\u2028");
  expect(lines.map((line) => JSON.stringify(JSON.parse(line)).replace("\u2028", "\\u2028"))).toEqual(lines);
  const spaced = lines.map((line) => `${JSON.stringify(JSON.parse(line), null, 1).replaceAll("\n", "")}\r`);
  for (const file of [lines, ["", ...spaced, ""]]) expect(await verifyExport(file)).toEqual(whole);

  const edited = (seq, from, to) => lines.with(seq - 1, lines[seq - 1].replace(from, to));
  const damages = [
    [edited(6, "user:reviewer", "user:boss"), broken(6, "changed")],
    [edited(6, "Not today", "Yes today"), broken(6, "note")],
    [edited(5, '","text":"{', '{","text":"'), broken(5, "context")],
    [edited(6, '{"seq"', '{"actor":"cli","seq"'), broken(6, "occurs twice")],
    [edited(6, '{"seq"', '{"approvedBy":"cli","seq"'), broken(6, "approvedBy")],
    [edited(6, '"text":', '"shown":"Yes","text":'), broken(6, "shown")],
    [edited(6, '"text":', '"text":"Yes","text":'), broken(6, "occurs twice")],
    [edited(6, /,"contents":{"note":{.*/, ',"contents":5}'), broken(6, "contents")],
    [edited(6, /.*/, "null"), broken(6, "line 6")],
    [edited(11, /.{20}$/, ""), broken(11, "line 11")],
    [lines.toSpliced(5, 1), broken(6, "missing")],
    [lines.toSpliced(5, 0, lines[4]), broken(6, "out of order")],
    [lines.toSpliced(5, 2, lines[6], lines[5]), broken(6, "out of order")],
    [await exportLines(gate, "agent=billing"), broken(1, "missing")],
    [(await gate.reviewer.get("/audit/export?format=csv")).text.split("\n"), broken(1, "JSON Lines")],
    [[Buffer.from(lines[0], "utf16le").toString()], broken(1, "UTF-8")],
    [[], broken(1, "empty")],
  ];
  for (const [file, finding] of damages) expect(await verifyExport(file)).toEqual(finding);

  const erased = lines.with(5, JSON.stringify({ ...JSON.parse(lines[5]), contents: undefined }));
  expect(await verifyExport(erased)).toEqual({ ...whole, absent: 1, firstAbsent: 6 });
  expect(await verifyExport(erased, { everyContent: true })).toEqual(broken(6, "lacks a content"));
  expect(await verifyExport(lines.slice(0, -1))).toMatchObject({ entries: 10, head: JSON.parse(lines[10]).prev });
});
