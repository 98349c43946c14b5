import { pollProject } from "../../adapters/forges/polling/poll.ts";
import { requirementTextFor } from "../../adapters/witness/doors.ts";
import { pollTask } from "../../core/forges/polling.ts";
import { roomHandler } from "./ledger/runners.ts";
import { actionsTasks } from "./outbox/tasks.ts";
import type { TaskHandler } from "./platform/handler.ts";
import { handleTask } from "./platform/handler.ts";
import { measureTasks } from "./review/examine/tasks.ts";
import { conversationsTasks } from "./review/feedback/conversations/tasks.ts";
import { feedbackTasks } from "./review/feedback/notes.ts";
import { replyHandler } from "./review/feedback/replies.ts";
import { intakeTasks } from "./review/intake.ts";
import { scansTasks } from "./review/scans/tasks.ts";
import { gatherHandler } from "./witness/findings.ts";
import { lookHandler } from "./witness/look.ts";
import { releaseHandler } from "./witness/release.ts";

export const taskHandlers: TaskHandler[] = [
  ...actionsTasks,
  ...intakeTasks,
  ...conversationsTasks,
  ...feedbackTasks,
  ...measureTasks(requirementTextFor),
  ...scansTasks,
  replyHandler,
  gatherHandler,
  lookHandler,
  releaseHandler,
  roomHandler,
  handleTask(pollTask, async ({ env, db }, { projectId }) => {
    await pollProject(env, db, projectId, { preview: false });
  }),
];
