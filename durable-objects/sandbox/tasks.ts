import { backfillsTasks } from "./backfills/tasks.ts";
import type { TaskHandler } from "./handler.ts";
import { pollingTasks } from "./polling/tasks.ts";
import { runnersTasks } from "./runners/tasks.ts";
import { workTasks } from "./work/tasks.ts";

export const taskHandlers: TaskHandler[] = [
  ...backfillsTasks,
  ...pollingTasks,
  ...runnersTasks,
  ...workTasks,
];
