import { expand } from "brace-expansion";
import picomatch from "picomatch";

const alternativesAtMost = 1000;

/** A run of one name with no star in it. An escape or a class may hold one that is no wildcard. */
const starless = /(?:\\.|\[[^\]]{1,200}\]|[^*])+/gs;

function literalSource(piece: string): string {
  const plain = piece.replace(/\\.|[()|+]/gs, (found) => (found.length > 1 ? found : `\\${found}`));
  const options: picomatch.PicomatchOptions = {
    dot: true,
    nonegate: true,
    nobrace: true,
    fastpaths: false,
    strictSlashes: true,
  };
  return picomatch.parse(plain, options).output;
}

/**
 * picomatch's own pattern tries every way to share a path among the stars, which takes for ever
 * with ten of them. The earliest place where the part after a star fits is always as good as any
 * later one, so this commits to it: a lookahead and a reference to it cannot be backtracked into.
 */
function patternOf(glob: string): RegExp {
  let groups = 0;
  const earliest = (skipped: string, part: string): string => {
    const name = `g${groups++}`;
    return `(?=(?<${name}>${skipped}*?${part}))\\k<${name}>`;
  };

  const nameSource = (name: string): string => {
    const parts = [...name.matchAll(starless)].map(({ 0: piece, index }) => {
      const source = literalSource(piece) + (index + piece.length === name.length ? "/" : "");
      return { source: index === 0 ? source : earliest("[^/]", source), end: index + piece.length };
    });
    const open = parts.at(-1)?.end === name.length ? "" : "[^/]*/";
    return parts.map(({ source }) => source).join("") + open;
  };

  const runs = [""];
  for (const name of glob.split("/")) {
    if (name === "**") runs.push("");
    else if (name !== "") runs.push(runs.pop() + nameSource(name));
  }
  const source = runs.map((run, index) => (index === 0 ? run : earliest("(?:[^/]*/)", run)));
  return picomatch.toRegex(`^${source.join("")}`);
}

/** Compiling a pattern costs more than a thousand tests, so it waits for a path with the glob's words. */
function testOf(glob: string): (path: string) => boolean {
  const words = /[[\\]/.test(glob) ? [] : (glob.match(/\w+/g) ?? []);
  let pattern: RegExp | undefined;
  return (path) => {
    if (!words.every((word) => path.includes(word))) return false;
    pattern ??= patternOf(glob);
    return pattern.test(`${path}/`);
  };
}

/** Whether a glob matches a path or a folder above it, in time that stars do not multiply. */
export function matchingFromRoot(globs: readonly string[]): (path: string) => boolean {
  const tests = globs.flatMap((glob) => expand(glob, { max: alternativesAtMost })).map(testOf);
  return (path) => path !== "" && tests.some((test) => test(path));
}
