CREATE TABLE "search_gaps" (
	"owner" bigint NOT NULL,
	"part" text NOT NULL,
	CONSTRAINT "search_gaps_key" PRIMARY KEY("owner","part")
);
--> statement-breakpoint
TRUNCATE "search", "search_cursor";
