ALTER TABLE `retentions` ADD `warm_from` text;--> statement-breakpoint
ALTER TABLE `event_bundles` ADD `cold` text;