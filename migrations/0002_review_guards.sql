CREATE TRIGGER review_stages_name_the_epoch BEFORE INSERT ON review_stages
WHEN NOT EXISTS (
  SELECT 1 FROM reviews
  WHERE id = new.review_id AND epoch = new.epoch AND sealed_at IS NULL AND ended_at IS NULL
)
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
CREATE TRIGGER observations_name_the_epoch BEFORE INSERT ON observations
WHEN NOT EXISTS (
  SELECT 1 FROM reviews
  WHERE id = new.review_id AND epoch = new.epoch AND sealed_at IS NULL AND ended_at IS NULL
)
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
CREATE TRIGGER observations_never_change BEFORE UPDATE ON observations
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER reviews_never_reopen BEFORE UPDATE ON reviews
WHEN old.ended_at IS NOT NULL OR new.epoch < old.epoch
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
