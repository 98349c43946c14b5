ALTER TABLE `workspaces` ADD `settings_stamp` text DEFAULT '' NOT NULL;
--> statement-breakpoint
CREATE TRIGGER budgets_stamp_insert AFTER INSERT ON budgets
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER budgets_stamp_update AFTER UPDATE ON budgets
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER budgets_stamp_delete AFTER DELETE ON budgets
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER feedback_modes_stamp_insert AFTER INSERT ON feedback_modes
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER feedback_modes_stamp_update AFTER UPDATE ON feedback_modes
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER feedback_modes_stamp_delete AFTER DELETE ON feedback_modes
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER feedback_opt_outs_stamp_insert AFTER INSERT ON feedback_opt_outs
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER feedback_opt_outs_stamp_update AFTER UPDATE ON feedback_opt_outs
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER feedback_opt_outs_stamp_delete AFTER DELETE ON feedback_opt_outs
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER followed_practices_stamp_insert AFTER INSERT ON followed_practices
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER followed_practices_stamp_update AFTER UPDATE ON followed_practices
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER followed_practices_stamp_delete AFTER DELETE ON followed_practices
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER model_assignments_stamp_insert AFTER INSERT ON model_assignments
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER model_assignments_stamp_update AFTER UPDATE ON model_assignments
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER model_assignments_stamp_delete AFTER DELETE ON model_assignments
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER models_stamp_insert AFTER INSERT ON models
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER models_stamp_update AFTER UPDATE ON models
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER models_stamp_delete AFTER DELETE ON models
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER notice_hooks_stamp_insert AFTER INSERT ON notice_hooks
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER notice_hooks_stamp_update AFTER UPDATE ON notice_hooks
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER notice_hooks_stamp_delete AFTER DELETE ON notice_hooks
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER practice_choices_stamp_insert AFTER INSERT ON practice_choices
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER practice_choices_stamp_update AFTER UPDATE ON practice_choices
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER practice_choices_stamp_delete AFTER DELETE ON practice_choices
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER project_witnesses_stamp_insert AFTER INSERT ON project_witnesses
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER project_witnesses_stamp_update AFTER UPDATE ON project_witnesses
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER project_witnesses_stamp_delete AFTER DELETE ON project_witnesses
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER projects_stamp_insert AFTER INSERT ON projects
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER projects_stamp_update AFTER UPDATE ON projects
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER projects_stamp_delete AFTER DELETE ON projects
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER review_scopes_stamp_insert AFTER INSERT ON review_scopes
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER review_scopes_stamp_update AFTER UPDATE ON review_scopes
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER review_scopes_stamp_delete AFTER DELETE ON review_scopes
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER standing_exceptions_stamp_insert AFTER INSERT ON standing_exceptions
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER standing_exceptions_stamp_update AFTER UPDATE ON standing_exceptions
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER standing_exceptions_stamp_delete AFTER DELETE ON standing_exceptions
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER workspaces_stamp_update AFTER UPDATE ON workspaces
WHEN new.settings_stamp = old.settings_stamp
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.id;
END;
--> statement-breakpoint
CREATE TRIGGER practice_versions_stamp_insert AFTER INSERT ON practice_versions
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER practice_versions_stamp_update AFTER UPDATE ON practice_versions
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = new.workspace_id;
END;
--> statement-breakpoint
CREATE TRIGGER practice_versions_stamp_delete AFTER DELETE ON practice_versions
BEGIN
  UPDATE workspaces SET settings_stamp = hex(randomblob(8)) WHERE id = old.workspace_id;
END;
