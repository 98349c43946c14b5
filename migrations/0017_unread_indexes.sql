DROP INDEX `attempts_head`;--> statement-breakpoint
DROP INDEX `attempts_pull_request`;