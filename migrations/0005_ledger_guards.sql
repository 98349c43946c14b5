CREATE TRIGGER approvals_never_change BEFORE UPDATE ON approvals
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER checkpoints_never_change BEFORE UPDATE ON checkpoints
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER checkpoints_need_the_epoch BEFORE INSERT ON checkpoints
WHEN NOT EXISTS (
  SELECT 1 FROM attempts JOIN requirements ON requirements.id = attempts.requirement_id
  WHERE attempts.id = new.attempt_id AND attempts.status = 'running' AND requirements.epoch = new.epoch
)
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
CREATE TRIGGER requirements_epoch_only_rises BEFORE UPDATE OF epoch ON requirements
WHEN new.epoch < old.epoch
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
CREATE TRIGGER attempts_end_once BEFORE UPDATE OF status ON attempts
WHEN old.status NOT IN ('queued', 'running') AND new.status <> old.status
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
-- An attempt starts by an upsert, so this sees a queued one start as well as a new one.
CREATE TRIGGER attempts_start_in_turn BEFORE INSERT ON attempts
WHEN new.status = 'running'
  AND NOT EXISTS (SELECT 1 FROM attempts WHERE id = new.id AND status = 'running')
BEGIN
  SELECT RAISE(ABORT, 'no_free_lane') FROM projects
  WHERE projects.id = new.project_id AND (
    new.lane NOT BETWEEN 1 AND projects.lanes
    OR projects.lanes <= (
      SELECT count(*) FROM attempts WHERE project_id = new.project_id AND status = 'running'
    )
  );
  SELECT RAISE(ABORT, 'dependency_unmet')
  FROM dependencies JOIN requirements AS needed ON needed.id = dependencies.depends_on_id
  WHERE dependencies.requirement_id = new.requirement_id AND needed.settled IS NULL
    AND NOT (needed.state IN ('validating', 'verified') AND instr(new.stack, needed.id));
END;
--> statement-breakpoint
CREATE TRIGGER scope_holds_never_overlap BEFORE INSERT ON scope_holds
WHEN EXISTS (
  SELECT 1 FROM scope_holds AS held
  WHERE held.project_id = new.project_id AND held.path = new.path AND held.whole >= 1 - new.whole
    AND held.requirement_id <> new.requirement_id
    AND NOT instr(new.stack, held.requirement_id) AND NOT instr(held.stack, new.requirement_id)
)
BEGIN
  SELECT RAISE(ABORT, 'scope_held');
END;
--> statement-breakpoint
CREATE TRIGGER requirements_judged_in_order BEFORE UPDATE OF state ON requirements
WHEN old.state = 'validating' AND new.state IN ('verified', 'failed') AND EXISTS (
  SELECT 1 FROM dependencies JOIN requirements AS needed ON needed.id = dependencies.depends_on_id
  WHERE dependencies.requirement_id = new.id AND needed.state <> 'verified'
)
BEGIN
  SELECT RAISE(ABORT, 'judge_in_order');
END;
--> statement-breakpoint
CREATE TRIGGER requirements_counted_on_insert AFTER INSERT ON requirements
BEGIN
  INSERT INTO requirement_counts (workspace_id, project_id, state, count, declared_tokens)
  VALUES (new.workspace_id, new.project_id, new.state, 1, new.declared_tokens)
  ON CONFLICT DO UPDATE SET count = count + 1, declared_tokens = declared_tokens + new.declared_tokens;
END;
--> statement-breakpoint
CREATE TRIGGER requirements_counted_on_update AFTER UPDATE OF state, declared_tokens ON requirements
BEGIN
  UPDATE requirement_counts SET count = count - 1, declared_tokens = declared_tokens - old.declared_tokens
  WHERE project_id = old.project_id AND state = old.state;
  INSERT INTO requirement_counts (workspace_id, project_id, state, count, declared_tokens)
  VALUES (new.workspace_id, new.project_id, new.state, 1, new.declared_tokens)
  ON CONFLICT DO UPDATE SET count = count + 1, declared_tokens = declared_tokens + new.declared_tokens;
END;
--> statement-breakpoint
CREATE TRIGGER requirements_counted_on_delete AFTER DELETE ON requirements
BEGIN
  UPDATE requirement_counts SET count = count - 1, declared_tokens = declared_tokens - old.declared_tokens
  WHERE project_id = old.project_id AND state = old.state;
END;
--> statement-breakpoint
CREATE TRIGGER handoffs_never_change BEFORE UPDATE ON handoffs
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
