import {
  composeTask,
  disputeTask,
  quotesTask,
  threadsTask,
} from "../../../core/feedback/commands.ts";
import { handleTask } from "../handler.ts";
import { compose } from "./compose.ts";
import { lookForQuotes } from "./quotes.ts";
import { lookAtDispute, lookAtThreads } from "./reactions.ts";

export const feedbackTasks = [
  handleTask(composeTask, compose),
  handleTask(disputeTask, lookAtDispute),
  handleTask(quotesTask, lookForQuotes),
  handleTask(threadsTask, lookAtThreads),
];
