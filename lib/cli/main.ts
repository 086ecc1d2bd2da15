#!/usr/bin/env node
import { Command, Option } from "commander";
import { version } from "@/package.json";
import { type Output, print, printFailure } from "./output";

type Options = Record<string, string | boolean | undefined>;
type Handler = (argument: string, options: Options) => Promise<Output | undefined>;
type HandlerName<Module> = { [Name in keyof Module]: Module[Name] extends Handler ? Name : never }[keyof Module];

const program = new Command("holdpoint")
  .description("A gate between AI agents and their side effects.")
  .version(version)
  .enablePositionalOptions()
  .option("--json", "print the result as JSON")
  .showHelpAfterError("(add --help for the usage)");

/** Names a module's handlers without loading it. Each command loads only its own code, and so starts quickly. */
function lazy<Module>(load: () => Promise<Module>): (name: HandlerName<Module>) => () => Promise<Handler> {
  return (name) => async () => (await load())[name] as Handler;
}

function command(parent: Command, usage: string, description: string, load: () => Promise<Handler>): Command {
  const added = parent.command(usage).description(description).option("--json", "print the result as JSON");
  return added.action(async () => {
    const options: Options = added.optsWithGlobals();
    const json = options.json === true;
    try {
      const output = await (await load())(added.processedArgs[0], options);
      if (output) print(output, json);
    } catch (error) {
      printFailure(error, json);
    }
  });
}

const group = (name: string, description: string): Command => program.command(name).description(description);
const people = lazy(() => import("./people"));
const agents = lazy(() => import("./agents"));
const policies = lazy(() => import("./policy"));
const drafts = lazy(() => import("./policy-drafts"));
const channels = lazy(() => import("./channels"));
const grants = lazy(() => import("./grants"));
const audits = lazy(() => import("./audit"));
const erasure = lazy(() => import("./erase"));
const installation = lazy(() => import("./installation"));
const roleOption = (): Option =>
  new Option("--role <role>", "what the person may do").choices(["admin", "reviewer", "auditor"]).makeOptionMandatory();
const scopeOption = (): Option =>
  new Option("--scope <glob>", "an action that it may ask for; repeat it for more").argParser(
    (glob, globs: string[] | false | undefined) => [...(globs || []), glob],
  );
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const whenOption = (): Option =>
  new Option("--when <condition>", "a CEL condition that each of its requests must meet");
const expiresOption = (): Option => new Option("--expires <duration>", "end the key after this long, such as 90d");

command(program, "serve", "run the API, the pages and the workers", lazy(() => import("./serve"))("serveCommand"));
command(
  program,
  "demo",
  "serve throw-away data with an agent and a mail catcher",
  lazy(() => import("./demo/demo"))("demo"),
);

const user = group("user", "manage people");
command(user, "add <email>", "add a person and print the link that sets their password", people("userAdd"))
  .addOption(roleOption())
  .option("--password-stdin", "read the password from standard input instead");
command(user, "list", "list people", people("userList"));
command(user, "role <email>", "change a person's role", people("userRole")).addOption(roleOption());
command(user, "reset <email>", "end a password and print the link that sets a new one", people("userReset"));
command(user, "revoke <email>", "end a person's access", people("userRevoke"));

const token = group("token", "manage people's API tokens");
command(token, "add <email>", "print a token that acts as this person", people("tokenAdd"));
command(token, "list", "list tokens", people("tokenList"));
command(token, "revoke <id>", "end one token by its id, or all of an e-mail address", people("tokenRevoke"));

const agent = group("agent", "manage agents");
command(agent, "add <name>", "add an agent and print its key, once", agents("agentAdd"))
  .addOption(scopeOption())
  .addOption(whenOption())
  .option("--dry-run", "make every request of its a dry run")
  .addOption(expiresOption());
command(agent, "set <name>", "change an agent's scope or dry run", agents("agentSet"))
  .addOption(scopeOption())
  .addOption(whenOption())
  .option("--no-scope", "allow every action again")
  .option("--no-when", "drop the condition")
  .option("--dry-run", "make every request of its a dry run")
  .option("--no-dry-run", "end that");
command(agent, "rotate <name>", "print a new key; the older ones work a while longer", agents("agentRotate"))
  .option("--overlap <duration>", "how long the older keys still work, or 0", "24h")
  .addOption(expiresOption());
command(agent, "list", "list agents", agents("agentList"));
command(agent, "revoke <name>", "end an agent's key and cancel its waiting requests", agents("agentRevoke"));

const policy = group("policy", "check, try, apply and show the policy");
const baseOption = (): Option => new Option("--base <number>", "refuse unless this version is still in force");
const eraseOption = (): Option => new Option("--yes", "do not ask before a shorter retention erases contents");
command(policy, "check <file>", "find a policy file's faults, and change nothing", policies("policyCheck"));
command(policy, "apply <file>", "make a file the policy, from the next request on", policies("policyApply"))
  .addOption(baseOption())
  .addOption(eraseOption());
