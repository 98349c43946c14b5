import { blobKey, getBlob, putBlob } from "../../../../adapters/platform/blobs.ts";
import { commandsOf } from "../../../../adapters/platform/objects.ts";
import {
  bytesPerStoredByte,
  callRoom,
  giveWay,
  growing,
  readingRoom,
  usualCaptureBytes,
} from "../../../../adapters/platform/room.ts";
import { askModel } from "../../../../adapters/review/examine/examination/ask.ts";
import { type Calls, planWork } from "../../../../adapters/review/examine/examination/plan.ts";
import { findReview } from "../../../../adapters/review/examine/reviews.ts";
import type { Surroundings } from "../../../../adapters/review/examine/surroundings.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import type { DiffFile } from "../../../../core/platform/diffs/diff.ts";
import { sha256 } from "../../../../core/platform/digest.ts";
import { itemIdOf } from "../../../../core/platform/item.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import { withheld } from "../../../../core/review/examine/admission/conclude.ts";
import {
  type CallOrder,
  callTask,
  captureTask,
  type RunCommands,
  type RunOrder,
} from "../../../../core/review/examine/run.ts";
import { unexaminedIn } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import { handleTask, type TaskContext, type TaskHandler } from "../../platform/handler.ts";
import { catchUpPractices } from "./following.ts";
import { insist, type Lease, underLease } from "./lease.ts";
import { type Place, type RequirementText, remembering, Site } from "./site.ts";

/**
 * The paths of a change, with the files that have stood unchanged for longest first. Prompts keep
 * that order, so the review after a push finds the last one's prefix in the provider's cache. The
 * earlier order is only a hint: without it, files come as the diff lists them.
 */
async function bySeniority(
  { env, workspaceId }: Place,
  itemId: string,
  files: DiffFile[],
): Promise<string[]> {
  const key = blobKey({ workspaceId, shelf: "sources", digest: sha256(`seniority ${itemId}`) });
  const earlier = (await (await env.BLOBS.get(key))?.json<string[]>()) ?? [];
  const ranks = new Map(earlier.map((digest, rank) => [digest, rank]));

  const ranked = files
    .map((file) => ({ path: file.path, digest: sha256(JSON.stringify(file)) }))
    .sort((a, b) => (ranks.get(a.digest) ?? ranks.size) - (ranks.get(b.digest) ?? ranks.size));
  await env.BLOBS.put(key, JSON.stringify(ranked.map(({ digest }) => digest))).catch(() => null);
  return ranked.map(({ path }) => path);
}

/** Names the blob that holds the run's `Calls`, and this call's place among them. */
interface Brief {
  digest: string;
  index: number;
  /** The blob's size. A plan that an earlier release made has none. */
  bytes?: number;
}

/** A call holds its share of the sources twice: as lines, and as the text of its prompts. */
const promptBytesAtMost = 4 * reviewLimits.promptSourceCharacters;
const usualPlanBytes = 500_000;

/** The calls of one review share its parsed plan, for as long as any of them holds it. */
const parsedPlans = new Map<string, WeakRef<Calls>>();

async function loadPlan({ env, workspaceId }: TaskContext, digest: string): Promise<Calls> {
  const address = { workspaceId, shelf: "sources", digest } as const;
  const key = blobKey(address);
  for (const [known, plan] of parsedPlans) if (!plan.deref()) parsedPlans.delete(known);
  const parsed = parsedPlans.get(key)?.deref();
  if (parsed) return parsed;

  const text = await (await getBlob(env, address))?.text();
  if (!text) throw new Error("the captured sources have expired");
  const plan: Calls = parsedPlans.get(key)?.deref() ?? JSON.parse(text);
  parsedPlans.set(key, new WeakRef(plan));
  return plan;
}

async function captureBytes(
  { env, workspaceId }: TaskContext,
  { supplied }: WorkRecord,
): Promise<number> {
  const digest = supplied.diff;
  const diff = digest && (await env.BLOBS.head(blobKey({ workspaceId, shelf: "sources", digest })));
  return Math.max(usualCaptureBytes, diff ? diff.size * bytesPerStoredByte.whileRead : 0);
}

/** A capture that has waited longer than this for its room reads its settings again. */
const settingsFreshMs = 1000;

