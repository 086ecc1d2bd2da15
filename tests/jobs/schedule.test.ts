import fc from "fast-check";
import { expect, test } from "vitest";
import { timetableOf } from "@/lib/guards/schedule";
import { HOUR, MINUTE } from "@/lib/model/time";
import { compilePolicy } from "@/lib/policy/compile";

const show = (time) => new Date(time).toISOString().slice(0, 16);

function expected(cron, timezone, from, count) {
  const timetable = timetableOf({ cron, timezone });
  let at = Date.parse(from);
  return Array.from({ length: count }, () => {
    at = timetable.after(at);
    return show(at);
  });
}

test.each([
  ["a skipped time is not expected", "30 2 * * *", "Europe/Berlin", "2027-03-27T00:00Z", "03-27T01:30 03-29T00:30"],
  ["a repeated time is due on its second pass", "30 2 * * *", "Europe/Berlin", "2027-10-30T12:00Z", "10-31T01:30"],
  [
    "other times keep to the wall clock",
    "0 7 * * *",
    "America/New_York",
    "2027-03-13T00:00Z",
    "03-13T12:00 03-14T11:00",
  ],
  ["a zone may be off by half hours", "0 7 * * *", "Asia/Kolkata", "2027-01-01T00:00Z", "01-01T01:30"],
  ["a midnight may be skipped", "@daily", "America/Santiago", "2027-09-04T00:00Z", "09-04T04:00 09-06T03:00"],
  ["two plain day fields are alternatives", "0 0 2 * mon", "UTC", "2027-01-01T00:00Z", "01-02T00:00 01-04T00:00"],
  ["a starred day field narrows the other", "0 0 */2 * mon", "UTC", "2027-01-01T00:00Z", "01-11T00:00 01-25T00:00"],
])("%s", (_title, cron, zone, from, times) => {
  const wanted = times.split(" ").map((time) => `2027-${time}`);
  expect(expected(cron, zone, from, wanted.length)).toEqual(wanted);
});

test("a start counts for a time up to two minutes ahead, and on a tight schedule for the nearer one", () => {
  const after = (cron, time) =>
    show(timetableOf({ cron, timezone: "UTC" }).afterStart(Date.parse(`2027-01-01T${time}Z`)));
  expect(after("0 7 * * *", "06:58:00")).toBe("2027-01-02T07:00");
  expect(after("0 7 * * *", "06:57:59")).toBe("2027-01-01T07:00");
  expect(after("* * * * *", "07:00:29")).toBe("2027-01-01T07:01");
  expect(after("* * * * *", "07:00:31")).toBe("2027-01-01T07:02");
});

test("around any clock change the next start lies ahead, and at most the shift beyond one step", () => {
  const changes = [
    ["Europe/Berlin", "2027-03-28T01:00Z"],
    ["Europe/Berlin", "2027-10-31T01:00Z"],
    ["Australia/Lord_Howe", "2027-04-03T15:00Z"],
    ["America/Havana", "2027-11-07T05:00Z"],
  ];
  const near = fc.integer({ min: -3 * HOUR, max: 3 * HOUR });
  fc.assert(
    fc.property(fc.constantFrom(...changes), fc.constantFrom(5, 15, 30), near, ([timezone, change], step, offset) => {
      const at = Date.parse(change) + offset;
      const next = timetableOf({ cron: `*/${step} * * * *`, timezone }).after(at);
      expect(next).toBeGreaterThan(at);
      expect(next).toBeLessThanOrEqual(at + step * MINUTE + HOUR);
    }),
    { seed: 6, numRuns: 200 },
  );
});

test("a job has defaults, and takes the policy's zone unless it names one", () => {
  const { jobs } = compilePolicy(`
timezone: Europe/Berlin
jobs:
  a: {agent: x, cron: "0 7 * * *"}
  b: {agent: x, every: 90s, timezone: Asia/Tokyo, requires: Email.Send, notify: always, includeOutput: true}`);
  expect(jobs.get("a")).toMatchObject({
    schedule: { cron: "0 7 * * *", timezone: "Europe/Berlin" },
    graceMs: 15 * MINUTE,
    maxRuntimeMs: HOUR,
    requires: [],
    notify: "digest",
    includeOutput: false,
  });
  expect(jobs.get("b")).toMatchObject({
    schedule: { everyMs: 90_000, timezone: "Asia/Tokyo" },
    requires: ["email.send"],
    notify: "always",
    includeOutput: true,
  });
});

test.each([
  ["a: {every: 1h}", "jobs.a.agent: is required"],
  ["a: {agent: x}", "must have either cron"],
  ['a: {agent: x, every: 1h, cron: "@daily"}', "must have either cron"],
  ['a: {agent: x, cron: "0 0 7 * * *"}', "must be five fields"],
  ['a: {agent: x, cron: "2030-01-01T00:00:00"}', "must be five fields"],
  ['a: {agent: x, cron: "0 25 * * *"}', "hour"],
  ['a: {agent: x, cron: "@reboot"}', "must be five fields"],
  ['a: {agent: x, cron: "0 0 31 2 *"}', "a date that never comes"],
  ["a: {agent: x, every: 10ms}", "1s or more"],
  ["a: {agent: x, every: 1h, timezone: CEST}", "IANA time zone"],
  ["a: {agent: x, every: 1h, grase: 5m}", 'did you mean "grace"'],
  ["a: {agent: x, every: 1h, notify: never}", "always or digest or failure"],
  ["a: {agent: x, every: 1h, outputSchema: {type: objekt}}", "jobs.a.outputSchema"],
  ['"a b": {agent: x, every: 1h}', "letters, digits"],
])("the policy refuses %s", (job, cause) => {
  expect(() => compilePolicy(`jobs:\n  ${job}`)).toThrow(cause);
});

test("case 57: a step from a start value runs to the end of its field", () => {
  const times = (cron) => expected(cron, "UTC", "2027-01-01T00:00Z", 12);
  expect(times("7/20 21 * * *").slice(0, 3)).toEqual(["2027-01-01T21:07", "2027-01-01T21:27", "2027-01-01T21:47"]);
  for (const [short, long] of [
    ["7/20 21 * * *", "7-59/20 21 * * *"],
    ["0 1,6/8 * * *", "0 1,6-23/8 * * *"],
    ["0 0 2/10 * *", "0 0 2-31/10 * *"],
    ["0 0 1 2/3 *", "0 0 1 2-12/3 *"],
    ["0 0 1 feb/5 *", "0 0 1 2-12/5 *"],
    ["0 0 * * 2/2", "0 0 * * 2-6/2"],
  ])
    expect(times(short), short).toEqual(times(long));
  expect(compilePolicy('jobs: {a: {agent: b, cron: "7/20 21 * * *"}}').jobs.has("a")).toBe(true);
  expect(() => times("60/20 21 * * *")).toThrow();
});
