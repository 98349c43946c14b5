import { pollingTasks } from "./forges/polling.ts";
import { runnersTasks } from "./ledger/runners.ts";
import { actionsTasks } from "./outbox/tasks.ts";
import type { TaskHandler } from "./platform/handler.ts";
import { measureTasks } from "./review/examine/tasks.ts";
import { conversationsTasks } from "./review/feedback/conversations/tasks.ts";
import { feedbackTasks } from "./review/feedback/notes.ts";
import { backfillsTasks, workTasks } from "./review/intake.ts";
import { scansTasks } from "./review/scans/tasks.ts";
import { witnessTasks } from "./witness/tasks.ts";

export const taskHandlers: TaskHandler[] = [
  ...actionsTasks,
  ...backfillsTasks,
  ...conversationsTasks,
  ...feedbackTasks,
  ...measureTasks,
  ...pollingTasks,
  ...runnersTasks,
  ...scansTasks,
  ...witnessTasks,
  ...workTasks,
];
