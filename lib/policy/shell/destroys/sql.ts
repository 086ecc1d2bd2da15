const STRING_OR_COMMENT = /'[^']*'|--[^\n]*|\/\*.*?(?:\*\/|$)/gs;
/** These are matched against a statement in lower case, with single spaces. */
const DESTRUCTIVE = [
  /\bdrop (table|database|schema|keyspace|owned|column|partition)\b/,
  /^alter table \S+ drop (?!constraint|index|key|primary|foreign|check)/,
  /^truncate[ "`]/,
  /\bdelete from /,
  /^delete /,
  /^create or replace table /,
];
const PLANS_ONLY = /^explain (?!.*analy[sz]e)/;

function destroysRows(statement: string): boolean {
  if (PLANS_ONLY.test(statement)) return false;
  const updatesAll = statement.startsWith("update ") && statement.includes(" set ") && !statement.includes(" where ");
  return updatesAll || DESTRUCTIVE.some((pattern) => pattern.test(statement));
}

/** Whether the SQL drops or deletes data, or overwrites every row. Words in its strings and comments do not count. */
export function isDestructiveSql(sql: string): boolean {
  return sql
    .replace(STRING_OR_COMMENT, " ")
    .toLowerCase()
    .split(";")
    .some((statement) => destroysRows(statement.replace(/\s+/g, " ").trim()));
}
