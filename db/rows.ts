import type { defineTables } from "./tables";

export type Tables = ReturnType<typeof defineTables>;
export type TableName = keyof Tables;
export type Row<Name extends TableName> = Tables[Name]["$inferSelect"];

export type StateRow = Row<"state">;
export type RequestRow = Row<"requests">;
export type ContentRow = Row<"contents">;
export type ContentKey = Pick<ContentRow, "request" | "entry" | "name">;
export type DecisionRow = Row<"decisions">;
export type AttemptRow = Row<"attempts">;
export type AuditRow = Row<"audit">;
export type UserRow = Row<"users">;
export type CredentialRow = Row<"credentials">;
export type AgentRow = Row<"agents">;
export type RunRow = Row<"runs">;
export type StepRow = Row<"steps">;
export type FindingRow = Row<"findings">;
export type JobRow = Row<"jobs">;
export type JobRunRow = Row<"jobRuns">;
