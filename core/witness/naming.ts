import type { WorkRecord } from "../forges/record.ts";
import { ledgerLimits } from "../platform/limits.ts";
import { linesOf, parseBlocks } from "../platform/markdown.ts";

const naming = /^[ \t*_`-]*Assay[*_]*:[ \t*_`]*REQ-(\d{1,15})\b/im;

/**
 * The `REQ-12` that a pull request names, on a line of its own in the description or at the start
 * of the title. An example in a code block, a quotation or a template's comment names nothing.
 */
export function requirementNamedBy({
  title,
  body,
}: Pick<WorkRecord, "title" | "body">): string | null {
  const description = body.slice(0, ledgerLimits.namingCharacters);
  const lines = linesOf(description);
  const paragraphs = (naming.test(description) ? parseBlocks(description) : [])
    .filter(({ type }) => ["paragraph", "heading", "list", "table"].includes(type))
    .map((block) => lines.slice(...block.lines).join("\n"));
  const digits = naming.exec([...paragraphs, title].join("\n"))?.[1];
  return digits ? `REQ-${Number(digits)}` : null;
}
