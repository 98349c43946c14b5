CREATE TABLE `actions` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`key` text NOT NULL,
	`slot` text NOT NULL,
	`position` integer NOT NULL,
	`lane` text NOT NULL,
	`project_id` text,
	`item_id` text,
	`asker` text,
	`order` text NOT NULL,
	`status` text DEFAULT 'pending' NOT NULL,
	`reason` text,
	`detail` text,
	`step` integer DEFAULT 0 NOT NULL,
	`sends` integer DEFAULT 0 NOT NULL,
	`stalls` integer DEFAULT 0 NOT NULL,
	`copies` text DEFAULT '{}' NOT NULL,
	`created_at` integer NOT NULL,
	`sent_at` integer,
	`next_at` integer,
	`settled_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `actions_key` ON `actions` (`workspace_id`,`key`);--> statement-breakpoint
CREATE UNIQUE INDEX `actions_slot` ON `actions` (`workspace_id`,`slot`,`position`);--> statement-breakpoint
CREATE INDEX `actions_listing` ON `actions` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `actions_by_status` ON `actions` (`workspace_id`,`status`,`id`);--> statement-breakpoint
CREATE INDEX `actions_by_item` ON `actions` (`item_id`,`id`);--> statement-breakpoint
CREATE INDEX `actions_waiting` ON `actions` (`workspace_id`,`lane`,`next_at`,`id`) WHERE next_at is not null;--> statement-breakpoint
CREATE INDEX `actions_old_notices` ON `actions` (`created_at`) WHERE lane = 'webhooks';--> statement-breakpoint
CREATE TABLE `attempts` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`number` integer NOT NULL,
	`origin` text NOT NULL,
	`status` text NOT NULL,
	`epoch` integer NOT NULL,
	`lane` integer,
	`version` integer NOT NULL,
	`head` text,
	`branch` text,
	`pull_request` integer,
	`runner` text,
	`lease_seconds` integer,
	`lease_until` integer,
	`packet_digest` text,
	`stack` text NOT NULL,
	`base` text,
	`checkpoints` integer NOT NULL,
	`stagnation` integer NOT NULL,
	`declared_tokens` integer NOT NULL,
	`declared_spend_usd` real,
	`claims` text NOT NULL,
	`ending` text,
	`created_at` integer NOT NULL,
	`started_at` integer,
	`ended_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `attempts_number` ON `attempts` (`requirement_id`,`number`);--> statement-breakpoint
