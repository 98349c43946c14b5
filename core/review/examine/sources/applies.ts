import { linesOf } from "../../../platform/diffs/diff.ts";
import { matchingPaths } from "../../../platform/diffs/paths.ts";
import type { AppliesWhen, Definition } from "../../practices/definition.ts";
import { isShortfall } from "../admission/reasons.ts";
import type { WorkFacts } from "../scripts/script.ts";
import { type Capture, unreadFiles } from "./capture.ts";
import { diffSeenBy, seenBy } from "./view.ts";

// Each rule gives the sentence that says why a practice does not apply, or null if it may.

export function ruledOutByRecord(when: AppliesWhen, record: WorkFacts): string | null {
  const labels = new Set(record.labels.map((label) => label.toLowerCase()));
  const carried = (label: string): boolean => labels.has(label.toLowerCase());

  if (when.states.length > 0 && !when.states.includes(record.state)) {
    return `The work is not ${when.states.join(" or ")}.`;
  }
  if (when.labels.length > 0 && !when.labels.some(carried)) {
    return "The work has none of the practice's labels.";
  }
  if (when.exceptLabels.some(carried)) return "The work has a label that the practice excepts.";

  const branches = when.baseRefs.map((glob) => `/${glob}`);
  if (branches.length > 0 && !matchingPaths(branches)(record.baseRef ?? "")) {
    return "The work targets none of the practice's branches.";
  }
  return null;
}

export function dependsOnFiles({ paths, mentions, minChangedLines }: AppliesWhen): boolean {
  return paths.length > 0 || mentions.length > 0 || minChangedLines > 0;
}

function mentioned({ mentions }: AppliesWhen, text: () => string): boolean {
  if (mentions.length === 0) return true;
  const lowered = text().toLowerCase();
  return mentions.some((word) => lowered.includes(word.toLowerCase()));
}

const noFile = "No file that the practice concerns is here.";
const noRules = "No file of written rules covers this change.";
const noMention = "Nothing here mentions what the practice concerns.";

/** Lines that could not be read may hold anything, so they never rule a practice out. */
export function ruledOutByFiles(definition: Definition, { sources }: Capture): string | null {
  const { appliesWhen: when, script, reads } = definition;
  const { file, diff } = sources;
  if (file) {
    if (!seenBy(when)(file.path)) return noFile;
    return mentioned(when, () => file.text) ? null : noMention;
  }
  const unruled = sources.rules?.files.length === 0 && sources.rules.unread.length === 0;
  if (unruled && reads.rules && reads.rules !== "optional") return noRules;
  if (!diff) return dependsOnFiles(when) ? noFile : null;

  const seen = diffSeenBy(when, diff);
  if (unreadFiles(seen).some(({ reason }) => isShortfall(reason))) return null;

  const files = seen.files.filter(({ skipped, unread }) =>
    script ? skipped !== "ignored" : !skipped && !unread,
  );
  const needsLines = !script && reads.diff !== undefined && reads.diff !== "optional";
  if (files.length === 0 && (needsLines || when.paths.length > 0)) return noFile;

  const written = files.filter(({ skipped }) => !skipped);
  const count = written.reduce((sum, { additions, deletions }) => sum + additions + deletions, 0);
  if (count < when.minChangedLines) return `Fewer than ${when.minChangedLines} lines changed.`;

  const changedText = (): string =>
    files
      .flatMap(linesOf)
      .flatMap(({ kind, text }) => (kind === "context" ? [] : text))
      .join("\n");
  return mentioned(when, changedText) ? null : noMention;
}
