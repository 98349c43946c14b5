const mark = /\bassay:\s*intended\b(?:\(([^)]*)\))?/gi;

/** A line that holds only a comment, so that its mark is meant for the line below. */
const commentLine = /^\s*(\/\/|\/\*|\*|#|--|;|%|<!--|\{\/\*)/;

const proseEndings = [".md", ".mdx", ".markdown", ".rst", ".adoc"];
const commentOpeners = ["//", "/*", "#", "--", ";", "%", ".."];

/** Words in a code span speak of the mark, and so do those of a document outside a comment. */
function marksIn(line: string, path: string): RegExpExecArray[] {
  const isProse = proseEndings.some((ending) => path.toLowerCase().endsWith(ending));
  const lastTick = line.lastIndexOf("`");
  let [from, ticks, inHtmlComment] = [0, 0, false];
  return [...line.matchAll(mark)].filter(({ index }) => {
    const before = line.slice(from, index).trimEnd();
    from = index;
    ticks += before.split("`").length - 1;
    inHtmlComment ||= before.includes("<!--");
    if (ticks % 2 === 1 && index < lastTick) return false;
    return !isProse || inHtmlComment || commentOpeners.some((opener) => before.endsWith(opener));
  });
}

export function holdsMark(text: string, path = ""): boolean {
  return text.split("\n").some((line) => marksIn(line, path).length > 0);
}

/**
 * Whether the author marked a line with `assay: intended`, or `assay: intended(practice, …)`, on
 * the line itself or in a comment on the line above.
 */
export function isMarkedIntended(
  practice: string,
  line: string,
  lineAbove = "",
  path = "",
): boolean {
  return [line, ...(commentLine.test(lineAbove) ? [lineAbove] : [])]
    .flatMap((one) => marksIn(one, path))
    .some(([, named]) => named === undefined || named.split(/[\s,]+/).includes(practice));
}
