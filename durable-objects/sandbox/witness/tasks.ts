import { releaseTask } from "../../../core/releases/release.ts";
import { lookTask } from "../../../core/witness/look.ts";
import { handleTask } from "../handler.ts";
import { look } from "./look.ts";
import { lookAtRelease } from "./release.ts";

export const witnessTasks = [handleTask(lookTask, look), handleTask(releaseTask, lookAtRelease)];
