const scaffolding =
  /^(?:#{1,6}\s.*|[-*_=]{3,}|[-*]\s*\[[ xX]\].*|\*\*[^*]+\*\*:?|[-*>]|_No response_|N\/A)?$/is;

/** Comments, or several headings. A lone heading or a list of tasks may be the person's own. */
function showsTemplate(markdown: string): boolean {
  return markdown.includes("<!--") || (markdown.match(/^(?:#{1,6} |\*\*)/gm)?.length ?? 0) > 1;
}

/** Whether the person wrote anything, besides a template's comments, headings and checklists. */
export function hasOwnWords(markdown: string): boolean {
  if (!showsTemplate(markdown)) return markdown.trim() !== "";
  return markdown
    .replaceAll(/<!--[\s\S]*?(?:-->|$)/g, "")
    .split("\n")
    .some((line) => !scaffolding.test(line.trim()));
}

/** For each line, whether it lies inside a fenced block of code. */
export function fencedLines(lines: string[]): boolean[] {
  let inside = false;
  return lines.map((line) => {
    if (/^\s*(?:```|~~~)/.test(line)) inside = !inside;
    return inside;
  });
}
