import { forgeFor } from "../../../../adapters/forges/connections.ts";
import { assignedModel } from "../../../../adapters/models/records/models.ts";
import type { Env } from "../../../../adapters/platform/bindings.ts";
import type { Database } from "../../../../adapters/platform/database.ts";
import { openCheckout } from "../../../../adapters/review/examine/checkouts/open.ts";
import type { StoredCheckout } from "../../../../adapters/review/examine/checkouts/stored.ts";
import {
  type ForgeFailure,
  forgeFailure,
  isForgeFailure,
} from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import type { ModelFacts, Tier } from "../../../../core/models/model.ts";
import type { CheckoutName, Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import { unlessPassing } from "./setback.ts";

export interface Place {
  env: Env;
  db: Database;
  workspaceId: string;
}

/** Where one task works. It looks up the forge, the checkout and the model once, and only if they are needed. */
export class Site implements Place {
  readonly env: Env;
  readonly db: Database;
  readonly workspaceId: string;
  readonly projectId: string | null;
  #forge: Promise<Forge | ForgeFailure> | undefined;
  #checkout: Promise<StoredCheckout | ForgeFailure> | undefined;
  readonly #models = new Map<Tier, Promise<ModelFacts | null>>();

  constructor({ env, db, workspaceId }: Place, projectId: string | null) {
    this.env = env;
    this.db = db;
    this.workspaceId = workspaceId;
    this.projectId = projectId;
  }

  async forge(): Promise<Forge | ForgeFailure> {
    if (!this.projectId) return forgeFailure("unsupported", "The work belongs to no project.");
    this.#forge ??= forgeFor(this.env, this.db, this.projectId);
    return this.#forge;
  }

  model(tier: Tier = "standard"): Promise<ModelFacts | null> {
    const model =
      this.#models.get(tier) ?? assignedModel(this.db, this.workspaceId, "review", tier);
    this.#models.set(tier, model);
    return model;
  }

  async checkout(name: CheckoutName): Promise<StoredCheckout | Withholding> {
    this.#checkout ??= openCheckout(this.env, this.workspaceId, name, () => this.forge());
    const opened = unlessPassing(await this.#checkout);
    if (!isForgeFailure(opened)) return opened;

    const reason = opened.failed === "too_large" ? "checkout_too_large" : "source_unavailable";
    return withholding(reason, opened.detail);
  }
}
