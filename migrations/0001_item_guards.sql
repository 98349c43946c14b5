CREATE TRIGGER items_revision_steps_by_one BEFORE UPDATE OF revision ON items
WHEN new.revision <> old.revision + 1
BEGIN
  SELECT RAISE(ABORT, 'stale_item');
END;
--> statement-breakpoint
CREATE TRIGGER item_events_never_change BEFORE UPDATE ON item_events
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER audit_events_never_change BEFORE UPDATE ON audit_events
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER members_keep_an_admin_on_update BEFORE UPDATE OF role ON members
WHEN old.role = 'admin' AND new.role <> 'admin' AND NOT EXISTS (
  SELECT 1 FROM members WHERE workspace_id = old.workspace_id AND role = 'admin' AND id <> old.id
)
BEGIN
  SELECT RAISE(ABORT, 'last_admin');
END;
--> statement-breakpoint
CREATE TRIGGER members_keep_an_admin_on_delete BEFORE DELETE ON members
WHEN old.role = 'admin'
  AND EXISTS (SELECT 1 FROM workspaces WHERE id = old.workspace_id AND deleted_at IS NULL)
  AND NOT EXISTS (
    SELECT 1 FROM members WHERE workspace_id = old.workspace_id AND role = 'admin' AND id <> old.id
  )
BEGIN
  SELECT RAISE(ABORT, 'last_admin');
END;
