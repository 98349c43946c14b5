CREATE TABLE `former_members` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`name` text NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `former_members_workspace` ON `former_members` (`workspace_id`);--> statement-breakpoint
ALTER TABLE `constat_links` ADD `label` text;