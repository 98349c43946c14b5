CREATE TABLE `project_removals` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`created_at` integer NOT NULL,
	`due_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `project_removals_due` ON `project_removals` (`due_at`);--> statement-breakpoint
ALTER TABLE `feedback` ADD `ruling` text;--> statement-breakpoint
ALTER TABLE `connections` ADD `secret_replaced_at` integer;--> statement-breakpoint
ALTER TABLE `projects` ADD `deleted_at` integer;