CREATE UNIQUE INDEX `attempts_one_lease` ON `attempts` (`requirement_id`) WHERE status = 'running';--> statement-breakpoint
CREATE UNIQUE INDEX `attempts_lane` ON `attempts` (`project_id`,`lane`) WHERE status = 'running';--> statement-breakpoint
CREATE INDEX `attempts_listing` ON `attempts` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `attempts_by_status` ON `attempts` (`workspace_id`,`status`,`id`);--> statement-breakpoint
CREATE INDEX `attempts_by_project` ON `attempts` (`project_id`,`id`);--> statement-breakpoint
CREATE INDEX `attempts_queued` ON `attempts` (`project_id`,`id`) WHERE status = 'queued';--> statement-breakpoint
CREATE INDEX `attempts_head` ON `attempts` (`project_id`,`head`) WHERE head is not null;--> statement-breakpoint
CREATE INDEX `attempts_pull_request` ON `attempts` (`project_id`,`pull_request`) WHERE pull_request is not null;--> statement-breakpoint
CREATE TABLE `checkpoints` (
	`workspace_id` text NOT NULL,
	`attempt_id` text NOT NULL,
	`number` integer NOT NULL,
	`epoch` integer NOT NULL,
	`summary` text NOT NULL,
	`proof` text NOT NULL,
	`proof_hash` text NOT NULL,
	`next_step` text NOT NULL,
	`declared_tokens` integer NOT NULL,
	`created_at` integer NOT NULL,
	PRIMARY KEY(`attempt_id`, `number`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`attempt_id`) REFERENCES `attempts`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `checkpoints_workspace` ON `checkpoints` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `failures` (
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`fingerprint` text NOT NULL,
	`category` text NOT NULL,
	`summary` text NOT NULL,
	`occurrences` integer NOT NULL,
	`last_requirement_id` text NOT NULL,
	`first_seen_at` integer NOT NULL,
	`last_seen_at` integer NOT NULL,
	PRIMARY KEY(`project_id`, `fingerprint`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `failures_listing` ON `failures` (`workspace_id`,`occurrences`,`fingerprint`,`project_id`);--> statement-breakpoint
CREATE TABLE `connections` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`forge` text NOT NULL,
	`api_url` text NOT NULL,
	`encrypted_token` text,
	`token_digest` text,
	`encrypted_webhook_secret` text NOT NULL,
	`app_id` text,
	`encrypted_app_key` text,
	`account_id` text,
	`account_login` text,
	`broken_at` integer,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `connections_listing` ON `connections` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `forge_accounts` (
	`workspace_id` text NOT NULL,
	`connection_id` text NOT NULL,
	`account_id` text NOT NULL,
	`login` text NOT NULL,
	`member_id` text NOT NULL,
	PRIMARY KEY(`connection_id`, `account_id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`connection_id`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `forge_accounts_account` ON `forge_accounts` (`account_id`);--> statement-breakpoint
CREATE INDEX `forge_accounts_member` ON `forge_accounts` (`member_id`);--> statement-breakpoint
CREATE TABLE `browser_faults` (
	`id` integer PRIMARY KEY NOT NULL,
	`total` integer NOT NULL,
	`minute` integer NOT NULL,
	`in_minute` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `constat_links` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`constat_id` text NOT NULL,
	`hash` text NOT NULL,
	`created_by` text NOT NULL,
	`created_at` integer NOT NULL,
	`expires_at` integer,
	`revoked_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`constat_id`) REFERENCES `constats`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `constat_links_hash_unique` ON `constat_links` (`hash`);--> statement-breakpoint
CREATE INDEX `constat_links_listing` ON `constat_links` (`constat_id`,`id`);--> statement-breakpoint
CREATE INDEX `constat_links_workspace` ON `constat_links` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `constats` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`number` integer NOT NULL,
	`digest` text NOT NULL,
	`previous` text,
	`verdict_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`reference` text NOT NULL,
	`title` text NOT NULL,
	`commit_sha` text,
	`disclosable` text NOT NULL,
	`created_at` integer NOT NULL,
	`envelope` text NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`verdict_id`) REFERENCES `verdicts`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `constats_number` ON `constats` (`project_id`,`number`);--> statement-breakpoint
CREATE UNIQUE INDEX `constats_verdict` ON `constats` (`verdict_id`);--> statement-breakpoint
CREATE INDEX `constats_workspace` ON `constats` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `disclosures` (
	`workspace_id` text NOT NULL,
	`digest` text NOT NULL,
	`member_id` text NOT NULL,
	`salt` text NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`workspace_id`, `digest`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `disclosures_member` ON `disclosures` (`workspace_id`,`member_id`);--> statement-breakpoint
CREATE TABLE `signing_keys` (
	`workspace_id` text NOT NULL,
	`key_id` text NOT NULL,
	`generation` integer NOT NULL,
	`x` text NOT NULL,
	`retired_at` integer,
	PRIMARY KEY(`workspace_id`, `key_id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `conversation_turns` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`conversation_id` text NOT NULL,
	`question` text NOT NULL,
	`answer` text NOT NULL,
	`status` text NOT NULL,
	`stop_reason` text,
	`stop_detail` text,
	`epoch` integer NOT NULL,
	`created_at` integer NOT NULL,
	`ended_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`conversation_id`) REFERENCES `conversations`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `conversation_turns_listing` ON `conversation_turns` (`conversation_id`,`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `conversation_turns_one_running` ON `conversation_turns` (`conversation_id`) WHERE status = 'running';--> statement-breakpoint
CREATE TABLE `conversations` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`member_id` text NOT NULL,
	`title` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `conversations_listing` ON `conversations` (`member_id`,`id`);--> statement-breakpoint
CREATE TABLE `deliveries` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`connection_id` text NOT NULL,
	`forge_id` text,
	`name` text NOT NULL,
	`repository` text,
	`outcome` text NOT NULL,
	`item_ids` text NOT NULL,
	`received_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`connection_id`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `deliveries_listing` ON `deliveries` (`connection_id`,`id`);--> statement-breakpoint
CREATE TABLE `doors` (
	`requirement_id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`pull_request` integer,
	`opened_at` integer,
	`dossier` text NOT NULL,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `doors_open` ON `doors` (`workspace_id`,`opened_at`,`requirement_id`) WHERE opened_at is not null;--> statement-breakpoint
CREATE INDEX `doors_by_pull_request` ON `doors` (`project_id`,`pull_request`);--> statement-breakpoint
CREATE INDEX `doors_workspace` ON `doors` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `evidence_pieces` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`attempt_id` text NOT NULL,
	`blob_digest` text,
	`piece` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `evidence_pieces_listing` ON `evidence_pieces` (`requirement_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `evidence_pieces_blob` ON `evidence_pieces` (`workspace_id`,`blob_digest`);--> statement-breakpoint
CREATE TABLE `uploads` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`commit_sha` text NOT NULL,
	`artifact_id` text,
	`upload` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `uploads_by_commit` ON `uploads` (`project_id`,`commit_sha`,`artifact_id`);--> statement-breakpoint
CREATE INDEX `uploads_age` ON `uploads` (`created_at`);--> statement-breakpoint
CREATE INDEX `uploads_workspace` ON `uploads` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `feedback_modes` (
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`level` text NOT NULL,
	`name` text NOT NULL,
	`mode` text NOT NULL,
	PRIMARY KEY(`workspace_id`, `project_id`, `level`, `name`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `feedback_opt_outs` (
	`member_id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `standing_exceptions` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`practice` text NOT NULL,
	`problem` text NOT NULL,
	`paths` text,
	`reason` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `standing_exceptions_listing` ON `standing_exceptions` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `standing_exceptions_by_project` ON `standing_exceptions` (`project_id`);--> statement-breakpoint
CREATE TABLE `compositions` (
	`review_id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`item_id` text NOT NULL,
	`epoch` integer NOT NULL,
	`stop` text,
	`decisions` text NOT NULL,
	`quiet` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`review_id`) REFERENCES `reviews`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `compositions_by_item` ON `compositions` (`item_id`,`created_at`);--> statement-breakpoint
CREATE TABLE `disputes` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`item_id` text NOT NULL,
	`feedback_id` text NOT NULL,
	`practice` text NOT NULL,
	`problem` text NOT NULL,
	`path` text,
	`reason` text NOT NULL,
	`account_id` text NOT NULL,
	`login` text NOT NULL,
	`url` text,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`feedback_id`) REFERENCES `feedback`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `disputes_once` ON `disputes` (`feedback_id`);--> statement-breakpoint
CREATE INDEX `disputes_listing` ON `disputes` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `disputes_by_item` ON `disputes` (`item_id`);--> statement-breakpoint
CREATE TABLE `feedback` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`item_id` text NOT NULL,
	`review_id` text NOT NULL,
	`destination` text NOT NULL,
	`practice` text NOT NULL,
	`problem` text NOT NULL,
	`number` integer NOT NULL,
	`severity` text,
	`developer_id` text,
	`developer_login` text,
	`headline` text NOT NULL,
	`text` text NOT NULL,
	`worded_by` text NOT NULL,
	`publication_context` text NOT NULL,
	`basis` text NOT NULL,
	`review_digest` text NOT NULL,
	`read_digest` text NOT NULL,
	`head` text,
	`location` text,
	`placement` text,
	`status` text NOT NULL,
	`reason` text,
	`decided_by` text,
	`action_id` text,
	`comment_id` text,
	`thread_id` text,
	`url` text,
	`note_digest` text,
	`created_at` integer NOT NULL,
	`delivered_at` integer,
	`fixed_at` integer,
	`resolved_at` integer,
	`disputed_at` integer,
	`retracted_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `feedback_listing` ON `feedback` (`workspace_id`,`destination`,`id`);--> statement-breakpoint
CREATE INDEX `feedback_by_status` ON `feedback` (`workspace_id`,`destination`,`status`,`id`);--> statement-breakpoint
CREATE INDEX `feedback_by_item` ON `feedback` (`item_id`,`destination`,`id`);--> statement-breakpoint
CREATE INDEX `feedback_by_developer` ON `feedback` (`workspace_id`,`developer_id`,`destination`,`id`);--> statement-breakpoint
CREATE INDEX `feedback_outcomes` ON `feedback` (`workspace_id`,`created_at`,`practice`,`status`,`fixed_at`,`disputed_at`,`retracted_at`) WHERE destination = 'on_work';--> statement-breakpoint
CREATE TABLE `observation_marks` (
	`observation_id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`item_id` text NOT NULL,
	`practice` text NOT NULL,
	`problems` text NOT NULL,
	`reason` text NOT NULL,
	`marked_by` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`observation_id`) REFERENCES `observations`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `observation_marks_by_item` ON `observation_marks` (`item_id`);--> statement-breakpoint
CREATE INDEX `observation_marks_listing` ON `observation_marks` (`workspace_id`,`created_at`,`observation_id`);--> statement-breakpoint
CREATE TABLE `dead_letters` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`address` text NOT NULL,
	`event` text NOT NULL,
	`error` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `dead_letters_listing` ON `dead_letters` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `item_events` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`item_id` text NOT NULL,
	`item_kind` text NOT NULL,
	`sequence` integer NOT NULL,
	`delivery_id` text,
	`name` text NOT NULL,
	`data` text,
	`actor` text,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `item_events_sequence` ON `item_events` (`item_id`,`sequence`);--> statement-breakpoint
CREATE UNIQUE INDEX `item_events_delivery` ON `item_events` (`item_id`,`delivery_id`);--> statement-breakpoint
CREATE INDEX `item_events_listing` ON `item_events` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `items` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`kind` text NOT NULL,
	`key` text NOT NULL,
	`title` text,
	`url` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`sequence` integer DEFAULT 0 NOT NULL,
	`state` text,
	`outbox` text DEFAULT '[]' NOT NULL,
	`due_at` integer,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `items_listing` ON `items` (`workspace_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `items_by_kind` ON `items` (`workspace_id`,`kind`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `items_by_project` ON `items` (`project_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `items_due` ON `items` (`due_at`) WHERE due_at is not null;--> statement-breakpoint
CREATE TABLE `model_assignments` (
	`workspace_id` text NOT NULL,
	`purpose` text NOT NULL,
	`tier` text NOT NULL,
	`model_id` text,
	`fallback_id` text,
	PRIMARY KEY(`workspace_id`, `purpose`, `tier`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`model_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`fallback_id`) REFERENCES `models`(`id`) ON UPDATE no action ON DELETE set null
);
--> statement-breakpoint
CREATE INDEX `model_assignments_model` ON `model_assignments` (`model_id`);--> statement-breakpoint
CREATE INDEX `model_assignments_fallback` ON `model_assignments` (`fallback_id`);--> statement-breakpoint
CREATE TABLE `models` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`slug` text NOT NULL,
	`protocol` text NOT NULL,
	`base_url` text NOT NULL,
	`encrypted_api_key` text,
	`model` text NOT NULL,
	`context_tokens` integer NOT NULL,
	`max_output_tokens` integer NOT NULL,
	`prices` text,
	`pool_id` text NOT NULL,
	`pool_maximum` integer,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `models_slug` ON `models` (`workspace_id`,`slug`);--> statement-breakpoint
CREATE INDEX `models_listing` ON `models` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `notice_hooks` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`host` text NOT NULL,
	`encrypted_url` text NOT NULL,
	`encrypted_secret` text NOT NULL,
	`format` text NOT NULL,
	`kinds` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `notice_hooks_listing` ON `notice_hooks` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `notice_hooks_project` ON `notice_hooks` (`project_id`);--> statement-breakpoint
CREATE TABLE `attached_contexts` (
	`workspace_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`digest` text NOT NULL,
	PRIMARY KEY(`requirement_id`, `digest`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `attached_contexts_digest` ON `attached_contexts` (`workspace_id`,`digest`);--> statement-breakpoint
CREATE TABLE `handoffs` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`payload` text NOT NULL,
	`created_by` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `handoffs_listing` ON `handoffs` (`requirement_id`,`id`);--> statement-breakpoint
CREATE INDEX `handoffs_workspace` ON `handoffs` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `polled_work` (
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`kind` text NOT NULL,
	`number` integer NOT NULL,
	`revision` text NOT NULL,
	`closed_at` integer,
	`pushed_at` integer,
	`checks` text,
	`checked_at` integer,
	PRIMARY KEY(`project_id`, `kind`, `number`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `polled_work_closed` ON `polled_work` (`project_id`,`closed_at`) WHERE closed_at is not null;--> statement-breakpoint
CREATE INDEX `polled_work_followed` ON `polled_work` (`project_id`,`checked_at`) WHERE pushed_at is not null;--> statement-breakpoint
CREATE TABLE `polls` (
	`project_id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`due_at` integer,
	`marks` text DEFAULT '{}' NOT NULL,
	`polled_at` integer,
	`missed_at` integer,
	`failure` text,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `polls_due` ON `polls` (`due_at`) WHERE due_at is not null;--> statement-breakpoint
CREATE TABLE `catalogue_versions` (
	`id` text PRIMARY KEY NOT NULL,
	`practice` text NOT NULL,
	`definition` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `practice_choices` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`practice` text NOT NULL,
	`enabled` integer,
	`version_id` text,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`version_id`) REFERENCES `practice_versions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `practice_choices_place` ON `practice_choices` (`workspace_id`,`project_id`);--> statement-breakpoint
CREATE INDEX `practice_choices_project` ON `practice_choices` (`project_id`);--> statement-breakpoint
CREATE INDEX `practice_choices_version` ON `practice_choices` (`version_id`);--> statement-breakpoint
CREATE TABLE `practice_versions` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`practice` text NOT NULL,
	`definition` text NOT NULL,
	`catalogue_version_id` text,
	`created_by` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `practice_versions_listing` ON `practice_versions` (`workspace_id`,`practice`,`id`);--> statement-breakpoint
CREATE TABLE `review_scopes` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`settings` text NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `review_scopes_workspace` ON `review_scopes` (`workspace_id`);--> statement-breakpoint
CREATE INDEX `review_scopes_project` ON `review_scopes` (`project_id`);--> statement-breakpoint
CREATE TABLE `project_grants` (
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`member_id` text NOT NULL,
	`standing` text NOT NULL,
	PRIMARY KEY(`project_id`, `member_id`, `standing`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `project_grants_member` ON `project_grants` (`member_id`);--> statement-breakpoint
CREATE TABLE `projects` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`slug` text NOT NULL,
	`connection_id` text,
	`repository` text,
	`repository_id` text,
	`installation_id` text,
	`polling` integer DEFAULT true NOT NULL,
	`lanes` integer NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`connection_id`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `projects_slug` ON `projects` (`workspace_id`,`slug`);--> statement-breakpoint
CREATE UNIQUE INDEX `projects_repository` ON `projects` (`connection_id`,`repository_id`);--> statement-breakpoint
CREATE INDEX `projects_listing` ON `projects` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `releases` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`reference` text NOT NULL,
	`constat` integer NOT NULL,
	`state` text NOT NULL,
	`reason` text,
	`waived_by` text,
	`pull_request` integer,
	`head` text,
	`merge_commit` text,
	`live_commit` text,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `releases_listing` ON `releases` (`project_id`,`constat`);--> statement-breakpoint
CREATE INDEX `releases_by_state` ON `releases` (`project_id`,`state`,`constat`);--> statement-breakpoint
CREATE INDEX `releases_requirement` ON `releases` (`requirement_id`);--> statement-breakpoint
CREATE INDEX `releases_workspace` ON `releases` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `approvals` (
	`workspace_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`version` integer NOT NULL,
	`words` text NOT NULL,
	`envelope` text NOT NULL,
	`digest` text NOT NULL,
	`approved_by` text,
	`created_at` integer NOT NULL,
	PRIMARY KEY(`requirement_id`, `version`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `approvals_workspace` ON `approvals` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `dependencies` (
	`workspace_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`depends_on_id` text NOT NULL,
	PRIMARY KEY(`requirement_id`, `depends_on_id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`depends_on_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `dependencies_dependents` ON `dependencies` (`depends_on_id`);--> statement-breakpoint
CREATE INDEX `dependencies_workspace` ON `dependencies` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `requirement_counts` (
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`state` text NOT NULL,
	`count` integer NOT NULL,
	`declared_tokens` integer NOT NULL,
	PRIMARY KEY(`project_id`, `state`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `requirement_counts_workspace` ON `requirement_counts` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `requirement_numbers` (
	`workspace_id` text NOT NULL,
	`project_id` text PRIMARY KEY NOT NULL,
	`last` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `requirements` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`item_id` text NOT NULL,
	`number` integer NOT NULL,
	`key` text,
	`state` text NOT NULL,
	`version` integer NOT NULL,
	`title` text NOT NULL,
	`kind` text NOT NULL,
	`priority` integer NOT NULL,
	`tags` text NOT NULL,
	`owner` text,
	`author_id` text NOT NULL,
	`scope_keys` text NOT NULL,
	`locks` text NOT NULL,
	`stacking` integer NOT NULL,
	`spend_usd` real NOT NULL,
	`mandatory_bytes` integer NOT NULL,
	`offered` integer NOT NULL,
	`epoch` integer NOT NULL,
	`attempt_id` text,
	`failure` text,
	`settled` text,
	`declared_tokens` integer NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `requirements_number` ON `requirements` (`project_id`,`number`);--> statement-breakpoint
CREATE UNIQUE INDEX `requirements_key` ON `requirements` (`project_id`,`key`) WHERE key is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `requirements_item` ON `requirements` (`item_id`);--> statement-breakpoint
CREATE INDEX `requirements_listing` ON `requirements` (`workspace_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `requirements_by_project` ON `requirements` (`project_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `requirements_by_state` ON `requirements` (`workspace_id`,`state`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `requirements_board` ON `requirements` (`project_id`,`state`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `requirements_offered` ON `requirements` (`project_id`,priority desc,`number`) WHERE offered = 1;--> statement-breakpoint
CREATE TABLE `scope_holds` (
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`path` text NOT NULL,
	`whole` integer NOT NULL,
	`stack` text NOT NULL,
	PRIMARY KEY(`requirement_id`, `path`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `scope_holds_path` ON `scope_holds` (`project_id`,`path`,`whole`);--> statement-breakpoint
CREATE INDEX `scope_holds_workspace` ON `scope_holds` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `observations` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`item_id` text NOT NULL,
	`review_id` text NOT NULL,
	`epoch` integer NOT NULL,
	`path` text DEFAULT '' NOT NULL,
	`version` text NOT NULL,
	`practice` text NOT NULL,
	`practice_version_id` text NOT NULL,
	`review_digest` text NOT NULL,
	`outcome` text NOT NULL,
	`summary` text NOT NULL,
	`problems` text NOT NULL,
	`absent_problems` text NOT NULL,
	`examples` text NOT NULL,
	`open_questions` text NOT NULL,
	`coverage` text NOT NULL,
	`read_fingerprints` text NOT NULL,
	`measured_by` text NOT NULL,
	`developer_id` text,
	`developer_login` text,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`review_id`) REFERENCES `reviews`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `observations_once` ON `observations` (`review_id`,`path`,`practice`);--> statement-breakpoint
CREATE INDEX `observations_listing` ON `observations` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `observations_by_item` ON `observations` (`item_id`,`id`);--> statement-breakpoint
CREATE INDEX `observations_by_file` ON `observations` (`item_id`,`path`) WHERE path <> '';--> statement-breakpoint
CREATE INDEX `observations_by_practice` ON `observations` (`workspace_id`,`practice`,`id`);--> statement-breakpoint
CREATE INDEX `observations_by_outcome` ON `observations` (`workspace_id`,`outcome`,`id`);--> statement-breakpoint
CREATE INDEX `observations_by_developer` ON `observations` (`workspace_id`,`developer_id`,`id`);--> statement-breakpoint
CREATE TABLE `review_stages` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`review_id` text NOT NULL,
	`epoch` integer NOT NULL,
	`results` text NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`review_id`) REFERENCES `reviews`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `review_stages_review` ON `review_stages` (`review_id`);--> statement-breakpoint
CREATE TABLE `reviews` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text,
	`item_id` text NOT NULL,
	`kind` text NOT NULL,
	`version` text NOT NULL,
	`origin` text NOT NULL,
	`status` text NOT NULL,
	`stop_reason` text,
	`stop_detail` text,
	`epoch` integer NOT NULL,
	`practices` text NOT NULL,
	`unexamined` text DEFAULT '[]' NOT NULL,
	`capture_digest` text,
	`created_at` integer NOT NULL,
	`sealed_at` integer,
	`ended_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `reviews_listing` ON `reviews` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `reviews_by_item` ON `reviews` (`item_id`,`id`);--> statement-breakpoint
CREATE INDEX `reviews_by_status` ON `reviews` (`workspace_id`,`status`,`id`);--> statement-breakpoint
CREATE TABLE `runners` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`name` text NOT NULL,
	`kinds` text NOT NULL,
	`context_bytes` integer,
	`cost_class` text NOT NULL,
	`presence` text NOT NULL,
	`declared_at` integer NOT NULL,
	`expires_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `runners_listing` ON `runners` (`workspace_id`,`declared_at`,`id`);--> statement-breakpoint
CREATE INDEX `runners_by_project` ON `runners` (`project_id`,`declared_at`,`id`);--> statement-breakpoint
CREATE INDEX `runners_standing` ON `runners` (`declared_at`) WHERE presence = 'standing';--> statement-breakpoint
CREATE INDEX `runners_expiry` ON `runners` (`expires_at`);--> statement-breakpoint
CREATE TABLE `scan_files` (
	`workspace_id` text NOT NULL,
	`scan_id` text NOT NULL,
	`path` text NOT NULL,
	`digest` text,
	`state` text NOT NULL,
	`reason` text,
	`entries` text NOT NULL,
	`problems` integer NOT NULL,
	`staged` text,
	PRIMARY KEY(`scan_id`, `path`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`scan_id`) REFERENCES `scans`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `scan_files_by_state` ON `scan_files` (`scan_id`,`state`,`path`);--> statement-breakpoint
CREATE INDEX `scan_files_by_digest` ON `scan_files` (`scan_id`,`digest`);--> statement-breakpoint
CREATE TABLE `scans` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`order` text NOT NULL,
	`resumes` text,
	`tally` text NOT NULL,
	`inventory_kept` integer NOT NULL,
	FOREIGN KEY (`id`) REFERENCES `reviews`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `scans_listing` ON `scans` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `scans_by_project` ON `scans` (`project_id`,`id`);--> statement-breakpoint
CREATE TABLE `schedules` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`covers` text NOT NULL,
	`cron` text NOT NULL,
	`timezone` text NOT NULL,
	`next_at` integer,
	`last_at` integer,
	`last_outcome` text,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `schedules_listing` ON `schedules` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `schedules_project` ON `schedules` (`project_id`);--> statement-breakpoint
CREATE INDEX `schedules_due` ON `schedules` (`next_at`);--> statement-breakpoint
CREATE TABLE `passkeys` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text,
	`member_id` text,
	`admin_token_hash` text,
	`name` text NOT NULL,
	`public_key` text NOT NULL,
	`counter` integer NOT NULL,
	`created_at` integer NOT NULL,
	`used_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `passkeys_workspace` ON `passkeys` (`workspace_id`);--> statement-breakpoint
CREATE INDEX `passkeys_holder` ON `passkeys` (`member_id`,`admin_token_hash`);--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`workspace_id` text,
	`member_id` text,
	`admin_token_hash` text,
	`sign_in` text NOT NULL,
	`expires_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `sessions_hash` ON `sessions` (`hash`);--> statement-breakpoint
CREATE INDEX `sessions_workspace` ON `sessions` (`workspace_id`);--> statement-breakpoint
CREATE INDEX `sessions_member` ON `sessions` (`member_id`);--> statement-breakpoint
CREATE INDEX `sessions_expiry` ON `sessions` (`expires_at`);--> statement-breakpoint
CREATE TABLE `sign_in_links` (
	`hash` text PRIMARY KEY NOT NULL,
	`workspace_id` text,
	`member_id` text,
	`admin_token_hash` text,
	`expires_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `sign_in_links_workspace` ON `sign_in_links` (`workspace_id`);--> statement-breakpoint
CREATE INDEX `sign_in_links_member` ON `sign_in_links` (`member_id`);--> statement-breakpoint
CREATE INDEX `sign_in_links_expiry` ON `sign_in_links` (`expires_at`);--> statement-breakpoint
CREATE TABLE `deletions` (
	`id` text PRIMARY KEY NOT NULL,
	`slug` text NOT NULL,
	`reason` text NOT NULL,
	`created_at` integer NOT NULL,
	`finished_at` integer,
	`due_at` integer
);
--> statement-breakpoint
CREATE INDEX `deletions_due` ON `deletions` (`due_at`);--> statement-breakpoint
CREATE TABLE `erasures` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`member_id` text,
	`accounts` text NOT NULL,
	`items_removed` integer NOT NULL,
	`created_at` integer NOT NULL,
	`finished_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `erasures_listing` ON `erasures` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `erasures_unfinished` ON `erasures` (`created_at`) WHERE finished_at is null;--> statement-breakpoint
CREATE TABLE `retentions` (
	`workspace_id` text PRIMARY KEY NOT NULL,
	`settings` text DEFAULT '{}' NOT NULL,
	`due_at` integer DEFAULT 0 NOT NULL,
	`after_blob` text,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `tombstones` (
	`workspace_id` text NOT NULL,
	`id` text NOT NULL,
	`reason` text NOT NULL,
	`removed_at` integer NOT NULL,
	PRIMARY KEY(`workspace_id`, `id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `budgets` (
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`monthly_tokens` integer,
	`monthly_cost_micros` integer,
	`daily_reviews_per_item` integer,
	PRIMARY KEY(`workspace_id`, `project_id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `model_calls` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`subject_id` text NOT NULL,
	`call_id` text NOT NULL,
	`model` text NOT NULL,
	`purpose` text NOT NULL,
	`day` text NOT NULL,
	`state` text NOT NULL,
	`input_tokens` integer NOT NULL,
	`cached_tokens` integer NOT NULL,
	`cache_write_tokens` integer NOT NULL,
	`output_tokens` integer NOT NULL,
	`cost_micros` integer,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `model_calls_listing` ON `model_calls` (`workspace_id`,`id`);--> statement-breakpoint
CREATE INDEX `model_calls_by_subject` ON `model_calls` (`workspace_id`,`subject_id`,`id`);--> statement-breakpoint
CREATE INDEX `model_calls_age` ON `model_calls` (`created_at`);--> statement-breakpoint
CREATE INDEX `model_calls_reserved` ON `model_calls` (`created_at`) WHERE state = 'reserved';--> statement-breakpoint
CREATE TABLE `usage_days` (
	`workspace_id` text NOT NULL,
	`day` text NOT NULL,
	`project_id` text NOT NULL,
	`model` text NOT NULL,
	`purpose` text NOT NULL,
	`calls` integer NOT NULL,
	`unknown_calls` integer NOT NULL,
	`unpriced_calls` integer NOT NULL,
	`input_tokens` integer NOT NULL,
	`cached_tokens` integer NOT NULL,
	`cache_write_tokens` integer NOT NULL,
	`output_tokens` integer NOT NULL,
	`cost_micros` integer NOT NULL,
	PRIMARY KEY(`workspace_id`, `day`, `project_id`, `model`, `purpose`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `usage_months` (
	`workspace_id` text NOT NULL,
	`month` text NOT NULL,
	`project_id` text NOT NULL,
	`tokens` integer NOT NULL,
	`cost_micros` integer NOT NULL,
	`reserved_tokens` integer NOT NULL,
	`reserved_cost_micros` integer NOT NULL,
	PRIMARY KEY(`workspace_id`, `month`, `project_id`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `cited_blobs` (
	`workspace_id` text NOT NULL,
	`verdict_id` text NOT NULL,
	`digest` text NOT NULL,
	`media_type` text NOT NULL,
	PRIMARY KEY(`verdict_id`, `digest`),
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`verdict_id`) REFERENCES `verdicts`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `cited_blobs_digest` ON `cited_blobs` (`workspace_id`,`digest`);--> statement-breakpoint
CREATE TABLE `verdicts` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`project_id` text NOT NULL,
	`requirement_id` text NOT NULL,
	`attempt_id` text NOT NULL,
	`decision` text NOT NULL,
	`judge_id` text NOT NULL,
	`sign_in` text NOT NULL,
	`name_digest` text NOT NULL,
	`reason_digest` text NOT NULL,
	`proof_digest` text,
	`dossier` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`requirement_id`) REFERENCES `requirements`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `verdicts_once` ON `verdicts` (`attempt_id`);--> statement-breakpoint
CREATE INDEX `verdicts_by_requirement` ON `verdicts` (`requirement_id`,`id`);--> statement-breakpoint
CREATE INDEX `verdicts_project` ON `verdicts` (`project_id`);--> statement-breakpoint
CREATE INDEX `verdicts_workspace` ON `verdicts` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `project_witnesses` (
	`workspace_id` text NOT NULL,
	`project_id` text PRIMARY KEY NOT NULL,
	`settings` text NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `project_witnesses_workspace` ON `project_witnesses` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `occasions` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`item_id` text NOT NULL,
	`name` text NOT NULL,
	`status` text NOT NULL,
	`reason` text,
	`review_id` text,
	`record` text,
	`record_gone` text,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`item_id`) REFERENCES `items`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `occasions_by_item` ON `occasions` (`item_id`,`id`);--> statement-breakpoint
CREATE INDEX `occasions_retained` ON `occasions` (`workspace_id`,`created_at`) WHERE record is not null;--> statement-breakpoint
CREATE TABLE `audit_events` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`name` text NOT NULL,
	`subject` text NOT NULL,
	`actor` text NOT NULL,
	`data` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `audit_events_listing` ON `audit_events` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `members` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`person_id` text NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `members_person` ON `members` (`person_id`,`workspace_id`);--> statement-breakpoint
CREATE INDEX `members_listing` ON `members` (`workspace_id`,`id`);--> statement-breakpoint
CREATE TABLE `receipts` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text,
	`request_digest` text NOT NULL,
	`encrypted_reply` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `receipts_age` ON `receipts` (`created_at`);--> statement-breakpoint
CREATE TABLE `tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`hash` text NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`member_id` text,
	`project_id` text,
	`attempt_id` text,
	`created_at` integer NOT NULL,
	`expires_at` integer NOT NULL,
	`revoked_at` integer,
	FOREIGN KEY (`workspace_id`) REFERENCES `workspaces`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`member_id`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);--> statement-breakpoint
CREATE INDEX `tokens_listing` ON `tokens` (`workspace_id`,`attempt_id`,`id`);--> statement-breakpoint
CREATE INDEX `tokens_member` ON `tokens` (`member_id`);--> statement-breakpoint
CREATE INDEX `tokens_expiry` ON `tokens` (`expires_at`);--> statement-breakpoint
CREATE TABLE `workspaces` (
	`id` text PRIMARY KEY NOT NULL,
	`slug` text NOT NULL,
	`name` text NOT NULL,
	`quiet_window_ms` integer NOT NULL,
	`quiet_window_cap_ms` integer NOT NULL,
	`feedback_mode` text NOT NULL,
	`delivery_paused` integer NOT NULL,
	`origin` text NOT NULL,
	`created_at` integer NOT NULL,
	`deleted_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `workspaces_slug_unique` ON `workspaces` (`slug`);