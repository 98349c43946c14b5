import { inertCode, inertText } from "../../outbox/inert.ts";
import type { Exemption } from "../../platform/diffs/diff.ts";
import { reviewLimits } from "../../platform/limits.ts";
import { counted } from "../../platform/wording.ts";
import {
  exemptionsIn,
  explain,
  explainExemption,
  placeOfExemption,
} from "../examine/admission/reasons.ts";
import type { Coverage } from "../examine/observation.ts";
import type { ListedPractice } from "../examine/review.ts";
import type { Observed } from "./problems.ts";

const filesNamed = 20;
const practicesNamedPerReason = 40;
const modelPracticesNamed = 3;

/** What the reviews of one item have left without an answer. */
export interface Unexamined {
  /** By practice, the reason in the newest review that selected it. */
  practices: Record<string, string>;
  files: Coverage["unread"];
  /** Unread files beyond those that are named. */
  moreFiles: number;
  /** What the change claims for itself, whether or not it was granted. */
  exemptions?: Exemption[];
}

export const allExamined: Unexamined = { practices: {}, files: [], moreFiles: 0 };

const ownSentences: Record<string, string> = {
  could_not_determine: "The review could not tell.",
  partly_read: "Part of the work went unread.",
};

function gapIn({ outcome, coverage }: Observed): string | null {
  if (outcome === "could_not_determine") return outcome;
  return coverage.unread.length > 0 ? "partly_read" : null;
}

/** A review speaks only for the practices that it selected, and for files if it read the diff. */
export function afterReview(
  before: Unexamined,
  review: { practices: ListedPractice[]; unexamined: Coverage["unread"] },
  observations: Observed[],
): Unexamined {
  const practices = { ...before.practices };
  for (const { practice, reason } of review.practices) {
    const observation = observations.find((one) => one.practice === practice);
    const gap = observation ? gapIn(observation) : reason;
    if (gap) practices[practice] = gap;
    else delete practices[practice];
  }

  const unread = [...observations.flatMap(({ coverage }) => coverage.unread), ...review.unexamined];
  const readDiff = observations.some(({ readFingerprints }) => "diff" in readFingerprints);
  if (unread.length === 0 && !readDiff) return { ...before, practices };

  const files = [...new Map(unread.map((file) => [file.path, file])).values()];
  const moreFiles = Math.max(0, files.length - filesNamed);
  const exemptions = exemptionsIn(observations).slice(0, reviewLimits.exemptionsNamed);
  return { practices, files: files.slice(0, filesNamed), moreFiles, exemptions };
}

function byReason(named: { name: string; reason: string }[]): string[] {
  return Array.from(
    Map.groupBy(named, ({ reason }) => reason),
    ([reason, group]) => {
      // A team with no model would read the same long list on every pull request.
      if (reason === "no_model" && group.length > modelPracticesNamed) {
        return `- ${group.length} practices need a model, and none is set.`;
      }
      const names = group.slice(0, practicesNamedPerReason).map(({ name }) => name);
      if (names.length < group.length) names.push(`${group.length - names.length} more`);
      return `- ${names.join(" · ")}: ${ownSentences[reason] ?? explain(reason).sentence}`;
    },
  );
}

/** A Markdown list, a line for each reason. `titleOf` gives null for a practice that is off now. */
export function listUnexamined(
  { practices, files, moreFiles }: Unexamined,
  titleOf: (practice: string) => string | null,
): string[] {
  const unanswered = Object.keys(practices)
    .sort()
    .flatMap((practice) => {
      const title = titleOf(practice);
      return title === null ? [] : { name: inertText(title), reason: practices[practice] ?? "" };
    });
  return [
    ...byReason(unanswered),
    ...byReason(files.map(({ path, reason }) => ({ name: inertCode(path), reason }))),
    ...(moreFiles > 0 ? [`- And ${counted(moreFiles, "more file")}.`] : []),
  ];
}

export function listExemptions({ exemptions = [] }: Unexamined): string[] {
  return Array.from(Map.groupBy(exemptions, explainExemption), ([sentence, alike]) => {
    return `- ${alike.map((one) => inertCode(placeOfExemption(one))).join(" · ")}: ${sentence}`;
  });
}
