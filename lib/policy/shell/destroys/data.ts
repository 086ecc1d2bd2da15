// Commands that empty or drop a database, a queue or a volume.
import { containerCommand } from "@/lib/policy/shell/containers";
import { setOf, type TouchedFile } from "@/lib/policy/shell/types";
import { always, byProgram, Call, says } from "./call";
import { isDestructiveSql } from "./sql";

/** The option that a statement is attached to, as in `--command=…` or `-e…`. */
const OPTION = /^(--[\w-]+=|-[a-zA-Z])/;

function runsDestructiveSql({ args, input }: Call): boolean {
  return [input, ...args.map(({ text }) => text.replace(OPTION, ""))].some(isDestructiveSql);
}

function mentions({ args, input }: Call, pattern: RegExp): boolean {
  return [input, ...args.map(({ text }) => text)].some((text) => pattern.test(text));
}

const TASK_SUBJECTS = setOf("db database migrate migration migrations ecto doctrine prisma flyway liquibase schema");
const TASK_VERBS = setOf("drop reset wipe purge truncate nuke destroy fresh rollback revert undo redo replant");
const OTHER_TASKS =
  /^(db:(setup|schema:load|structure:load|migrate:down)|migrat(e|ion):(down|refresh)|migrate-down|flyway:?clean)\b/i;
const PRISMA_DATA_LOSS = /^--(force-reset|accept-data-loss)$/;
/** After one of these, an operand is the name of a package, a test or a new file. */
const TAKES_A_NAME =
  /^(add|i|install|remove|uninstall|view|info|why|test|vitest|jest|lint|g|generate|make:.*|.*[:.](make|gen\..*|generate))$/s;

export function takesAName(operand: string): boolean {
  return TAKES_A_NAME.test(operand);
}

/** Frameworks and projects name such tasks alike: `db:drop`, `migrate:fresh`, `ecto.reset`, `reset-db`. */
function runsDestructiveTask(call: Call): boolean {
  if (call.has("--pretend --dump-sql")) return false;
  if (mentions(call, PRISMA_DATA_LOSS)) return true;
  const end = call.operands.findIndex(takesAName);
  return call.operands.slice(0, end < 0 ? undefined : end).some((task) => {
    const words = task.toLowerCase().split(/[:.,_-]/);
    if (!/^[\w:.-]+,?$/.test(task) || words.includes("test") || words.includes("spec")) return false;
    const isNamedSo = words.some((word) => TASK_SUBJECTS.has(word)) && words.some((word) => TASK_VERBS.has(word));
    return isNamedSo || OTHER_TASKS.test(task);
  });
}

function removesVolumes(call: Call): boolean {
  const volumes = call.has("-v --volumes");
  if (containerCommand(call.args).runs) return false;
  return (
    call.says(
      "volume rm",
      "volume remove",
      "volume prune",
      "system prune",
      "system reset",
      "machine rm",
      "machine reset",
    ) ||
    (volumes && call.says("down", "rm")) ||
    (call.says("up") && call.has("-V --renew-anon-volumes"))
  );
}

const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(?=[:/?]|$)/;

/** A DELETE to this machine is how an agent tries the server that it is writing. */
function deletesRemotely({ args }: Call): boolean {
  const { options, operands } = new Call(
    args,
    "",
    "-X --request -H --header -d --data --json -u --user -o --output -w",
  );
  const deletes = options.values("-X --request").some(({ text }) => text.toUpperCase() === "DELETE");
  return deletes && !operands.some((url) => LOOPBACK.test(url));
}

export const DATA = byProgram({
  "psql pgcli mysql mariadb mycli sqlcmd cqlsh clickhouse clickhouse-client cockroach snowsql usql": runsDestructiveSql,
  "sqlite3 duckdb": (call) => !call.says(":memory:") && runsDestructiveSql(call),
  "bq turso wrangler": (call) => call.says("query", "shell", "execute") && runsDestructiveSql(call),
  "dropdb pg_dropcluster pg_resetwal": always,
  pg_restore: (call) => call.has("--clean") || call.args.some(({ text }) => /^-[a-zA-Z]?c[a-zA-Z]?$/.test(text)),
  "mysqladmin mariadb-admin": says("drop"),
  "mongo mongosh": (call) => mentions(call, /\.(dropDatabase|drop|deleteMany|remove)\s*\(/),
  "mongorestore mongoimport": (call) => call.has("--drop"),
  "redis-cli valkey-cli": (call) =>
    mentions(call, /^flush(all|db)\b/im) || (call.says("del", "DEL", "unlink", "UNLINK") && mentions(call, /\$/)),
  etcdctl: (call) => call.says("del") && call.has("--prefix --from-key"),
  "kafka-topics": (call) => call.has("--delete"),
  rabbitmqctl: says("reset", "force_reset", "purge_queue", "delete_queue", "delete_vhost"),

  prisma: (call) =>
    call.says("migrate reset") ||
    mentions(call, PRISMA_DATA_LOSS) ||
    (call.says("db execute") && runsDestructiveSql(call)),
  "drizzle-kit": (call) => call.says("push") && call.has("--force"),
  supabase: (call) =>
    call.says("db reset", "migration down") ||
    call.has("--no-backup") ||
    (call.says("db query") && runsDestructiveSql(call)),
  "manage django django-admin": (call) =>
    call.says("flush", "reset_db", "reset_schema") ||
    (call.says("migrate") && call.says("zero") && !call.has("--plan --fake")) ||
    (call.says("dbshell") && runsDestructiveSql(call)),
  "alembic flask": (call) => call.says("downgrade") && !call.has("--sql"),
  "dotnet dotnet-ef": says("database drop", "database update 0"),
  "diesel sqlx": says(
    "database reset",
    "database drop",
    "db reset",
    "db drop",
    "migration revert",
    "migration redo",
    "migrate revert",
  ),
  "flyway liquibase": says("clean", "undo", "drop-all", "dropAll", "rollback", "rollback-count"),
  "goose migrate dbmate": says("drop", "reset", "down", "down-to", "rollback", "redo"),
  wp: says("db reset", "db drop", "db clean", "site empty"),
  drush: says("sql:drop", "sql-drop", "site:install"),
  hasura: (call) => call.says("migrate apply") && call.has("--down"),
  influx: says("delete"),
  atlas: says("schema clean", "migrate down"),
  console: (call) => runsDestructiveTask(call) || (call.says("doctrine:fixtures:load") && !call.has("--append")),
  [`npm pnpm yarn bun composer make just task turbo mvn mvnw rails rake mix artisan ace
    sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm knex mikro-orm payload`]:
    runsDestructiveTask,
  "gradle gradlew": says("flywayClean", "dropAll"),

  "docker podman nerdctl docker-compose podman-compose sail": removesVolumes,
  "ddev lando": says("delete", "destroy"),
  "zfs zpool": says("destroy", "rollback"),
  "mkfs wipefs lvremove": always,
  truncate: ({ operands }) => operands.some((path) => DATABASE_FILE.test(path)),
  curl: deletesRemotely,
});

const DATABASE_FILE = /\.(db|sqlite3?|duckdb)$/;

/** Version control rarely holds a database's file. One for tests is made anew by them. */
export function removesData({ path, access, place }: TouchedFile): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return access === "delete" && place === "project" && DATABASE_FILE.test(name) && !/test|^Thumbs/.test(name);
}