command(policy, "show", "print the policy", policies("policyShow")).option("--version <number>", "an earlier version");
command(policy, "test <file>", "run a table of calls and expected verdicts", policies("policyTest")).option(
  "--policy <file>",
  "the policy to test, in place of the one that the table names",
);
command(policy, "try <action>", "print the verdict and the outbound call for one request", drafts("policyTry"))
  .requiredOption("--agent <name>")
  .option("--payload <json>", "an object", "{}")
  .option("--context <json>", "an object")
  .option("--policy <file>", "the policy to ask, in place of the one in force");
command(policy, "replay <file>", "show which verdicts on recent requests a file would change", drafts("policyReplay"));
command(policy, "suggest [file]", "suggest rules from what people have decided", drafts("policySuggest"))
  .option("--add <id...>", "write these suggested rules into the file")
  .option("--yes", "do not ask before a rule that spells out personal data");
command(policy, "history", "list the versions, newest first", policies("policyHistory"))
  .option("--limit <number>", "how many; at most 200", "20")
  .option("--before <number>", "only versions before this one");
command(policy, "diff <version>", "show what a version changed", policies("policyDiff")).option(
  "--from <number>",
  "compare with this version, in place of the one before",
);
command(policy, "rollback <version>", "apply an earlier text as a new version", policies("policyRollback"))
  .addOption(baseOption())
  .addOption(eraseOption());
command(policy, "schema", "print the policy's JSON Schema, for editors", policies("policySchemaCommand"));

const grant = group("grant", "look at and end what reviewers have allowed beyond one request");
command(grant, "list", "list the open grants", grants("grantList")).option("--all", "also those that have ended");
command(grant, "revoke <id>", "end a grant; what has not started goes back to a person", grants("grantRevoke"));

const channel = group("channel", "look at and test the policy's channels");
command(channel, "list", "list channels, and how each stands", channels("channelList"));
command(channel, "test <name>", "send a test message now", channels("channelTest"));

const audit = group("audit", "export and verify the audit log");
command(audit, "export", "write the log to standard output", audits("auditExport"))
  .addOption(new Option("--format <format>").choices(["jsonl", "csv"]).default("jsonl"))
  .option("-q, --q <text>", "only requests, runs and jobs whose contents have these words")
  .option("--agent <name>")
  .option("--action <name>")
  .option("--person <email>")
  .option("--outcome <status>")
  .option("--request <id>")
  .option("--from <date>", "such as 2027-01-31, in UTC")
  .option("--to <date>", "inclusive")
  .option("--exact", "with the credentials that are otherwise withheld or masked; this is audited");
command(
  audit,
  "verify [file]",
  "check the chain in the database, or in an unfiltered JSON Lines export",
  audits("auditVerify"),
)
  .option("--key <file>", "the public key; repeat it for more", repeated)
  .option("--checkpoint <file>", "a checkpoint, or a file or message that holds some; repeat it for more", repeated)
  .option("--allow-absent", "with --checkpoint: only count the contents that are gone without an erasure")
  .option("--exact", "fail if the export has withheld a content");
command(audit, "key", "print the public key that checks checkpoints", audits("auditKey"));
command(audit, "checkpoint", "sign the log as it stands, and print the checkpoint", audits("auditCheckpoint"))
  .option("--entry <seq>", "sign only up to this entry, such as the last one of an export")
  .option("--new-key", "change to the key in the key file, and make one if there is none")
  .option("--accept-log", "give up the checkpoints that the log contradicts");

command(program, "erase <id>", "erase the contents of a request that has ended", erasure("erase"))
  .option("--run", "also erase the input, steps and output of its run")
  .option("--yes", "do not ask first");
command(program, "erase-run <name>", "erase what a run has reported", erasure("eraseRunCommand"))
  .option("--agent <name>", "needed if several agents have a run of this name")
  .option("--yes", "do not ask first");
command(
  program,
  "erase-search <words>",
  "erase every request and run that has these words",
  erasure("eraseSearchCommand"),
)
  .option("--agent <name>")
  .option("--action <name>")
  .option("--from <date>", "such as 2027-01-31, in UTC")
  .option("--to <date>", "inclusive")
  .option("--digest <digest>", "erase the hits that an earlier call showed, without asking")
  .option("--yes", "erase whatever is found, without asking");
command(program, "compact", "rewrite the SQLite file with only what it still holds", erasure("compact"));

command(program, "pause", "block new requests and start nothing", installation("pause")).option(
  "--agent <name>",
  "only this agent",
);
command(program, "resume", "end a pause", installation("resume")).option("--agent <name>", "only this agent");
command(
  program,
  "doctor",
  "check database, chain, checkpoints, secrets, connectors, channels, sign-on and address",
  lazy(() => import("./doctor"))("doctor"),
);
command(program, "backup <file>", "write a backup, also while serving", installation("backupCommand"));
command(program, "restore <file>", "fill an empty database from a backup", installation("restoreCommand"));
command(
  program,
  "mark-restored",
  "treat a dump or snapshot as a restored backup, so that nothing in it runs again",
  installation("markRestoredCommand"),
);
command(program, "migrate-to <url>", "move the installation to PostgreSQL", installation("migrateToCommand"));

await program.parseAsync();
