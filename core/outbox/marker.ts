import { markerPrefix } from "../forges/talk.ts";
import { sha256 } from "../platform/digest.ts";
import { feedbackLimits } from "../platform/limits.ts";

/** It names one action, so finding it proves that this very write landed, edits included. */
export function markerOf(actionId: string, name: string): string {
  return `${markerPrefix}${name}:${sha256(actionId).slice(0, 20)} -->`;
}

function openFence(lines: string[]): string | null {
  let open: string | null = null;
  for (const line of lines) {
    const [, fence, rest] = /^ {0,3}(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (!fence) continue;
    if (open === null) open = fence.startsWith("`") && rest?.includes("`") ? null : fence;
    else if (fence.startsWith(open) && rest?.trim() === "") open = null;
  }
  return open;
}

const cutNotice = "\n\n_The rest did not fit._";

/** Whole lines only, since half of a line could be half of an escape or of a code span. */
export function fitMarkdown(body: string, maxCharacters: number): string {
  if (body.length <= maxCharacters) return body;

  const room = maxCharacters - cutNotice.length;
  const lines = body.slice(0, room).split("\n").slice(0, -1);
  for (;;) {
    const fence = openFence(lines);
    const text = [...lines, ...(fence ? [fence] : [])].join("\n");
    if (text.length <= room) return text + cutNotice;
    lines.splice(-Math.ceil((fence?.length ?? 1) / 2));
  }
}

/** The body as it is posted. */
export function withMarker(body: string, marker: string): string {
  const ending = `\n\n${marker}`;
  return fitMarkdown(body, feedbackLimits.bodyCharacters - ending.length) + ending;
}
