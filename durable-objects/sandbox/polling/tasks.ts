import { pollProject } from "../../../adapters/polling/poll.ts";
import { pollTask } from "../../../core/polling/poll.ts";
import { handleTask, type TaskHandler } from "../handler.ts";

export const pollingTasks: TaskHandler[] = [
  handleTask(pollTask, async ({ env, db }, { projectId }) => {
    await pollProject(env, db, projectId, { preview: false });
  }),
];
