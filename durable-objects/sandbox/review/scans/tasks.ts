import { usageOf } from "../../../../adapters/models/records/usage.ts";
import { commandsOf } from "../../../../adapters/platform/objects.ts";
import { giveWay } from "../../../../adapters/platform/room.ts";
import { missingModel } from "../../../../adapters/review/examine/examination/plan.ts";
import {
  allEnded,
  unlessPassing,
} from "../../../../adapters/review/examine/examination/setback.ts";
import { loadVersions } from "../../../../adapters/review/practices/practices.ts";
import { hasLostCalls, queuedFiles } from "../../../../adapters/review/scans/scans.ts";
import { type Answer, isForgeFailure } from "../../../../core/forges/failure.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import { type ItemAddress, itemIdOf } from "../../../../core/platform/item.ts";
import { scanLimits } from "../../../../core/platform/limits.ts";
import { callsPerSandbox } from "../../../../core/platform/task.ts";
import { isWithholding } from "../../../../core/review/examine/admission/admit.ts";
import {
  type CheckoutName,
  checkoutAt,
  type Withholding,
} from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { PracticeVersion } from "../../../../core/review/practices/definition.ts";
import {
  type EndedFile,
  type OpenScan,
  type ScanCommands,
  type ScanRun,
  scanTask,
} from "../../../../core/review/scans/commands.ts";
import { inventoryOf, readsGenerated } from "../../../../core/review/scans/inventory.ts";
import { endedFile, type ScanFile } from "../../../../core/review/scans/scan.ts";
import { handleTask, type TaskContext, type TaskHandler } from "../../platform/handler.ts";
import { insist, type Lease, underLease } from "../examine/lease.ts";
import { Site } from "../examine/site.ts";
import { BudgetedModel } from "./budget.ts";
import { earlierObservations } from "./earlier.ts";
import { type Survey, scanFile } from "./file.ts";

type Listed = NonNullable<OpenScan["listed"]>;

async function resolve(site: Site, { order, ignored }: OpenScan): Answer<Listed> {
  if (order.checkout) {
    const checkout = { id: order.checkout, commit: null, ignored };
    return { version: order.ref ?? order.checkout.slice(0, 40), checkout };
  }

  const forge = await site.forge();
  if (isForgeFailure(forge)) return forge;
  const repository = order.ref ? { defaultBranch: order.ref } : await forge.repository();
  if (isForgeFailure(repository)) return repository;
  const commit = await forge.commit(repository.defaultBranch);
  if (isForgeFailure(commit)) return commit;
  return { version: commit.sha, checkout: checkoutAt(site.projectId ?? "", commit.sha, ignored) };
}

/** Fixes the commit that a scan reads, and lists its files. */
async function takeInventory(
  site: Site,
  scan: OpenScan,
): Promise<(Listed & { files: ScanFile[] }) | Withholding> {
  const listed = unlessPassing(await resolve(site, scan));
  if (isForgeFailure(listed)) return withholding("source_unavailable", listed.detail);
  const checkout = await site.checkout(listed.checkout);
  if (isWithholding(checkout)) return checkout;

  const practices = await pinnedPractices(site, scan);
  const wanted = { paths: scan.order.paths, readPaths: scan.readPaths };
  const files = inventoryOf(checkout.manifest, wanted, practices);
  const scripts = practices.filter(readsGenerated).length;
  const pairs = files
    .filter(({ state }) => state === "queued")
    .reduce((sum, { reason }) => sum + (reason ? scripts : scan.entries.length), 0);
  return pairs > scanLimits.pairs ? withholding("scan_too_large") : { ...listed, files };
}

const filesPerRun = 250;

interface Slice {
  site: Site;
  item: ItemAddress;
  scan: OpenScan;
  checkout: CheckoutName;
  model: BudgetedModel;
  /** Takes each file as it ends. */
  ended: EndedFile[];
  signal: AbortSignal;
}

async function pinnedPractices(
  { db, workspaceId }: Site,
  { entries }: OpenScan,
): Promise<PracticeVersion[]> {
  const versions = await loadVersions(
    db,
    workspaceId,
    entries.map(({ versionId }) => versionId),
  );
  return entries.flatMap(({ versionId, reviewDigest }) => {
    const version = versions.get(versionId);
    return version ? { ...version, reviewDigest } : [];
  });
}

