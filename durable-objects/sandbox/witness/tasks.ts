import { lookTask } from "../../../core/witness/look.ts";
import { releaseTask } from "../../../core/witness/release.ts";
import { handleTask } from "../platform/handler.ts";
import { giveUpLook, look } from "./look.ts";
import { lookAtRelease } from "./release.ts";

export const witnessTasks = [
  handleTask(lookTask, look, {
    inputOf: ({ attemptId, head, startedAt }) => `${attemptId}/${head}/${startedAt}`,
    giveUp: giveUpLook,
  }),
  handleTask(releaseTask, lookAtRelease),
];
