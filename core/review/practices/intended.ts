const mark = /\bassay:\s*intended\b(?:\(([^)]*)\))?/i;

/** A line that holds only a comment, so that its mark is meant for the line below. */
const commentLine = /^\s*(\/\/|\/\*|\*|#|--|;|%|<!--|\{\/\*)/;

export const holdsMark = (text: string): boolean => mark.test(text);

function marks(line: string, practice: string): boolean {
  const found = mark.exec(line);
  if (!found) return false;
  return found[1] === undefined || found[1].split(/[\s,]+/).includes(practice);
}

/**
 * Whether the author marked a line with `assay: intended`, or `assay: intended(practice, …)`, on
 * the line itself or in a comment on the line above.
 */
export function isMarkedIntended(practice: string, line: string, lineAbove = ""): boolean {
  return marks(line, practice) || (commentLine.test(lineAbove) && marks(lineAbove, practice));
}
