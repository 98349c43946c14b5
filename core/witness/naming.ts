import { fromMarkdown } from "mdast-util-from-markdown";
import type { WorkRecord } from "../work/record.ts";

const naming = /^[ \t*_`-]*Assay[*_]*:[ \t*_`]*REQ-(\d{1,15})\b/im;

/**
 * The `REQ-12` that a pull request names, on a line of its own in the description or at the start
 * of the title. An example in a code block, a quotation or a template's comment names nothing.
 */
export function requirementNamedBy({
  title,
  body,
}: Pick<WorkRecord, "title" | "body">): string | null {
  const paragraphs = !naming.test(body)
    ? []
    : fromMarkdown(body).children.flatMap(({ type, position }) =>
        type === "paragraph" || type === "heading" || type === "list"
          ? body.slice(position?.start.offset, position?.end.offset)
          : [],
      );
  const digits = naming.exec([...paragraphs, title].join("\n"))?.[1];
  return digits ? `REQ-${Number(digits)}` : null;
}
