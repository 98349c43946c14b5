CREATE TRIGGER model_calls_fit_their_budgets BEFORE INSERT ON model_calls
WHEN EXISTS (
  SELECT 1 FROM budgets
  LEFT JOIN usage_months AS used ON used.workspace_id = budgets.workspace_id
    AND used.month = substr(new.day, 1, 7) AND used.project_id = budgets.project_id
  WHERE budgets.workspace_id = new.workspace_id AND budgets.project_id IN ('', new.project_id)
    AND (
      coalesce(used.tokens, 0) + new.input_tokens + new.output_tokens > budgets.monthly_tokens
      OR coalesce(used.cost_micros, 0) + new.cost_micros > budgets.monthly_cost_micros
      OR (new.cost_micros IS NULL AND budgets.monthly_cost_micros IS NOT NULL)
    )
)
BEGIN
  SELECT RAISE(ABORT, 'over_budget');
END;
--> statement-breakpoint
CREATE TRIGGER model_calls_reserve AFTER INSERT ON model_calls
BEGIN
  INSERT INTO usage_months
    (workspace_id, month, project_id, tokens, cost_micros, reserved_tokens, reserved_cost_micros)
  SELECT new.workspace_id, substr(new.day, 1, 7), payer.project_id,
    new.input_tokens + new.output_tokens, coalesce(new.cost_micros, 0),
    new.input_tokens + new.output_tokens, coalesce(new.cost_micros, 0)
  FROM (SELECT '' AS project_id UNION SELECT new.project_id) AS payer WHERE true
  ON CONFLICT DO UPDATE SET
    tokens = tokens + excluded.tokens,
    cost_micros = cost_micros + excluded.cost_micros,
    reserved_tokens = reserved_tokens + excluded.reserved_tokens,
    reserved_cost_micros = reserved_cost_micros + excluded.reserved_cost_micros;
END;
--> statement-breakpoint
CREATE TRIGGER model_calls_settle_once BEFORE UPDATE ON model_calls
WHEN old.state <> 'reserved' OR new.state = 'reserved'
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER model_calls_settle AFTER UPDATE ON model_calls
BEGIN
  UPDATE usage_months SET
    tokens = tokens - old.input_tokens - old.output_tokens + new.input_tokens + new.output_tokens,
    cost_micros = cost_micros - coalesce(old.cost_micros, 0) + coalesce(new.cost_micros, 0),
    reserved_tokens = reserved_tokens - old.input_tokens - old.output_tokens,
    reserved_cost_micros = reserved_cost_micros - coalesce(old.cost_micros, 0)
  WHERE workspace_id = old.workspace_id AND month = substr(old.day, 1, 7)
    AND project_id IN ('', old.project_id);

  INSERT INTO usage_days (
    workspace_id, day, project_id, model, purpose, calls, unknown_calls, unpriced_calls,
    input_tokens, cached_tokens, cache_write_tokens, output_tokens, cost_micros
  )
  SELECT new.workspace_id, new.day, new.project_id, new.model, new.purpose, 1,
    new.state = 'unknown', new.cost_micros IS NULL, new.input_tokens, new.cached_tokens,
    new.cache_write_tokens, new.output_tokens, coalesce(new.cost_micros, 0)
  WHERE new.state <> 'refused'
  ON CONFLICT DO UPDATE SET
    calls = calls + 1,
    unknown_calls = unknown_calls + excluded.unknown_calls,
    unpriced_calls = unpriced_calls + excluded.unpriced_calls,
    input_tokens = input_tokens + excluded.input_tokens,
    cached_tokens = cached_tokens + excluded.cached_tokens,
    cache_write_tokens = cache_write_tokens + excluded.cache_write_tokens,
    output_tokens = output_tokens + excluded.output_tokens,
    cost_micros = cost_micros + excluded.cost_micros;
END;
