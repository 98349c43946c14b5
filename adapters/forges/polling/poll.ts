import { and, asc, eq, isNotNull } from "drizzle-orm";
import { sortChecks } from "../../../core/forges/checks.ts";
import type { CheckChange } from "../../../core/forges/commit.ts";
import { type ForgeFailure, forgeFailure, isForgeFailure } from "../../../core/forges/failure.ts";
import {
  actionFor,
  followsChecks,
  type PollResult,
  pauseAfterMs,
  pollIntervalMs,
} from "../../../core/forges/polling.ts";
import { type AddressedEvent, addressOfEvent } from "../../../core/forges/webhooks.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { pollingLimits } from "../../../core/platform/limits.ts";
import { hourMs } from "../../../core/platform/time.ts";
import type { Env } from "../../platform/bindings.ts";
import { commitAll, type Database } from "../../platform/database.ts";
import { deliver } from "../../platform/objects.ts";
import { type Project, projects } from "../../workspaces/tables.ts";
import { forgeFor } from "../connections.ts";
import { lastDeliveryAt } from "../deliveries.ts";
import { ForgeError } from "../http/errors.ts";
import { changeProject } from "../project-records.ts";
import { type PollRow, polledWork, polls } from "../tables.ts";
import { ifShown, isHidden, type Look, need } from "./look.ts";
import { catchUp, recordBaseline } from "./work.ts";

/** A check that ends does not change its pull request, so recent heads are followed one by one. */
async function followChecks(look: Look): Promise<void> {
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

/** Follows a rename or a reinstallation that no webhook told of. */
async function followRepository({ db, forge, statements }: Look, project: Project): Promise<void> {
  const { path: repository, installationId } = await need(forge.repository());
  if (repository === project.repository && installationId === project.installationId) return;
  statements.push(changeProject(db, project.id, { repository, installationId }));
}

/** Runs each step, and changes `marks` to say how far they got. */
async function lookAround(
  look: Look,
  project: Project,
  poll: PollRow,
): Promise<ForgeFailure | null> {
  const { marks, polledAt } = poll;
  const hourOf = (moment: number | null): number => Math.floor((moment ?? 0) / hourMs);
  async function pollKind(kind: keyof typeof marks): Promise<void> {
    const mark = marks[kind];
    if (mark) await catchUp(look, kind, mark);
    else marks[kind] = await recordBaseline(look, kind);
  }

  try {
    if (poll.failure || hourOf(polledAt) !== hourOf(look.now))
      await followRepository(look, project);
    await pollKind("pull_request");
    await pollKind("issue").catch((error: unknown) => {
      if (!(error instanceof ForgeError && isHidden(error.failure))) throw error;
    });
    await followChecks(look);
    return null;
  } catch (error) {
    if (error instanceof ForgeError) return error.failure;
    throw error;
  }
}

async function intervalMs(
  { db, result }: Look,
  { connectionId }: Project,
  missedAt: number | null,
): Promise<number> {
  if (result.more) return 0;

  const heardAt = await lastDeliveryAt(db, connectionId ?? "");
  const siblings = await db.$count(projects, eq(projects.connectionId, connectionId ?? ""));
  return pollIntervalMs({ webhooksWork: (heardAt ?? 0) > (missedAt ?? 0), projects: siblings });
}

/**
 * Compares a project with its forge, and delivers what it missed as the events that webhooks would
 * have brought. Progress is stored after they are durable, and each has an id made from its content,
 * so a poll that is cut off, doubled or overtaken by a webhook does no harm.
 */
export async function pollProject(
  env: Env,
  db: Database,
  projectId: string,
  { preview }: { preview: boolean },
): Promise<PollResult | ForgeFailure> {
  const found = await db
    .select()
    .from(polls)
    .innerJoin(projects, eq(projects.id, polls.projectId))
    .where(eq(polls.projectId, projectId))
    .get();
  const forge = await forgeFor(env, db, projectId);
  if (isForgeFailure(forge)) return forge;
  if (!found) return forgeFailure("unsupported", "The project has no repository to poll.");

  const { projects: project, polls: poll } = found;
  const place = { workspaceId: project.workspaceId, projectId };
  const result: PollResult = { changes: [], more: false };
  const now = Date.now();
  const look: Look = { env, db, forge, place, now, events: [], statements: [], result };
  const failure = await lookAround(look, project, poll);
  if (preview) return failure ?? result;

  for (const one of look.events) await deliver(env, addressOfEvent(place, one), [one.event]);

  const told = ({ kind, event }: AddressedEvent): boolean =>
    kind !== "commit" && event.name !== "thread_resolved";
  const missedAt = look.events.some(told) ? now : poll.missedAt;
  const pauseMs = failure ? pauseAfterMs(failure) : await intervalMs(look, project, missedAt);
  const { marks } = poll;
  const ours = eq(polls.projectId, projectId);
  await commitAll(db, [
    ...look.statements,
    db
      .update(polls)
      .set({ marks, polledAt: now, missedAt, failure: failure?.detail ?? null })
      .where(ours),
    db
      .update(polls)
      .set({ dueAt: now + pauseMs })
      .where(and(ours, isNotNull(polls.dueAt))),
  ]);
  return failure ?? result;
}
