CREATE TABLE `search_gaps` (
	`owner` integer NOT NULL,
	`part` text NOT NULL,
	PRIMARY KEY(`owner`, `part`)
);
--> statement-breakpoint
INSERT INTO `search` (`search`) VALUES ('delete-all');--> statement-breakpoint
DELETE FROM `search_cursor`;
