CREATE TABLE `packings` (
	`workspace_id` text PRIMARY KEY NOT NULL,
	`after_review` text,
	`due_at` integer DEFAULT 0,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `event_bundles` (
	`workspace_id` text NOT NULL,
	`item_id` text NOT NULL,
	`item_kind` text NOT NULL,
	`period` text NOT NULL,
	`part` integer NOT NULL,
	`events` text NOT NULL,
	PRIMARY KEY(`item_id`, `period`, `part`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `event_bundles_listing` ON `event_bundles` (`workspace_id`,`period`);--> statement-breakpoint
CREATE TABLE `observation_packs` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`item_id` text NOT NULL,
	`review_id` text NOT NULL,
	`epoch` integer NOT NULL,
	`developer_id` text,
	`developer_login` text,
	`members` text NOT NULL,
	`nonce` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `observation_packs_listing` ON `observation_packs` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `observation_packs_by_item` ON `observation_packs` (`item_id`,`id`);--> statement-breakpoint
CREATE INDEX `observation_packs_by_developer` ON `observation_packs` (`workspace_id`,`developer_id`,`id`);--> statement-breakpoint
CREATE TABLE `__new_observation_marks` (
	`observation_id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`item_id` text NOT NULL,
	`practice` text NOT NULL,
	`problems` text NOT NULL,
	`reason` text NOT NULL,
	`marked_by` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
INSERT INTO `__new_observation_marks`("observation_id", "workspace_id", "item_id", "practice", "problems", "reason", "marked_by", "created_at") SELECT "observation_id", "workspace_id", "item_id", "practice", "problems", "reason", "marked_by", "created_at" FROM `observation_marks`;--> statement-breakpoint
DROP TABLE `observation_marks`;--> statement-breakpoint
ALTER TABLE `__new_observation_marks` RENAME TO `observation_marks`;--> statement-breakpoint
CREATE INDEX `observation_marks_by_item` ON `observation_marks` (`item_id`);--> statement-breakpoint
CREATE INDEX `observation_marks_listing` ON `observation_marks` (`workspace_id`,`created_at`,`observation_id`);--> statement-breakpoint
CREATE TABLE `__new_deliveries` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`connection_id` text NOT NULL,
	`entries` text NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`connection_id`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
INSERT INTO `__new_deliveries`
SELECT connection_id, workspace_id, connection_id, json_group_array(json_object(
  'id', id, 'forgeId', forge_id, 'name', name, 'repository', repository, 'outcome', outcome,
  'itemIds', json(item_ids), 'receivedAt', received_at
)) FROM `deliveries` GROUP BY connection_id;--> statement-breakpoint
DROP TABLE `deliveries`;--> statement-breakpoint
ALTER TABLE `__new_deliveries` RENAME TO `deliveries`;--> statement-breakpoint
CREATE INDEX `deliveries_listing` ON `deliveries` (`connection_id`,`id`);--> statement-breakpoint
CREATE TRIGGER observation_packs_name_the_epoch BEFORE INSERT ON observation_packs
WHEN NOT EXISTS (
  SELECT 1 FROM reviews
  WHERE id = new.review_id AND epoch = new.epoch AND sealed_at IS NULL AND ended_at IS NULL
) AND NOT EXISTS (
  SELECT 1 FROM observations WHERE id = new.id AND review_id = new.review_id AND epoch = new.epoch
)
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
CREATE TRIGGER observation_packs_never_change BEFORE UPDATE ON observation_packs
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER event_bundles_only_grow BEFORE UPDATE ON event_bundles
WHEN substr(new.events, 1, length(old.events) + 1) <> old.events || ','
  OR (new.workspace_id, new.item_id, new.item_kind, new.period, new.part)
    <> (old.workspace_id, old.item_id, old.item_kind, old.period, old.part)
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
DROP TRIGGER reviews_never_reopen;--> statement-breakpoint
CREATE TRIGGER reviews_never_reopen
BEFORE UPDATE OF id, workspace_id, project_id, item_id, kind, version, origin, status, stop_reason,
  stop_detail, epoch, unexamined, capture_digest, created_at, sealed_at, ended_at ON reviews
WHEN old.ended_at IS NOT NULL OR new.epoch < old.epoch
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
CREATE TRIGGER ended_reviews_are_deflated_once BEFORE UPDATE OF practices ON reviews
WHEN old.ended_at IS NOT NULL AND (old.practices NOT LIKE '[%' OR new.practices LIKE '[%')
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
