CREATE TRIGGER feedback_words_never_change
BEFORE UPDATE OF destination, practice, problem, headline, text, publication_context ON feedback
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER compositions_name_the_epoch BEFORE INSERT ON compositions
WHEN NOT EXISTS (SELECT 1 FROM reviews WHERE id = new.review_id AND epoch = new.epoch)
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
--> statement-breakpoint
CREATE TRIGGER compositions_never_change BEFORE UPDATE ON compositions
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER actions_are_sent_once BEFORE UPDATE ON actions
WHEN new.step <> old.step + 1
  OR new."order" <> old."order"
  OR (new.status = 'sending' AND old.status <> 'pending')
  OR (old.status IN ('published', 'reconciled', 'withheld') AND new.status <> old.status)
BEGIN
  SELECT RAISE(ABORT, 'stale_action');
END;
--> statement-breakpoint
CREATE TRIGGER conversation_turns_name_the_epoch BEFORE UPDATE ON conversation_turns
WHEN new.epoch < old.epoch OR (new.epoch = old.epoch AND old.status <> 'running')
BEGIN
  SELECT RAISE(ABORT, 'stale_epoch');
END;
