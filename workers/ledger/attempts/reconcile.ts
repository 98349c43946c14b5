import * as z from "zod";
import { loadAttempts, runningAttempts } from "../../../adapters/ledger/attempts.ts";
import { itemObject } from "../../../adapters/platform/objects.ts";
import { attemptView, viewAttempt } from "../../../core/ledger/attempts/views.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { itemIdOf } from "../../../core/platform/item.ts";
import { operation } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

const expiries = ["lease_expired", "time_cap"];

export const reconcileProject = operation({
  name: "reconcileProject",
  method: "POST",
  path: "/projects/{project}/reconcile",
  summary: "Expire any lease whose alarm is late, and report what that changed",
  access: authors,
  reply: z.object({ checked: z.int(), expired: z.array(attemptView) }),
  async run(context) {
    const { env, db } = context;
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;

    const running = await runningAttempts(db, project.id);
    await Promise.all(
      running.map((attempt) => {
        const address = requirementAddress({ ...attempt, id: attempt.requirementId });
        return itemObject(env, itemIdOf(address)).wake(address);
      }),
    );

    const ids = running.map(({ id }) => id);
    const after = await loadAttempts(db, ids);
    const expired = after.filter(({ ending }) => expiries.includes(ending?.reason ?? ""));
    return { checked: running.length, expired: expired.map(viewAttempt) };
  },
});
