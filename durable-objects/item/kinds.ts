import { commitKind } from "./forges/commits.ts";
import { requirementKind, runnersKind } from "./ledger/kind.ts";
import { actionsKind } from "./outbox/actions.ts";
import { noticesKind } from "./outbox/notices.ts";
import type { AnyItemKind } from "./platform/kind.ts";
import { conversationsKind } from "./review/feedback/conversations.ts";
import { feedbackPart } from "./review/feedback/part.ts";
import { repliesPart } from "./review/feedback/replies.ts";
import { backfillsKind } from "./review/intake/backfills.ts";
import { commentRequestsPart } from "./review/intake/comment-requests.ts";
import { workKind } from "./review/intake/kind.ts";
import { scansKind } from "./review/scans/kind.ts";
import { findingsPart } from "./witness/findings.ts";
import { keepGate } from "./witness/gate.ts";
import { pullRequestWitness } from "./witness/pull-request.ts";
import { requirementWitness } from "./witness/requirement.ts";
import { keepReviewCheck, reviewCheckPart } from "./witness/review-check.ts";

/** Where areas meet. A part's name is the key under which its state is stored. */
export const itemKinds: AnyItemKind[] = [
  actionsKind,
  backfillsKind,
  commitKind(keepGate, keepReviewCheck),
  conversationsKind,
  noticesKind,
  requirementKind(requirementWitness),
  runnersKind,
  scansKind,
  workKind({
    comments: commentRequestsPart,
    feedback: feedbackPart,
    findings: findingsPart,
    replies: repliesPart,
    witness: pullRequestWitness,
    // Last, since it follows what the others did in the step.
    reviewCheck: reviewCheckPart,
  }),
];
