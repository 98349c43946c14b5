import { callModel } from "../../../../adapters/models/call.ts";
import { sandboxFor } from "../../../../adapters/platform/objects.ts";
import { callsPerSandbox } from "../../../../core/platform/task.ts";
import { handleTask } from "../../../../durable-objects/sandbox/platform/handler.ts";
import { taskHandlers } from "../../../../durable-objects/sandbox/tasks.ts";
import product from "../../../../workers/index.ts";
import { maxOutputTokens, promptOf } from "./prompt.ts";

export { CallPool, Item, Sandbox } from "../../../../workers/index.ts";

const bareCall = { name: "bare_call", queue: "MODEL_CALLS" };

taskHandlers.push(
  handleTask(bareCall, async (context, { band, ...call }) => {
    const result = await callModel(context, {
      callId: String(call.index),
      subjectId: "bench",
      projectId: null,
      purpose: "review",
      band,
      system: "",
      messages: [{ role: "user", text: promptOf(call) }],
      maxOutputTokens,
      onText: band === "interactive" ? context.emit : undefined,
    });
    if (result.status !== "answered") console.log(`call ${call.index}: ${result.status}`);
  }),
);

function tasksOf({ workspaceId, band, calls }) {
  return calls.map((call) => ({
    type: bareCall.name,
    workspaceId,
    sandbox: `${band}/${Math.floor(call.index / callsPerSandbox)}`,
    key: String(call.index),
    payload: { ...call, band },
  }));
}

/** The product, plus a route that sends bare model calls as an item or a conversation would. */
export default {
  ...product,
  async fetch(request, env, context) {
    if (!request.url.endsWith("/bench/calls")) return product.fetch(request, env, context);

    const tasks = tasksOf(await request.json());
    const [first] = tasks;
    if (first.payload.band === "interactive") {
      return new Response(await sandboxFor(env, first).follow(first));
    }
    while (tasks.length > 0) {
      await env.MODEL_CALLS.sendBatch(tasks.splice(0, 100).map((body) => ({ body })));
    }
    return new Response(null, { status: 204 });
  },
};
