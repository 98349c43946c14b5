import { releaseTask } from "../../../core/releases/release.ts";
import { lookTask } from "../../../core/witness/look.ts";
import { handleTask } from "../handler.ts";
import { giveUpLook, look } from "./look.ts";
import { lookAtRelease } from "./release.ts";

export const witnessTasks = [
  handleTask(lookTask, look, {
    inputOf: ({ attemptId, head, startedAt }) => `${attemptId}/${head}/${startedAt}`,
    giveUp: giveUpLook,
  }),
  handleTask(releaseTask, lookAtRelease),
];