/** Returns only what ends the whole scan. */
async function scanSlice(slice: Slice): Promise<Withholding | null> {
  const { site, item, scan, checkout, model, ended, signal } = slice;
  const [queued, practices, noModel, stored] = await Promise.all([
    queuedFiles(site.db, scan.id, filesPerRun),
    pinnedPractices(site, scan),
    missingModel(site),
    site.checkout(checkout),
    model.recount(),
  ]);
  if (isWithholding(stored)) return stored;
  if (practices.length < scan.entries.length) return withholding("practice_unavailable");

  const files = stored.inPackOrder(queued);
  const earlier = await earlierObservations(site.db, itemIdOf(item), scan.previousId, files);
  const survey: Survey = {
    site,
    model,
    noModel,
    practices,
    checkout,
    force: scan.order.force ?? false,
  };
  const ofGenerated: Survey = {
    ...survey,
    practices: practices.filter(readsGenerated),
    noModel: withholding("no_model", "No model reads a generated file."),
  };
  const work = async (): Promise<void> => {
    for (let file = files.shift(); file && !signal.aborted; file = files.shift()) {
      const text = await stored.readPassage(file.path);
      if (!text) throw new Error("a listed file is not in the checkout");
      const { entries, staged } = await scanFile(
        file.reason === "generated" ? ofGenerated : survey,
        text,
        earlier.get(file.path) ?? [],
      );
      ended.push({ ...endedFile(file, entries), staged });
      await giveWay();
    }
  };
  // After a setback no worker takes another file.
  await allEnded(
    Array.from({ length: callsPerSandbox }, () => work().finally(() => files.splice(0))),
  );
  return null;
}

async function runScan(
  context: TaskContext,
  { item, ...run }: ScanRun & { item: ItemAddress },
): Promise<void> {
  const send = commandsOf<ScanCommands>(context.env, item);
  const claimed = await send("claimScan", run);
  if (isRefusal(claimed)) return;

  const site = new Site(context, item.projectId);
  const ended: EndedFile[] = [];
  const staged = new Set<EndedFile>();
  const stage = async (
    more: { halt?: Withholding | null; last?: boolean } = {},
  ): Promise<unknown> => {
    const files = ended.filter((file) => !staged.has(file));
    const reply = await send("stageScan", { ...run, ...more, files });
    for (const file of files) staged.add(file);
    return reply;
  };
  const lease: Lease = {
    renew: stage,
    async fail({ cause, ...failing }) {
      await stage();
      return send("failScan", {
        ...run,
        ...failing,
        cause: cause === "replaced" ? "fault" : cause,
      });
    },
  };
  const end = async (stop: Withholding): Promise<void> => {
    await send("failScan", { ...run, ...stop, cause: "permanent" });
  };

  await underLease(lease, async (signal) => {
    const inventory = claimed.listed ? null : await takeInventory(site, claimed);
    if (inventory && isWithholding(inventory)) return end(inventory);
    const scan = inventory ? await send("listScan", { ...run, ...inventory }) : claimed;
    if (isRefusal(scan) || !scan.listed) return;

    const payer = { callId: scan.id, subjectId: scan.id, band: "background" as const, signal };
    const recount = () => usageOf(site.db, site.workspaceId, scan.id);
    const lost = await hasLostCalls(site.db, site.workspaceId, scan.id);
    const halt = scan.halt ?? (lost ? withholding("usage_unverifiable") : null);
    const model = new BudgetedModel(site.lend(payer), scan.order.budgetTokens, recount, halt);
    const stop = await scanSlice({
      site,
      item,
      scan,
      checkout: scan.listed.checkout,
      model,
      ended,
      signal,
    });
    if (stop) return end(stop);
    await insist(() => stage({ halt: model.halt, last: true }));
  });
}

export const scansTasks: TaskHandler[] = [
  handleTask(scanTask, runScan, {
    inputOf: ({ scanId }) => scanId,
    async giveUp({ env }, { item, ...run }, detail) {
      const send = commandsOf<ScanCommands>(env, item);
      await send("claimScan", run);
      await send("failScan", { ...run, cause: "permanent", reason: "input_set_aside", detail });
    },
  }),
];