async function capture(
  context: TaskContext,
  { item, reviewId, epoch }: RunOrder,
  requirementText: RequirementText,
): Promise<void> {
  const { env, db, workspaceId } = context;
  const run = { reviewId, epoch };
  const send = commandsOf<RunCommands<Surroundings>>(env, item);
  const claimed = await send("claimRun", run);
  if (isRefusal(claimed)) return;
  const claimedAt = Date.now();

  const lease: Lease = {
    renew: () => send("renewRun", { ...run, callId: null }),
    fail: (failing) => send("failRun", { ...run, ...failing }),
  };
  const plan = async (): Promise<void> => {
    const known = Date.now() - claimedAt < settingsFreshMs ? claimed.surroundings : undefined;
    const site = new Site(context, item.projectId, requirementText, known);
    const faults = await catchUpPractices(site, claimed.record);
    const unusable = faults?.map(({ path }) => path) ?? [];
    const selected = faults ? await send("reselectRun", { ...run, unusable }) : claimed;
    if (isRefusal(selected)) return;

    const practices = selected.practices.flatMap(({ definition, ...each }) =>
      definition ? { ...each, definition } : [],
    );
    const gone = selected.practices
      .filter(({ definition }) => !definition)
      .map(({ practice }) => {
        const fault = faults?.find(({ path }) => path === practice);
        const reason = fault ? "practice_file_unusable" : "practice_unavailable";
        return withheld(practice, withholding(reason, fault?.detail));
      });

    const { results, ...kept } = await planWork(site, {
      ...claimed,
      practices,
    });
    const { diff } = kept.capture.sources;
    if (diff && kept.calls.length > 0)
      kept.order = await bySeniority(context, itemIdOf(item), diff.files);

    await giveWay();
    const stored = new TextEncoder().encode(JSON.stringify(kept satisfies Calls));
    const digest = await putBlob(env, workspaceId, "sources", stored);
    const planned = await send("planRun", {
      ...run,
      results: [...gone, ...results],
      calls: kept.calls.map((questions, index) => ({
        id: `${epoch}.${index + 1}`,
        practices: questions.map(({ practice }) => practice),
        brief: { digest, index, bytes: stored.length } satisfies Brief,
      })),
      unexamined: [
        ...unusable.map((path) => ({ path, reason: "practice_file_unusable" })),
        ...unexaminedIn(kept.capture),
      ],
      captureDigest: digest,
    });
    // The work may have been erased while it was being captured.
    if (isRefusal(planned) && !(await findReview(db, workspaceId, reviewId))) {
      await env.BLOBS.delete(blobKey({ workspaceId, shelf: "sources", digest }));
    }
  };
  await underLease(lease, async (signal) => {
    const parts = { [`${reviewId}/${epoch}`]: await captureBytes(context, claimed.record) };
    await readingRoom.within(workspaceId, parts, async () => {
      if (!signal.aborted) await growing(workspaceId, plan);
    });
  });
}

async function call(context: TaskContext, order: CallOrder): Promise<void> {
  const { env, workspaceId } = context;
  const { item, reviewId, epoch, origin } = order;
  const named = { reviewId, epoch, callId: order.call.id };
  const send = commandsOf<RunCommands>(env, item);
  let waitingFor: string | undefined = "capacity";
  const lease: Lease = {
    renew: () => send("renewRun", { ...named, waitingFor }),
    fail: (failing) => send("failRun", { ...named, ...failing }),
  };

  const { digest, index, bytes = usualPlanBytes } = order.call.brief as Brief;
  const ask = async (signal: AbortSignal): Promise<void> => {
    waitingFor = undefined;
    const site = new Site(context, item.projectId);
    const loading = loadPlan(context, digest);
    const [renewed] = await Promise.all([
      lease.renew(),
      // A failure shows when the call needs one of these.
      Promise.allSettled([loading, site.prepareCalls()]),
    ]);
    if (isRefusal(renewed)) return;

    const model = site.lend({
      callId: `${reviewId}/${named.callId}`,
      subjectId: reviewId,
      signal,
      band: origin === "backfill" || origin === "schedule" ? "background" : "batch",
      onWaiting: (reason) => {
        waitingFor = reason ?? undefined;
      },
    });
    const remembered = remembering(site, model, order, () => send("eventUnderReview", null));
    try {
      const asked = { ...model, remembering: () => remembered };
      const results = await askModel(site, asked, await loading, index);
      await insist(() => send("stageRun", { ...named, results }));
    } finally {
      await remembered.kept();
    }
  };
  const parts = {
    [digest]: bytes * bytesPerStoredByte.parsed,
    [`${reviewId}/${named.callId}`]: Math.max(bytes, Math.min(2 * bytes, promptBytesAtMost)),
  };
  await underLease(lease, (signal) => callRoom.within(workspaceId, parts, () => ask(signal)));
}

function giveUp(
  { env }: TaskContext,
  order: RunOrder & Partial<CallOrder>,
  detail: string,
): Promise<unknown> {
  const { item, reviewId, epoch } = order;
  return commandsOf<RunCommands>(env, item)("failRun", {
    reviewId,
    epoch,
    callId: order.call?.id,
    cause: "permanent",
    reason: "input_set_aside",
    detail,
  });
}

export const measureTasks = (requirementText: RequirementText): TaskHandler[] => [
  handleTask(captureTask, (context, order) => capture(context, order, requirementText), { giveUp }),
  handleTask(callTask, call, { giveUp }),
];
