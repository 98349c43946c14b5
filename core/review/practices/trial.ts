import * as z from "zod";
import type { WorkKind } from "../../forges/record.ts";
import { notFound, type Refusal, refuse } from "../../platform/api/refusal.ts";
import type { Selected } from "../examine/admission/triage.ts";
import { admitted, coverage } from "../examine/observation.ts";
import { type PracticeResult, practiceEntry } from "../examine/review.ts";
import type { Definition } from "./definition.ts";

/** What a review would have said, in a review's own terms. */
export const trialOutcome = z.object({
  practices: z.array(
    practiceEntry.pick({ practice: true, status: true, reason: true, detail: true }),
  ),
  observations: z.array(
    admitted
      .omit({ developer: true, readFingerprints: true, settled: true })
      .extend({ practice: z.string() }),
  ),
  unexamined: coverage.shape.unread,
  refusals: z
    .array(z.object({ practice: z.string(), reason: z.string() }))
    .describe("Every candidate that admission refused, also those that were then mended."),
  usage: z.looseObject({ calls: z.int(), inputTokens: z.int(), outputTokens: z.int() }),
});
export type TrialOutcome = z.infer<typeof trialOutcome>;

type Measured = Pick<TrialOutcome, "unexamined" | "refusals"> & {
  results: PracticeResult[];
  usage: Pick<TrialOutcome["usage"], "calls" | "inputTokens" | "outputTokens">;
};

export function viewTrial({ results, ...rest }: Measured): TrialOutcome {
  const practices = results.map(({ practice, ...result }): TrialOutcome["practices"][number] =>
    result.status === "withheld"
      ? { practice, status: "withheld", reason: result.reason, detail: result.detail }
      : { practice, status: "done", reason: null, detail: null },
  );
  const observations = results.flatMap((result) => {
    if (result.status !== "staged") return [];
    const {
      developer: _developer,
      readFingerprints: _fingerprints,
      settled: _settled,
      ...shown
    } = result.admitted;
    return { practice: result.practice, ...shown };
  });
  return { practices, observations, ...rest };
}

/** Each is a draft, or with no definition, the practice as it stands. */
export function practicesToTry(
  drafts: { practice: string; definition?: Definition }[],
  current: (practice: string) => { definition: Definition } | undefined,
  kind: WorkKind,
): Selected[] | Refusal {
  const selected = new Map<string, Selected>();
  for (const { practice, definition: draft } of drafts) {
    const definition = draft ?? current(practice)?.definition;
    if (!definition) return notFound("practice", practice);
    if (!definition.kinds.includes(kind)) {
      const detail = `${practice} is for ${definition.kinds.join(", ")}, and this is a ${kind}.`;
      return refuse("unprocessable", "practice_not_for_kind", detail);
    }
    selected.set(practice, { practice, definition });
  }
  return [...selected.values()];
}
