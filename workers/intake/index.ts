import { isRefusal } from "../../core/api/refusal.ts";
import type { Subject } from "../api/operation.ts";
import { problemResponse } from "../api/problem.ts";
import { supplyItem } from "./supplied.ts";
import { receiveWebhook } from "./webhooks.ts";

export const intakeSubject: Subject = {
  title: "Intake",
  operations: [supplyItem],

  mount(app) {
    app.post("/webhooks/:connection", async ({ env, executionCtx, req }) => {
      const execution = executionCtx as ExecutionContext;
      const taken = await receiveWebhook(env, execution, req.param("connection"), req.raw);
      if (isRefusal(taken)) return problemResponse(taken);

      const { outcome, itemIds } = taken;
      const used = outcome === "accepted" || outcome === "applied";
      const reply = { accepted: used, reason: used ? null : outcome, itemIds };
      return Response.json(reply, { status: 202 });
    });
  },
};
