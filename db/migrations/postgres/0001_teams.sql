CREATE TABLE "erasure_marks" (
	"name" text PRIMARY KEY NOT NULL,
	"seq" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "grants" (
	"seq" bigint PRIMARY KEY NOT NULL,
	"id" text NOT NULL,
	"agent" text NOT NULL,
	"action" text NOT NULL,
	"request" bigint NOT NULL,
	"request_id" text NOT NULL,
	"person" text NOT NULL,
	"holds" text NOT NULL,
	"target" text NOT NULL,
	"key" text,
	"fingerprint" text,
	"created_at" bigint NOT NULL,
	"expires_at" bigint NOT NULL,
	"open_until" bigint,
	"max_uses" bigint,
	"used" bigint NOT NULL,
	"ending" text,
	"ended_at" bigint,
	"ended_by" text
);
--> statement-breakpoint
CREATE TABLE "lanes" (
	"queue" text NOT NULL,
	"lane" text NOT NULL,
	"pending" bigint NOT NULL,
	CONSTRAINT "lanes_key" PRIMARY KEY("queue","lane")
);
--> statement-breakpoint
CREATE TABLE "search_cursor" (
	"id" bigint PRIMARY KEY NOT NULL,
	"seq" bigint NOT NULL,
	"pieces" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "signing" (
	"id" bigint PRIMARY KEY NOT NULL,
	"checkpoint" text,
	"public_key" text,
	"refusal" text
);
--> statement-breakpoint
DROP INDEX "audit_at";--> statement-breakpoint
DROP INDEX "audit_outcome";--> statement-breakpoint
DROP INDEX "requests_status";--> statement-breakpoint
DROP INDEX "audit_request";--> statement-breakpoint
DROP INDEX "audit_agent";--> statement-breakpoint
DROP INDEX "audit_action";--> statement-breakpoint
DROP INDEX "audit_person";--> statement-breakpoint
DROP INDEX "requests_agent";--> statement-breakpoint
DROP INDEX "requests_action";--> statement-breakpoint
DROP INDEX "requests_equal";--> statement-breakpoint
ALTER TABLE "requests" ADD COLUMN "original" text;--> statement-breakpoint
ALTER TABLE "requests" ADD COLUMN "quorum" text;--> statement-breakpoint
ALTER TABLE "requests" ADD COLUMN "lane" text;--> statement-breakpoint
ALTER TABLE "requests" ADD COLUMN "escalate_at" bigint;--> statement-breakpoint
ALTER TABLE "requests" ADD COLUMN "grant_id" text;--> statement-breakpoint
ALTER TABLE "sign_ins" ADD COLUMN "sources" text;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "subject" text;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "membership" text;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "term" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX "grants_id" ON "grants" USING btree ("id");--> statement-breakpoint
CREATE INDEX "grants_key" ON "grants" USING btree ("key","open_until") WHERE "grants"."open_until" is not null;--> statement-breakpoint
CREATE INDEX "grants_open" ON "grants" USING btree ("open_until") WHERE "grants"."open_until" is not null;--> statement-breakpoint
CREATE INDEX "grants_unended" ON "grants" USING btree ("expires_at") WHERE "grants"."ending" is null;--> statement-breakpoint
CREATE INDEX "grants_request" ON "grants" USING btree ("request");--> statement-breakpoint
CREATE INDEX "audit_person_action" ON "audit" USING btree ("person","action_key",(case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq / 1)) WHERE ("audit"."person" is not null and "audit"."action_key" is not null);--> statement-breakpoint
CREATE INDEX "findings_request" ON "findings" USING btree ("request_id") WHERE "findings"."request_id" is not null;--> statement-breakpoint
CREATE INDEX "idempotency_keys_request" ON "idempotency_keys" USING btree ("request");--> statement-breakpoint
CREATE INDEX "requests_lane" ON "requests" USING btree ("lane",(seq * 1)) WHERE "requests"."lane" is not null;--> statement-breakpoint
CREATE INDEX "requests_original" ON "requests" USING btree ("original","seq") WHERE "requests"."original" is not null;--> statement-breakpoint
CREATE INDEX "requests_escalation" ON "requests" USING btree ("escalate_at") WHERE "requests"."escalate_at" is not null;--> statement-breakpoint
CREATE INDEX "requests_grant" ON "requests" USING btree ("grant_id","status","seq") WHERE "requests"."grant_id" is not null;--> statement-breakpoint
CREATE INDEX "sign_ins_last" ON "sign_ins" USING btree ("last_at");--> statement-breakpoint
CREATE INDEX "audit_request" ON "audit" USING btree ("request","seq") WHERE request <> seq;--> statement-breakpoint
CREATE INDEX "audit_agent" ON "audit" USING btree ((case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq + 0));--> statement-breakpoint
CREATE INDEX "audit_action" ON "audit" USING btree ("action_key",(case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq - 0)) WHERE "audit"."action_key" is not null;--> statement-breakpoint
CREATE INDEX "audit_person" ON "audit" USING btree ("person",(case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq * 1)) WHERE "audit"."person" is not null;--> statement-breakpoint
CREATE INDEX "requests_agent" ON "requests" USING btree ("agent","status",(seq + 0));--> statement-breakpoint
CREATE INDEX "requests_action" ON "requests" USING btree ("action_key","agent","status",(seq - 0)) WHERE "requests"."lane" is null;--> statement-breakpoint
CREATE INDEX "requests_equal" ON "requests" USING btree ((case when status = 'approved' or status = 'executing' then 1 else 0 end),"fingerprint","status","seq") WHERE status <> 'pending_approval';--> statement-breakpoint
UPDATE requests SET lane = agent || chr(9) || action_key WHERE status = 'pending_approval';--> statement-breakpoint
UPDATE requests SET quorum = '{"approved":["' || (
	SELECT person FROM decisions
	WHERE decisions.request = requests.seq AND decisions.digest = requests.digest AND decision IN ('approve', 'retry')
	ORDER BY decision, decisions.entry LIMIT 1
) || '"]}' WHERE approved = 1 AND status IN ('approved', 'executing', 'failed', 'outcome_unknown');
--> statement-breakpoint
CREATE TABLE "search" ("id" bigint PRIMARY KEY, "terms" tsvector NOT NULL);--> statement-breakpoint
CREATE INDEX "search_terms" ON "search" USING gin ("terms") WITH (fastupdate = off);
