CREATE TRIGGER evidence_pieces_never_change BEFORE UPDATE ON evidence_pieces
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER verdicts_never_change BEFORE UPDATE ON verdicts
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER constats_never_change BEFORE UPDATE ON constats
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER disclosures_never_change BEFORE UPDATE ON disclosures
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER constats_follow_the_chain BEFORE INSERT ON constats
WHEN new.number <> 1 + coalesce((SELECT max(number) FROM constats WHERE project_id = new.project_id), 0)
  OR new.previous IS NOT (
    SELECT digest FROM constats WHERE project_id = new.project_id AND number = new.number - 1
  )
BEGIN
  SELECT RAISE(ABORT, 'chain_moved');
END;
--> statement-breakpoint
CREATE TRIGGER constats_need_an_acceptance BEFORE INSERT ON constats
WHEN NOT EXISTS (SELECT 1 FROM verdicts WHERE id = new.verdict_id AND decision = 'accept')
BEGIN
  SELECT RAISE(ABORT, 'not_accepted');
END;
