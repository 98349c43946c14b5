import { blobKey, getBlob, putBlob } from "../../../adapters/blobs/blobs.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { loadVersions } from "../../../adapters/records/practices/practices.ts";
import { findReview } from "../../../adapters/records/reviews/reviews.ts";
import { withheld } from "../../../core/admission/conclude.ts";
import { isRefusal } from "../../../core/api/refusal.ts";
import { itemIdOf } from "../../../core/items/item.ts";
import {
  type CallOrder,
  callTask,
  captureTask,
  type RunCommands,
  type RunOrder,
} from "../../../core/reviews/run.ts";
import { unexaminedIn } from "../../../core/sources/capture.ts";
import { withholding } from "../../../core/sources/readiness.ts";
import { handleTask, type TaskContext, type TaskHandler } from "../handler.ts";
import { askModel } from "./ask.ts";
import { insist, type Lease, underLease } from "./lease.ts";
import { reviewModel } from "./model.ts";
import { type Calls, planWork } from "./plan.ts";
import { bySeniority } from "./seniority.ts";
import { Site } from "./site.ts";

/** Names the blob that holds the run's `Calls`, and this call's place among them. */
interface Brief {
  digest: string;
  index: number;
}

async function capture(context: TaskContext, { item, reviewId, epoch }: RunOrder): Promise<void> {
  const { env, db, workspaceId } = context;
  const run = { reviewId, epoch };
  const send = commandsOf<RunCommands>(env, item);
  const claimed = await send("claimRun", run);
  if (isRefusal(claimed)) return;

  const lease: Lease = {
    renew: () => send("renewRun", { ...run, callId: null }),
    fail: (failing) => send("failRun", { ...run, ...failing }),
  };
  await underLease(lease, async () => {
    const versions = await loadVersions(
      db,
      workspaceId,
      claimed.practices.map(({ versionId }) => versionId),
    );
    const practices = claimed.practices.flatMap((each) => {
      const definition = versions.get(each.versionId)?.definition;
      return definition ? { ...each, definition } : [];
    });
    const gone = claimed.practices
      .filter(({ versionId }) => !versions.has(versionId))
      .map(({ practice }) => withheld(practice, withholding("practice_unavailable")));

    const { results, ...kept } = await planWork(new Site(context, item.projectId), {
      ...claimed,
      practices,
    });
    const { diff } = kept.capture.sources;
    if (diff && kept.calls.length > 0)
      kept.order = await bySeniority(context, itemIdOf(item), diff.files);

    const digest = await putBlob(env, workspaceId, "sources", JSON.stringify(kept satisfies Calls));
    const planned = await send("planRun", {
      ...run,
      results: [...gone, ...results],
      calls: kept.calls.map((questions, index) => ({
        id: `${epoch}.${index + 1}`,
        practices: questions.map(({ practice }) => practice),
        brief: { digest, index } satisfies Brief,
      })),
      unexamined: unexaminedIn(kept.capture),
      captureDigest: digest,
    });
    // The work may have been erased while it was being captured.
    if (isRefusal(planned) && !(await findReview(db, workspaceId, reviewId))) {
      await env.BLOBS.delete(blobKey({ workspaceId, shelf: "sources", digest }));
    }
  });
}

async function call(context: TaskContext, order: CallOrder): Promise<void> {
  const { env, workspaceId } = context;
  const { item, reviewId, epoch, origin } = order;
  const named = { reviewId, epoch, callId: order.call.id };
  const send = commandsOf<RunCommands>(env, item);
  let waitingFor: string | undefined;
  const lease: Lease = {
    renew: () => send("renewRun", { ...named, waitingFor }),
    fail: (failing) => send("failRun", { ...named, ...failing }),
  };

  await underLease(lease, async (signal) => {
    const { digest, index } = order.call.brief as Brief;
    const [wanted, blob] = await Promise.all([
      lease.renew(),
      getBlob(env, { workspaceId, shelf: "sources", digest }),
    ]);
    if (isRefusal(wanted)) return;
    if (!blob) throw new Error("the captured sources have expired");

    const site = new Site(context, item.projectId);
    const model = reviewModel(site, {
      ...{ callId: `${reviewId}/${named.callId}`, subjectId: reviewId, signal },
      band: origin === "backfill" || origin === "schedule" ? "background" : "batch",
      onWaiting: (reason) => {
        waitingFor = reason ?? undefined;
      },
    });
    const results = await askModel(site, { ...model, reviewId }, await blob.json<Calls>(), index);
    await insist(() => send("stageRun", { ...named, results }));
  });
}

export const measureTasks: TaskHandler[] = [
  handleTask(captureTask, capture),
  handleTask(callTask, call),
];
