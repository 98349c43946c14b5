CREATE TABLE `pack_spans` (
	`workspace_id` text NOT NULL,
	`oldest_id` text NOT NULL,
	`newest_id` text NOT NULL,
	`members` text NOT NULL,
	PRIMARY KEY(`workspace_id`, `newest_id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `disputes` ADD `quote` text;--> statement-breakpoint
ALTER TABLE `observation_marks` ADD `claims` text;--> statement-breakpoint
CREATE TRIGGER late_packs_undo_spans AFTER INSERT ON observation_packs
BEGIN
  DELETE FROM pack_spans WHERE workspace_id = new.workspace_id AND newest_id >= new.id;
END;
