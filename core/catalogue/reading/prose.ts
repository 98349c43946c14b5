const scaffolding =
  /^\s*(?:#{1,6}\s.*|[-*_=]{3,}|[-*]\s*\[[ xX]\].*|\*\*[^*]+\*\*:?|[-*>]|_No response_|N\/A)?\s*$/i;

/** What the person wrote, without a template's comments, headings and checklists. */
export function ownWords(markdown: string): string {
  return markdown
    .replaceAll(/<!--[\s\S]*?(?:-->|$)/g, "")
    .split("\n")
    .filter((line) => !scaffolding.test(line.trim()))
    .join("\n")
    .trim();
}

/** For each line, whether it lies inside a fenced block of code. */
export function fencedLines(lines: string[]): boolean[] {
  let inside = false;
  return lines.map((line) => {
    if (/^\s*(?:```|~~~)/.test(line)) inside = !inside;
    return inside;
  });
}
