DROP INDEX `job_runs_job`;--> statement-breakpoint
CREATE INDEX `job_runs_history` ON `job_runs` (`job`,`seq`) WHERE outcome <> 'dry_run';--> statement-breakpoint
ALTER TABLE `runs` ADD `unpriced_tokens` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `runs` ADD `halt_code` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `halt_rule` text;--> statement-breakpoint
ALTER TABLE `steps` ADD `finding_rule` text;--> statement-breakpoint
CREATE INDEX `audit_run_decisions` ON `audit` (`agent`,`seq`) WHERE type in ('run.resumed', 'run.closed');--> statement-breakpoint
CREATE INDEX `findings_dismissed` ON `findings` (`hash`,`run_key`) WHERE "findings"."dismissed_by" is not null;--> statement-breakpoint
UPDATE runs SET unpriced_tokens = (
  SELECT coalesce(sum(steps.input_tokens + steps.output_tokens), 0) FROM steps
  WHERE steps.run = runs.name AND steps.agent = runs.agent AND steps.cost IS NULL
) WHERE input_tokens + output_tokens > 0;--> statement-breakpoint
UPDATE steps SET finding_rule = (SELECT findings.rule FROM findings WHERE findings.entry = steps.entry + 1)
WHERE entry IN (SELECT findings.entry - 1 FROM findings WHERE findings.source = 'step');
