import { backfillsTasks } from "./backfills/tasks.ts";
import type { TaskHandler } from "./handler.ts";
import { measureTasks } from "./measure/tasks.ts";
import { pollingTasks } from "./polling/tasks.ts";
import { runnersTasks } from "./runners/tasks.ts";
import { scansTasks } from "./scans/tasks.ts";
import { witnessTasks } from "./witness/tasks.ts";
import { workTasks } from "./work/tasks.ts";

export const taskHandlers: TaskHandler[] = [
  ...backfillsTasks,
  ...measureTasks,
  ...pollingTasks,
  ...runnersTasks,
  ...scansTasks,
  ...witnessTasks,
  ...workTasks,
];
