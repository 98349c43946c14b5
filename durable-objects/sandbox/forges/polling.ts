import { pollProject } from "../../../adapters/forges/polling/poll.ts";
import { pollTask } from "../../../core/forges/polling.ts";
import { handleTask, type TaskHandler } from "../platform/handler.ts";

export const pollingTasks: TaskHandler[] = [
  handleTask(pollTask, async ({ env, db }, { projectId }) => {
    await pollProject(env, db, projectId, { preview: false });
  }),
];
