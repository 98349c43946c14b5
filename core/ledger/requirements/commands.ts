import type * as z from "zod";
import type { Actor } from "../../platform/access.ts";
import type { Refusal } from "../../platform/api/refusal.ts";
import type {
  AttemptProgress,
  checkpointReport,
  failureReport,
  finishReport,
  handBackReport,
  Lease,
  offerReport,
} from "../attempts/reports.ts";
import type { Remarks } from "../packets/remarks.ts";
import type { Profile } from "../runners.ts";
import type { Draft, Revision } from "./ask.ts";
import type { Budget } from "./envelope.ts";
import type { ContextEntry, RequirementOrigin } from "./requirement.ts";
import type { RequirementView } from "./views.ts";

type By<Input> = Input & { by: Actor };
type Viewed = RequirementView | Refusal;

export interface RequirementCommands {
  /** Returns the requirement unchanged if it exists. */
  create(input: By<Draft & Pick<RequirementOrigin, "key" | "issue">>): Viewed;
  revise(input: By<{ changes: Revision; ifRevision?: string | undefined }>): Viewed;
  approve(input: By<{ digest?: string | undefined }>): Viewed;
  raiseBudget(input: By<{ caps: Partial<Budget>; reason: string }>): Viewed;
  attachContext(input: By<{ context: ContextEntry }>): Viewed;
  removeContext(input: By<{ digest: string }>): Viewed;
  retry(input: By<{ reason: string }>): Viewed;
  withdraw(input: By<{ reason: string }>): Viewed;
  eraseReasons(input: { memberId: string }): null | Refusal;
  eraseOwner(input: null): null | Refusal;
}

export interface ClaimOrder {
  lane: number;
  leaseSeconds: number;
  profile: Profile;
  /** The name under which the runner declared its profile. */
  profileName: string | null;
  /** Left out, a claim that continues a pull request is refused as `remarks_wanted`. */
  remarks?: Remarks | undefined;
  by: Actor;
}

/** Who is reporting, and under which epoch. */
export interface Holder {
  attemptId: string;
  epoch: number;
  by: Actor;
}

type Reported<Shape> = Holder & { report: Omit<z.infer<Shape>, "epoch"> };
type Answer = AttemptProgress | Refusal;

export interface ReportCommands {
  heartbeat(input: Holder): Answer;
  checkpoint(input: Reported<typeof checkpointReport>): Answer;
  offerCheck(input: Reported<typeof offerReport>): Answer;
  finish(input: Reported<typeof finishReport>): Answer;
  handBack(input: Reported<typeof handBackReport>): Answer;
  fail(input: Reported<typeof failureReport>): Answer;
}

export interface ClaimCommands {
  claim(input: ClaimOrder): Lease | Refusal;
  /** Starts the oldest queued attempt, if there is now room for it. */
  startQueued(input: null): null;
}

/** The data of `base_fell`, which a requirement tells those that may be stacked on it. */
export interface BaseFell {
  requirementId: string;
  reference: string;
  at: number;
}
