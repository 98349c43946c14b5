CREATE TRIGGER practice_versions_never_change BEFORE UPDATE ON practice_versions
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
--> statement-breakpoint
CREATE TRIGGER catalogue_versions_never_change BEFORE UPDATE ON catalogue_versions
BEGIN
  SELECT RAISE(ABORT, 'immutable_record');
END;
