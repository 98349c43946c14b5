import type { Actor, MemberCaller } from "../platform/access.ts";
import type { Refusal } from "../platform/api/refusal.ts";
import type { Look, LookOrder } from "./look.ts";
import type {
  ReleaseOrder,
  ReleaseReport,
  ReleaseSight,
  ReleaseView,
  TakenRelease,
} from "./release.ts";
import type { Confirmation, HeadAnswer, VerdictOrder, VerdictView } from "./verdict.ts";

export interface VerdictCommand {
  order: VerdictOrder;
  judge: MemberCaller;
  confirmation: Confirmation | null;
  /** Null if there is no pull request to ask about. */
  forge: HeadAnswer | null;
  /** Be turned away while news of the evidence is being read, so as to ask again after it. */
  patient: boolean;
}

export interface ManualReview {
  note: string;
  result: "passed" | "failed" | "noted";
  doorDigest?: string | undefined;
}

interface OnRelease {
  releaseId: string;
  by: Actor;
}

/** The witness's commands on a requirement's item. */
export interface WitnessCommands {
  reportLook(input: LookOrder & { look: Look }): null;
  /** Reads the forge and the uploads again, for the door or for the release. */
  lookAgain(input: null): null;
  allowPullRequest(input: { number: number; by: Actor }): null | Refusal;
  recordManualReview(
    input: ManualReview & { by: Actor },
  ): { evidenceDigest: string; doorDigest: string } | Refusal;
  giveVerdict(input: VerdictCommand): VerdictView | Refusal;

  reportReleaseSight(input: ReleaseOrder & { sight: ReleaseSight }): null;
  takeRelease(input: OnRelease): TakenRelease | Refusal;
  reportRelease(input: OnRelease & ReleaseReport): ReleaseView | Refusal;
  requeueRelease(input: OnRelease): ReleaseView | Refusal;
  abandonRelease(input: OnRelease): ReleaseView | Refusal;
  waiveRelease(input: OnRelease & { reason: string }): ReleaseView | Refusal;
}
