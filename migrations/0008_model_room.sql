ALTER TABLE `models` ADD `max_output_set` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `models` ADD `effort` text;--> statement-breakpoint
-- A size that is not the former default was an admin's choice. The others take the new default.
UPDATE `models` SET `max_output_set` = `max_output_tokens` != min(8192, `context_tokens` / 4);--> statement-breakpoint
UPDATE `models` SET `max_output_tokens` = min(25000, `context_tokens` / 4) WHERE NOT `max_output_set`;
