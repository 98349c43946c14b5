import * as z from "zod";
import { callOn } from "../../adapters/models/call.ts";
import { poolObject } from "../../adapters/models/pools.ts";
import { isAnswer, type ModelCall } from "../../core/models/call.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { operation } from "../platform/operation.ts";
import { reachModel } from "./models.ts";

const patienceMs = 60_000;
const frontOfLine = 0;

export const tryModel = operation({
  name: "tryModel",
  method: "POST",
  path: "/models/{model}/try",
  summary: "Send a model one tiny call; an answer also ends a stop",
  access: admins,
  reply: z.object({
    works: z.boolean(),
    status: z.string(),
    detail: z.string().nullable(),
    elapsedMs: z.int(),
  }),
  async run(context) {
    const { env, db, workspace, params, now } = context;
    const model = await reachModel(context, params.model);
    if (isRefusal(model)) return model;

    await poolObject(env, model.poolId).retryNow(model.model);
    const call: ModelCall = {
      callId: "try",
      subjectId: model.id,
      projectId: null,
      purpose: "conversation",
      // Not interactive, which would hold a quarter of the pool back for the next ten minutes.
      band: "batch",
      system: "",
      messages: [{ role: "user", text: "Reply with the word OK." }],
      maxOutputTokens: 16,
      signal: AbortSignal.timeout(patienceMs),
    };
    const caller = { env, db, workspaceId: workspace.id };
    const result = await callOn(caller, async () => model, call, frontOfLine);

    const { status } = result;
    const elapsedMs = Date.now() - now;
    if (isAnswer(result)) return { works: true, status, detail: null, elapsedMs };
    const detail = status === "cancelled" ? "No answer came within a minute." : result.detail;
    return { works: false, status, detail, elapsedMs };
  },
});
