import type { Allowance, CallSize } from "./allowance.ts";
import type { Band, PoolStatus } from "./statistics.ts";
import type { StopReason, StopView } from "./stop.ts";

/** A request for one permit. It describes the call, and holds nothing of its prompt. */
export interface Ticket extends CallSize {
  id: string;
  workspaceId: string;
  /** The provider's name for the model. Baselines, allowances and stops are kept by it. */
  model: string;
  band: Band;
  /** When the call first asked, so that asking again does not lose its place. */
  since: number;
  /** The most calls that this workspace may have in flight here. */
  maximum: number | null;
}

export type Decision =
  { status: "granted" } | { status: "waiting" } | ({ status: "stopped" } & StopView);

export interface FirstToken {
  /** Since the request was sent. */
  afterMs: number;
  allowances: Allowance[];
}

export interface ProviderRefusal {
  status: "refused";
  /** The provider is struggling (503, 529), rather than holding this key to a limit (429). */
  overloaded: boolean;
  retryAfterMs: number | null;
  allowances: Allowance[];
  detail: string;
}

export type Ending =
  | { status: "served" }
  /** The call says nothing about the provider: it was not sent, was cancelled or was at fault. */
  | { status: "unused" }
  | ProviderRefusal
  | { status: StopReason; detail: string };

/** A holder renews at least this often. After three times as long, its permit is given away. */
export const renewPermitEveryMs = 5000;
export const permitLeaseMs = 3 * renewPermitEveryMs + 1000;

/** The call pool object, as its callers know it. Every method is safe to repeat. */
export interface CallPoolObject {
  /** Answers `waiting` after a while, so that a caller that has died drops out of the line. */
  acquire(ticket: Ticket): Promise<Decision>;
  renew(ticket: Ticket): Promise<void>;
  reportFirstToken(id: string, firstToken: FirstToken): Promise<void>;
  /** Ends a permit, or withdraws a ticket that is still waiting. */
  release(id: string, ending: Ending): Promise<void>;
  /** Lets one call through to a stopped model now, to see whether it has been mended. */
  retryNow(model: string): Promise<void>;
  /** What a provider said is included only for the workspace that it was said to. */
  status(workspaceId?: string): Promise<PoolStatus>;
}
