import { and, asc, eq, isNotNull } from "drizzle-orm";
import type { CheckChange } from "../../core/commits/commit.ts";
import { derivedId } from "../../core/digests/digest.ts";
import { sortChecks } from "../../core/forges/checks.ts";
import { pollingLimits } from "../../core/limits/polling.ts";
import { actionFor, followsChecks } from "../../core/polling/poll.ts";
import { polledWork } from "../records/polling/tables.ts";
import { ifShown, type Look } from "./look.ts";

/** A check that ends does not change its pull request, so recent heads are followed one by one. */
export async function followChecks(look: Look): Promise<void> {
  const { db, forge, place, now } = look;
  const ours = eq(polledWork.projectId, place.projectId);
  const followed = await db
    .select()
    .from(polledWork)
    .where(and(ours, isNotNull(polledWork.pushedAt)))
    .orderBy(asc(polledWork.checkedAt))
    .limit(pollingLimits.checksPerPoll);

  for (const { kind, number, revision, pushedAt, checks: before } of followed) {
    const head = revision.head ?? "";
    const found = (await ifShown(forge.checks(head))) ?? sortChecks([]);
    const states = found.checks.map(({ id, state }) => `${id} ${state}`).toSorted();
    const digest = found.settled && states.length > 0 ? derivedId("chk", ...states) : before;

    const changed = digest !== null && digest !== before;
    if (changed) {
      const data: CheckChange = { name: "all checks", finished: true };
      const event = { id: digest, name: "check_changed", data };
      look.events.push({ kind: "commit", name: head, event });
      const change = { kind, number, title: null, url: null, event: event.name };
      look.result.changes.push({ ...change, action: actionFor(event.name) });
    }

    // The gate must join a new pipeline before its jobs end.
    const pipeline = found.checks.reduce((most, check) => Math.max(most, check.pipeline ?? 0), 0);
    if (found.own.length > 0 && found.own.every((own) => (own.pipeline ?? pipeline) < pipeline)) {
      const data: CheckChange = { name: "pipeline", finished: false, pipeline };
      const event = { id: derivedId("chk", "pipeline", pipeline), name: "check_changed", data };
      look.events.push({ kind: "commit", name: head, event });
    }

    // This same poll may have found the head replaced, or the work closed.
    const samePush = eq(polledWork.pushedAt, pushedAt ?? 0);
    const goesOn = followsChecks(found, changed, now - (pushedAt ?? 0));
    look.statements.push(
      db
        .update(polledWork)
        .set({ checks: digest, checkedAt: now, pushedAt: goesOn ? pushedAt : null })
        .where(and(ours, eq(polledWork.kind, kind), eq(polledWork.number, number), samePush)),
    );
  }
}
