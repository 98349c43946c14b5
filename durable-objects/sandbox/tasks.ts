import type { TaskHandler } from "./handler.ts";
import { runnersTasks } from "./runners/tasks.ts";

export const taskHandlers: TaskHandler[] = [...runnersTasks];
