import * as z from "zod";
import { pollProject } from "../../adapters/polling/poll.ts";
import { isRefusal } from "../../core/api/refusal.ts";
import { forgeRefusal, isForgeFailure } from "../../core/forges/failure.ts";
import { pollResult } from "../../core/polling/poll.ts";
import { admins } from "../../core/workspaces/access.ts";
import { operation, type Subject } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";
import { startDuePolls } from "./sweep.ts";

export const runPoll = operation({
  name: "runPoll",
  method: "POST",
  path: "/projects/{project}/poll",
  summary: "Compare a project with its forge now, and act on what it missed or only preview that",
  access: admins,
  body: z.strictObject({ preview: z.boolean().default(false) }),
  reply: pollResult,
  async run(context) {
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;

    const result = await pollProject(context.env, context.db, project.id, context.body);
    return isForgeFailure(result) ? forgeRefusal(result) : result;
  },
});

export const pollingSubject: Subject = {
  title: "Polling",
  operations: [runPoll],
  sweep: startDuePolls,
};
