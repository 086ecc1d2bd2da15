import fc from "fast-check";
import { expect, test } from "vitest";
import { activityOf } from "@/lib/policy/shell/activity";
import { exact, gate } from "./support";

const HERE = { cwd: "/home/dev/shop/web", projectRoot: "/home/dev/shop" };
const read = (command, context = HERE) => activityOf("bash", exact({ command }), exact(context));
const paths = (command, context = HERE) => read(command, context).files.map(({ path, place }) => `${path} ${place}`);

test("a command comes with its words, files, redirections and sources", () => {
  const log = { path: "/home/dev/shop/my log", access: "write", place: "project" };
  expect(read(`cat a | LANG=C /bin/grep -i "$WORD" 'b c' > ../my\\ log 2>&1`).commands[1]).toEqual({
    name: "grep",
    args: ["-i", "$WORD", "b c"],
    subcommand: "$WORD",
    line: "grep -i $WORD b c",
    dynamic: true,
    opaque: false,
    readOnly: false,
    dryRun: false,
    destroys: "",
    files: [{ path: "/home/dev/shop/web/b c", access: "read", place: "project" }, log],
    redirects: [log],
    pipedFrom: ["cat"],
    codeFrom: [],
    expands: ["WORD"],
    assigns: ["LANG"],
  });
});

test("a wrapper is listed, and so is the command behind it", () => {
  const { commands } = read("sudo -u web timeout 5 sh -c 'git -C .. push'");
  expect(commands.map(({ name }) => name)).toEqual(["sudo", "timeout", "sh", "git"]);
  expect(commands[3]).toMatchObject({ subcommand: "push", dynamic: false });
});

test.each([
  ["rm a/../b/", ["/home/dev/shop/web/b project"]],
  ["rm ~/a", ["/home/dev/a outside"]],
  ["rm ~other/a", ["~other/a outside"]],
  ["cd /tmp && rm a", ["/tmp/a temp"]],
  ["cd /tmp; rm a", ["/tmp/a temp", "/home/dev/shop/web/a project"]],
  ["cd /tmp || rm a", ["/home/dev/shop/web/a project"]],
  ["cd - && rm a", ["$PWD/a unknown"]],
  ["rm /tmp/$X", ["/tmp/$X unknown"]],
  ["ls > /dev/null", []],
])("%j touches %j", (command, expected) => {
  expect(paths(command)).toEqual(expected);
});

test("Windows paths are spelled as Git Bash spells them", () => {
  const context = { cwd: "C:\\Users\\dev\\shop", projectRoot: "/c:/Users/dev/shop" };
  const written = (file_path) => activityOf("write", exact({ file_path }), exact(context)).files[0];
  expect(written("C:\\Users\\dev\\shop\\a.ts")).toMatchObject({ path: "/c/Users/dev/shop/a.ts", place: "project" });
  expect(written("C:\\Users\\dev\\shop\\..\\a.ts").place).toBe("outside");
  expect(written("..\\a.ts").place).toBe("unknown");
  expect(paths("rm /c/Users/dev/shop/a.ts", context)).toEqual(["/c/Users/dev/shop/a.ts project"]);
});

test.each([
  ["a long script", `echo ${"a".repeat(300_000)}`, "characters of script"],
  ["unclosed substitutions", "$(".repeat(100_000), "substitutions times characters"],
  ["many commands", "ls;".repeat(1001), "1000 commands"],
  ["multiplying braces", `echo ${"{a,b}".repeat(40)}`, "words and paths"],
  ["a doubling variable", `a=x; ${'a="$a$a"; '.repeat(40)}`, "once expanded"],
  ["deep substitutions", `${"echo $(".repeat(200)}${")".repeat(200)}`, "nested too deeply"],
  ["a long row of wrappers", `${"env ".repeat(200)}ls`, "nested too deeply"],
  ["a function that calls itself", "f() { f; }; f", "nested too deeply"],
  ["nested loops", `${"for i in 1 2 3 4 5 6; do ".repeat(9)}ls${"; done".repeat(9)}`, "more than"],
])("%s is refused with the limit that it passes", (_name, command, cause) => {
  expect(() => read(command)).toThrow(cause);
});

test("a script just within the limits is read", () => {
  expect(read("ls;".repeat(1000)).commands).toHaveLength(1000);
  expect(read(`cat > a <<END\n${"a line\n".repeat(35_000)}END`).commands).toHaveLength(1);
});

test("a call is parsed only for a condition that reads it, and what cannot be parsed never passes", () => {
  const ask = gate({
    rules: [
      { id: "any", action: "a", when: "payload.command != ''", effect: "allow" },
      { id: "no-rm", action: "b", when: "!commands.exists(c, c.name == 'rm')", effect: "allow" },
    ],
  });
  expect(ask("a", { command: "ls )" }).effect).toBe("allow");
  expect(ask("b", { command: "ls" }).effect).toBe("allow");
  expect(ask("b", { command: "ls )" }).effect).toBe("hold");
});

test("a command is found however it is wrapped and quoted", () => {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const wrappings = [
    (text) => `ls && { ${text}; }`,
    (text) => `( ${text} ) | cat`,
    (text) => `echo "$( ${text} )"`,
    (text) => `sh -c ${quote(text)}`,
    (text) => `eval ${quote(text)}`,
    (text) => `env A=1 bash <<< ${quote(text)}`,
    (text) => `while ls; do ${text}; done`,
  ];
  const found = fc.property(fc.array(fc.constantFrom(...wrappings), { maxLength: 5 }), fc.string(), (chosen, word) => {
    const script = chosen.reduce((text, wrap) => wrap(text), `mark ${quote(word)}`);
    expect(read(script).commands.find(({ name }) => name === "mark").args).toEqual([word]);
  });
  fc.assert(found, { seed: 5, numRuns: 300 });
});
