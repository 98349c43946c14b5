import { forgeOf } from "../../../../adapters/forges/connections.ts";
import { callModel } from "../../../../adapters/models/call.ts";
import { assignedIn } from "../../../../adapters/models/records/models.ts";
import { usageOf } from "../../../../adapters/models/records/usage.ts";
import type { Env } from "../../../../adapters/platform/bindings.ts";
import { blobKey, getBlob } from "../../../../adapters/platform/blobs.ts";
import { type Database, read, readAll } from "../../../../adapters/platform/database.ts";
import { openCheckout } from "../../../../adapters/review/examine/checkouts/open.ts";
import type { StoredCheckout } from "../../../../adapters/review/examine/checkouts/stored.ts";
import { type Examined, examine } from "../../../../adapters/review/examine/examination/examine.ts";
import type { Host, Model } from "../../../../adapters/review/examine/examination/host.ts";
import {
  type Payer,
  reviewModel,
} from "../../../../adapters/review/examine/examination/prefixes.ts";
import {
  type Stop,
  unlessPassing,
} from "../../../../adapters/review/examine/examination/setback.ts";
import { runScript } from "../../../../adapters/review/examine/scripts/run.ts";
import {
  type Surroundings,
  surroundingsReading,
} from "../../../../adapters/review/examine/surroundings.ts";
import { correctionsReading } from "../../../../adapters/review/feedback/recall.ts";
import {
  type ForgeFailure,
  forgeFailure,
  isForgeFailure,
} from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import type { ProjectPlace, WorkRecord } from "../../../../core/forges/record.ts";
import { type Answer, isAnswer } from "../../../../core/models/call.ts";
import type { ModelFacts, Tier } from "../../../../core/models/model.ts";
import type { UsageTotals } from "../../../../core/models/usage.ts";
import { digestOf } from "../../../../core/platform/digest.ts";
import { isWithholding } from "../../../../core/review/examine/admission/admit.ts";
import type { Selected } from "../../../../core/review/examine/admission/triage.ts";
import type { Correction } from "../../../../core/review/examine/rules/mistakes.ts";
import type { CheckoutName, Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { ReviewScope } from "../../../../core/review/practices/scope.ts";

export interface Place {
  env: Env;
  db: Database;
  workspaceId: string;
}

/** The ledger's approved words for a piece of work. The layer's root passes it in. */
export type RequirementText = (
  db: Database,
  place: ProjectPlace,
  record: WorkRecord,
) => Promise<string | null>;

/** The server as the host of one task. It looks each thing up once, and only if it is asked for. */
export class Site implements Place, Host {
  readonly env: Env;
  readonly db: Database;
  readonly workspaceId: string;
  readonly projectId: string | null;
  readonly runScript = runScript;
  readonly #requirementText: RequirementText | undefined;
  #surroundings: Promise<Surroundings> | undefined;
  #corrections: Promise<Correction[]> | undefined;
  #forge: Promise<Forge | ForgeFailure> | undefined;
  #checkout: Promise<StoredCheckout | ForgeFailure> | undefined;
  /** A large repository's list of files takes megabytes, which a call must not hold while it waits. */
  #opened: WeakRef<StoredCheckout> | undefined;

  constructor(
    { env, db, workspaceId }: Place,
    projectId: string | null,
    requirementText?: RequirementText,
    surroundings?: Surroundings,
  ) {
    this.env = env;
    this.db = db;
    this.workspaceId = workspaceId;
    this.projectId = projectId;
    this.#requirementText = requirementText;
    this.#surroundings = surroundings && Promise.resolve(surroundings);
  }

  surroundings(): Promise<Surroundings> {
    const { db, workspaceId, projectId } = this;
    this.#surroundings ??= read(db, surroundingsReading(db, workspaceId, projectId));
    return this.#surroundings;
  }

  /** Reads in one trip all that prompts and their calls will ask for. */
  async prepareCalls(): Promise<void> {
    const { db, workspaceId, projectId } = this;
    if (!projectId) return void (await this.surroundings());

    const [surroundings, corrections] = await readAll(
      db,
      surroundingsReading(db, workspaceId, projectId),
      correctionsReading(db, workspaceId, projectId),
    );
    this.#surroundings = Promise.resolve(surroundings);
    this.#corrections = Promise.resolve(corrections);
  }

  async scope(): Promise<ReviewScope> {
    return (await this.surroundings()).scope;
  }

  async supplied<Value>(digest: string): Promise<Value | undefined> {
    const { env, workspaceId } = this;
    return (await getBlob(env, { workspaceId, shelf: "sources", digest }))?.json<Value>();
  }

  async requirement(record: WorkRecord): Promise<string | null> {
    return this.#requirementText?.(this.db, this, record) ?? null;
  }

  async corrections(): Promise<Correction[]> {
    if (!this.projectId) return [];
    this.#corrections ??= read(
      this.db,
      correctionsReading(this.db, this.workspaceId, this.projectId),
    );
    return this.#corrections;
  }

  /** The workspace's review model, within its budgets. */
  lend(payer: Omit<Payer, "projectId">): Model {
    return reviewModel(async (call) => callModel(this, call, await this.surroundings()), {
      ...payer,
      projectId: this.projectId,
    });
  }

  async forge(): Promise<Forge | ForgeFailure> {
    if (!this.projectId) return forgeFailure("unsupported", "The work belongs to no project.");
    const connected = await this.surroundings();
    this.#forge ??= forgeOf(this, connected);
    return this.#forge;
  }

  async model(tier?: Tier): Promise<ModelFacts | null> {
    return assignedIn((await this.surroundings()).lineup, "review", tier);
  }

  async checkout(name: CheckoutName): Promise<StoredCheckout | Withholding> {
    const known = this.#opened?.deref();
    if (known) return known;

    this.#checkout ??= openCheckout(this.env, this.workspaceId, name, () => this.forge());
    const opened = unlessPassing(await this.#checkout);
    if (!isForgeFailure(opened)) {
      this.#opened = new WeakRef(opened);
      this.#checkout = undefined;
      return opened;
    }

    const reason = opened.failed === "too_large" ? "checkout_too_large" : "source_unavailable";
    return withholding(reason, opened.detail);
  }
}

/**
 * A call that takes many prompts is staged only at its end. This keeps each answer in R2, so that
 * the run after an outage or a crash pays only for the prompts that were left. `underReview` gives
 * the event that the item is reviewing, which outlasts a split of the review and not an erasure.
 */
export function remembering(
  site: Site,
  model: Model,
  { reviewId, eventId }: { reviewId: string; eventId?: string },
  underReview: () => Promise<string | null>,
): Model & { kept(): Promise<unknown> } {
  const { env, workspaceId } = site;
  const keeping: Promise<unknown>[] = [];
  const kept = (): Promise<unknown> => Promise.allSettled(keeping);

  async function keep(key: string, answer: Answer): Promise<void> {
    if (await underReview()) await env.BLOBS.put(key, JSON.stringify(answer));
  }

  return {
    ...model,
    kept,
    async call(prompt, tier) {
      const occasion = eventId ?? (await underReview());
      const digest = digestOf([occasion ?? reviewId, tier, prompt]);
      const key = blobKey({ workspaceId, shelf: "sources", digest });
      const [earlier] = await Promise.all([env.BLOBS.get(key), kept()]);
      if (earlier) return earlier.json<Answer>();

      const result = await model.call(prompt, tier);
      // Failing to keep an answer is no reason to lose it, nor to wait before reading it.
      if (!isWithholding(result) && isAnswer(result))
        keeping.push(keep(key, result).catch(() => null));
      return result;
    },
  };
}

export interface Trial {
  projectId: string | null;
  record: WorkRecord;
  practices: Selected[];
  /** What the model's usage is booked under. */
  subjectId: string;
  requirementText: RequirementText;
}

/** A whole review with no item. It records only usage. */
export async function measureWork(
  place: Place,
  trial: Trial,
): Promise<(Examined & { usage: UsageTotals }) | Stop> {
  const { projectId, subjectId } = trial;
  const site = new Site(place, projectId, trial.requirementText);
  const examined = await examine(
    site,
    site.lend({ callId: subjectId, subjectId, band: "batch" }),
    trial,
  );
  if ("cause" in examined) return examined;
  return { ...examined, usage: await usageOf(site.db, site.workspaceId, subjectId) };
}
