import { and, desc, eq, isNotNull } from "drizzle-orm";
import { type ForgeFailure, forgeFailure, isForgeFailure } from "../../core/forges/failure.ts";
import { type AddressedEvent, addressOfEvent } from "../../core/forges/webhooks.ts";
import { type PollResult, pauseAfterMs, pollIntervalMs } from "../../core/polling/poll.ts";
import { forgeFor } from "../connections/open.ts";
import { ForgeError } from "../forges/http/errors.ts";
import type { Env } from "../platform/bindings.ts";
import { deliver } from "../platform/objects.ts";
import { commitAll, type Database } from "../records/database.ts";
import { deliveries } from "../records/deliveries/tables.ts";
import { type PollRow, polls } from "../records/polling/tables.ts";
import { type Project, projects } from "../records/projects/tables.ts";
import { followChecks } from "./checks.ts";
import { isHidden, type Look, need } from "./look.ts";
import { catchUp, recordBaseline } from "./work.ts";

const hourMs = 3_600_000;

/** Follows a rename or a reinstallation that no webhook told of. */
async function followRepository({ db, forge, statements }: Look, project: Project): Promise<void> {
  const { path: repository, installationId } = await need(forge.repository());
  if (repository === project.repository && installationId === project.installationId) return;
  const moved = db.update(projects).set({ repository, installationId });
  statements.push(moved.where(eq(projects.id, project.id)));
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

  const heard = await db
    .select({ at: deliveries.receivedAt })
    .from(deliveries)
    .where(eq(deliveries.connectionId, connectionId ?? ""))
    .orderBy(desc(deliveries.id))
    .limit(1)
    .get();
  const siblings = await db.$count(projects, eq(projects.connectionId, connectionId ?? ""));
  return pollIntervalMs({ webhooksWork: (heard?.at ?? 0) > (missedAt ?? 0), projects: siblings });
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
