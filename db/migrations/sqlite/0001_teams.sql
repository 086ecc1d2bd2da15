CREATE TABLE `erasure_marks` (
	`name` text PRIMARY KEY NOT NULL,
	`seq` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `grants` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`agent` text NOT NULL,
	`action` text NOT NULL,
	`request` integer NOT NULL,
	`request_id` text NOT NULL,
	`person` text NOT NULL,
	`holds` text NOT NULL,
	`target` text NOT NULL,
	`key` text,
	`fingerprint` text,
	`created_at` integer NOT NULL,
	`expires_at` integer NOT NULL,
	`open_until` integer,
	`max_uses` integer,
	`used` integer NOT NULL,
	`ending` text,
	`ended_at` integer,
	`ended_by` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `grants_id` ON `grants` (`id`);--> statement-breakpoint
CREATE INDEX `grants_key` ON `grants` (`key`,`open_until`) WHERE "grants"."open_until" is not null;--> statement-breakpoint
CREATE INDEX `grants_open` ON `grants` (`open_until`) WHERE "grants"."open_until" is not null;--> statement-breakpoint
CREATE INDEX `grants_unended` ON `grants` (`expires_at`) WHERE "grants"."ending" is null;--> statement-breakpoint
CREATE INDEX `grants_request` ON `grants` (`request`);--> statement-breakpoint
CREATE TABLE `lanes` (
	`queue` text NOT NULL,
	`lane` text NOT NULL,
	`pending` integer NOT NULL,
	PRIMARY KEY(`queue`, `lane`)
);
--> statement-breakpoint
CREATE TABLE `search_cursor` (
	`id` integer PRIMARY KEY NOT NULL,
	`seq` integer NOT NULL,
	`pieces` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `signing` (
	`id` integer PRIMARY KEY NOT NULL,
	`checkpoint` text,
	`public_key` text,
	`refusal` text
);
--> statement-breakpoint
DROP INDEX `audit_at`;--> statement-breakpoint
DROP INDEX `audit_outcome`;--> statement-breakpoint
DROP INDEX `audit_request`;--> statement-breakpoint
DROP INDEX `audit_agent`;--> statement-breakpoint
DROP INDEX `audit_action`;--> statement-breakpoint
DROP INDEX `audit_person`;--> statement-breakpoint
CREATE INDEX `audit_person_action` ON `audit` (`person`,`action_key`,(case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq / 1)) WHERE ("audit"."person" is not null and "audit"."action_key" is not null);--> statement-breakpoint
CREATE INDEX `audit_request` ON `audit` (`request`,`seq`) WHERE request <> seq;--> statement-breakpoint
CREATE INDEX `audit_agent` ON `audit` ((case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq + 0));--> statement-breakpoint
CREATE INDEX `audit_action` ON `audit` (`action_key`,(case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq - 0)) WHERE "audit"."action_key" is not null;--> statement-breakpoint
CREATE INDEX `audit_person` ON `audit` (`person`,(case when agent is null then '' else agent end),(case when outcome is null then '' else outcome end),(seq * 1)) WHERE "audit"."person" is not null;--> statement-breakpoint
DROP INDEX `requests_status`;--> statement-breakpoint
DROP INDEX `requests_agent`;--> statement-breakpoint
DROP INDEX `requests_action`;--> statement-breakpoint
DROP INDEX `requests_equal`;--> statement-breakpoint
ALTER TABLE `requests` ADD `original` text;--> statement-breakpoint
ALTER TABLE `requests` ADD `quorum` text;--> statement-breakpoint
ALTER TABLE `requests` ADD `lane` text;--> statement-breakpoint
ALTER TABLE `requests` ADD `escalate_at` integer;--> statement-breakpoint
ALTER TABLE `requests` ADD `grant_id` text;--> statement-breakpoint
CREATE INDEX `requests_lane` ON `requests` (`lane`,(seq * 1)) WHERE "requests"."lane" is not null;--> statement-breakpoint
CREATE INDEX `requests_original` ON `requests` (`original`,`seq`) WHERE "requests"."original" is not null;--> statement-breakpoint
CREATE INDEX `requests_escalation` ON `requests` (`escalate_at`) WHERE "requests"."escalate_at" is not null;--> statement-breakpoint
CREATE INDEX `requests_grant` ON `requests` (`grant_id`,`status`,`seq`) WHERE "requests"."grant_id" is not null;--> statement-breakpoint
CREATE INDEX `requests_agent` ON `requests` (`agent`,`status`,(seq + 0));--> statement-breakpoint
CREATE INDEX `requests_action` ON `requests` (`action_key`,`agent`,`status`,(seq - 0)) WHERE "requests"."lane" is null;--> statement-breakpoint
CREATE INDEX `requests_equal` ON `requests` ((case when status = 'approved' or status = 'executing' then 1 else 0 end),`fingerprint`,`status`,`seq`) WHERE status <> 'pending_approval';--> statement-breakpoint
ALTER TABLE `sign_ins` ADD `sources` text;--> statement-breakpoint
CREATE INDEX `sign_ins_last` ON `sign_ins` (`last_at`);--> statement-breakpoint
ALTER TABLE `users` ADD `subject` text;--> statement-breakpoint
ALTER TABLE `users` ADD `membership` text;--> statement-breakpoint
ALTER TABLE `users` ADD `term` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX `findings_request` ON `findings` (`request_id`) WHERE "findings"."request_id" is not null;--> statement-breakpoint
CREATE INDEX `idempotency_keys_request` ON `idempotency_keys` (`request`);--> statement-breakpoint
UPDATE requests SET lane = agent || char(9) || action_key WHERE status = 'pending_approval';--> statement-breakpoint
UPDATE requests SET quorum = '{"approved":["' || (
	SELECT person FROM decisions
	WHERE decisions.request = requests.seq AND decisions.digest = requests.digest AND decision IN ('approve', 'retry')
	ORDER BY decision, decisions.entry LIMIT 1
) || '"]}' WHERE approved = 1 AND status IN ('approved', 'executing', 'failed', 'outcome_unknown');
--> statement-breakpoint
CREATE VIRTUAL TABLE `search` USING fts5(terms, content='', detail=none, tokenize='ascii');--> statement-breakpoint
INSERT INTO `search` (`search`, rank) VALUES ('secure-delete', 1);--> statement-breakpoint
INSERT INTO `search` (`search`, rank) VALUES ('pgsz', 1900);
