import type { TaskHandler } from "./handler.ts";

export const taskHandlers: TaskHandler[] = [];
