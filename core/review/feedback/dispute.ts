import { commandIn } from "../../forges/talk.ts";
import { feedbackLimits } from "../../platform/limits.ts";
import { mask } from "../../platform/masking/masking.ts";
import { shorten } from "../../platform/wording.ts";

/** What a comment calls a piece. Not `#3`, which a forge would link to another piece of work. */
export function labelOf(number: number): string {
  return `A${number}`;
}

export interface DisputeCommand {
  /** The piece that it names, if it names one. */
  number: number | null;
  reason: string;
}

const wrong = /^wrong(?![\w-])[:,]?/i;

/** Reads `/assay wrong [A3] REASON` at the start of a line that is neither quoted nor code. */
export function readDispute(body: string): DisputeCommand | null {
  const rest = commandIn(body, wrong)?.replace(wrong, "").trim();
  if (rest === undefined) return null;

  const label = /^A(\d{1,6})(?![\w-])[:,.]?/i.exec(rest);
  const reason = rest.slice(label?.[0].length ?? 0).trim();
  return {
    number: label ? Number(label[1]) : null,
    reason: shorten(mask(reason), feedbackLimits.reasonCharacters),
  };
}
