import { inertBlock, inertCode, inertText } from "../../outbox/inert.ts";
import { cite } from "../../platform/wording.ts";
import {
  type WrittenTest,
  writtenTestLines,
  writtenTestMarkdown,
} from "../../proof/findings/written.ts";
import { linesOfFix } from "./problem.ts";

/** Whole lines of a file at the head, and what replaces them. */
export interface Mend {
  path: string;
  startLine: number;
  endLine: number;
  before: string;
  after: string;
}

export type Reproduction =
  /** `fix` is there when the test passes with that, and not with a fix of the problem's own. */
  | { status: "reproduced"; test: WrittenTest; fix?: Mend }
  | { status: "not_reproduced"; reason: string };

/** A defect has this after `--reproduce`. No server keeps it. */
export interface Reproduced {
  reproduction?: Reproduction;
}

const lead = "Reproduced: this test fails here, and passes with the fix.";

function diffLines({ before, after }: Mend): string[] {
  return [
    ...linesOfFix(before).map((line) => `-${line}`),
    ...linesOfFix(after).map((line) => `+${line}`),
  ];
}

export function reproductionLines({ reproduction: found }: Reproduced): string[] {
  if (!found) return [];
  if (found.status === "not_reproduced") return [`  Not reproduced: ${found.reason}`];
  const fix = found.fix
    ? [`  Fix, at ${cite(found.fix)}:`, ...diffLines(found.fix).map((line) => `        ${line}`)]
    : [];
  return [...fix, ...writtenTestLines(lead, found.test)];
}

/** Like the rest of a note, it names no line. */
export function reproductionBlocks({ reproduction: found }: Reproduced): string[] {
  if (!found) return [];
  if (found.status === "not_reproduced") return [`**Not reproduced:** ${inertText(found.reason)}`];
  const { fix, test } = found;
  const mend = fix
    ? [
        `**Fix**, in ${inertCode(fix.path)}:`,
        inertBlock(diffLines(fix).join("\n"), Infinity, "diff"),
      ]
    : [];
  return [...mend, writtenTestMarkdown(lead, test)];
}
