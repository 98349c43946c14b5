import { actionsTasks } from "./actions/tasks.ts";
import { backfillsTasks } from "./backfills/tasks.ts";
import { conversationsTasks } from "./conversations/tasks.ts";
import { feedbackTasks } from "./feedback/tasks.ts";
import type { TaskHandler } from "./handler.ts";
import { measureTasks } from "./measure/tasks.ts";
import { pollingTasks } from "./polling/tasks.ts";
import { runnersTasks } from "./runners/tasks.ts";
import { scansTasks } from "./scans/tasks.ts";
import { witnessTasks } from "./witness/tasks.ts";
import { workTasks } from "./work/tasks.ts";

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
