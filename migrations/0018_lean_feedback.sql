DROP INDEX `actions_slot`;--> statement-breakpoint
DROP INDEX `actions_by_status`;--> statement-breakpoint
CREATE UNIQUE INDEX `actions_slot` ON `actions` (`workspace_id`,`slot`,`position`) WHERE slot <> '';--> statement-breakpoint
CREATE INDEX `actions_by_status` ON `actions` (`workspace_id`,`status`,`id`) WHERE status not in ('pending', 'sending', 'published');--> statement-breakpoint
DROP INDEX `feedback_listing`;--> statement-breakpoint
DROP INDEX `feedback_by_status`;--> statement-breakpoint
DROP INDEX `feedback_by_item`;--> statement-breakpoint
ALTER TABLE `feedback` ADD `note_splice` text;--> statement-breakpoint
CREATE INDEX `feedback_listing` ON `feedback` (`workspace_id`,`id`) WHERE destination = 'on_work';--> statement-breakpoint
CREATE INDEX `feedback_by_status` ON `feedback` (`workspace_id`,`status`,`id`) WHERE destination = 'on_work' and status <> 'delivered';--> statement-breakpoint
CREATE INDEX `feedback_by_item` ON `feedback` (`item_id`);
--> statement-breakpoint
DROP TRIGGER actions_are_sent_once;
--> statement-breakpoint
CREATE TRIGGER actions_are_sent_once BEFORE UPDATE ON actions
WHEN new.step <> old.step + 1
  OR (new."order" <> old."order" AND new.status NOT IN ('published', 'reconciled', 'withheld'))
  OR (new.status = 'sending' AND old.status <> 'pending')
  OR (old.status IN ('published', 'reconciled', 'withheld') AND new.status <> old.status)
BEGIN
  SELECT RAISE(ABORT, 'stale_action');
END;
--> statement-breakpoint
CREATE TRIGGER connections_stamp_insert AFTER INSERT ON connections
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER connections_stamp_update AFTER UPDATE ON connections
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER connections_stamp_delete AFTER DELETE ON connections
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER forge_accounts_stamp_insert AFTER INSERT ON forge_accounts
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER forge_accounts_stamp_update AFTER UPDATE ON forge_accounts
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER forge_accounts_stamp_delete AFTER DELETE ON forge_accounts
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
