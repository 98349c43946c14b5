DROP TRIGGER model_calls_fit_their_budgets;--> statement-breakpoint
DROP TRIGGER model_calls_reserve;--> statement-breakpoint
DROP TRIGGER model_calls_settle;--> statement-breakpoint
UPDATE usage_months
SET tokens = tokens - reserved_tokens, cost_micros = cost_micros - reserved_cost_micros
WHERE reserved_tokens <> 0 OR reserved_cost_micros <> 0;--> statement-breakpoint
CREATE TABLE `rosters` (
	`workspace_id` text NOT NULL,
	`id` text NOT NULL,
	`members` text NOT NULL,
	PRIMARY KEY(`workspace_id`, `id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
DROP INDEX `model_calls_by_subject`;--> statement-breakpoint
DROP INDEX `model_calls_age`;--> statement-breakpoint
CREATE INDEX `model_calls_subject` ON `model_calls` (`subject_id`);--> statement-breakpoint
DROP INDEX `reviews_by_status`;--> statement-breakpoint
CREATE INDEX `reviews_incomplete` ON `reviews` (`workspace_id`,`status`,`id`) WHERE status <> 'complete';--> statement-breakpoint
ALTER TABLE `occasions` ADD `repeats` text;--> statement-breakpoint
ALTER TABLE `usage_months` DROP COLUMN `reserved_tokens`;--> statement-breakpoint
ALTER TABLE `usage_months` DROP COLUMN `reserved_cost_micros`;--> statement-breakpoint
CREATE TRIGGER model_calls_fit_their_budgets BEFORE INSERT ON model_calls
WHEN EXISTS (
  SELECT 1 FROM budgets
  LEFT JOIN usage_months AS used ON used.workspace_id = budgets.workspace_id
    AND used.month = substr(new.day, 1, 7) AND used.project_id = budgets.project_id
  WHERE budgets.workspace_id = new.workspace_id AND budgets.project_id IN ('', new.project_id)
    AND (
      SELECT coalesce(used.tokens, 0) + total(held.input_tokens + held.output_tokens)
          + new.input_tokens + new.output_tokens > budgets.monthly_tokens
        OR coalesce(used.cost_micros, 0) + total(held.cost_micros) + new.cost_micros
          > budgets.monthly_cost_micros
        OR (new.cost_micros IS NULL AND budgets.monthly_cost_micros IS NOT NULL)
      FROM model_calls AS held
      WHERE held.state = 'reserved' AND +held.workspace_id = new.workspace_id
        AND substr(held.day, 1, 7) = substr(new.day, 1, 7)
        AND budgets.project_id IN ('', held.project_id)
    )
)
BEGIN
  SELECT RAISE(ABORT, 'over_budget');
END;
--> statement-breakpoint
CREATE TRIGGER model_calls_settle AFTER UPDATE ON model_calls
WHEN new.state <> 'refused'
BEGIN
  INSERT INTO usage_months (workspace_id, month, project_id, tokens, cost_micros)
  SELECT new.workspace_id, substr(new.day, 1, 7), payer.project_id,
    new.input_tokens + new.output_tokens, coalesce(new.cost_micros, 0)
  FROM (SELECT '' AS project_id UNION SELECT new.project_id) AS payer WHERE true
  ON CONFLICT DO UPDATE SET
    tokens = tokens + excluded.tokens,
    cost_micros = cost_micros + excluded.cost_micros;

  INSERT INTO usage_days (
    workspace_id, day, project_id, model, purpose, calls, unknown_calls, unpriced_calls,
    input_tokens, cached_tokens, cache_write_tokens, output_tokens, cost_micros
  )
  VALUES (new.workspace_id, new.day, new.project_id, new.model, new.purpose, 1,
    new.state = 'unknown', new.cost_micros IS NULL, new.input_tokens, new.cached_tokens,
    new.cache_write_tokens, new.output_tokens, coalesce(new.cost_micros, 0))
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
