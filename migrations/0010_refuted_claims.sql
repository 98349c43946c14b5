ALTER TABLE `observations` ADD `refuted` text;--> statement-breakpoint
ALTER TABLE `observations` ADD `settled` text;