import { structuredPatch } from "diff";

/** One way to break a change: the whole text of a file, with a hunk undone or one line altered. */
export interface Breakage {
  path: string;
  line: number;
  change: string;
  /** Made when it is tried, so that a long list holds no copies of the file. */
  text(): string;
}

const breakagesPerLine = 2;

const inert =
  /^\s*(?:$|\/\/|\/\*|\*|#|--|<!--|@|"""|'''|(?:import|from|package|using|use|require)\b|export\s.*\bfrom\b|[\s{}()[\];,]*$)/;
const literalOrComment = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|\s(?:\/\/|#)\s.*/g;
const longestLine = 1000;

const opposites: Record<string, string> = {
  "===": "!==",
  "!==": "===",
  "==": "!=",
  "!=": "==",
  "<=": ">",
  ">=": "<",
  "<": ">=",
  ">": "<=",
  "&&": "||",
  "||": "&&",
  and: "or",
  or: "and",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "*",
  "+=": "-=",
  "-=": "+=",
  true: "false",
  false: "true",
  True: "False",
  False: "True",
};

/** Each reads the line with its strings and comment blanked, and most languages share its syntax. */
const alterations: [pattern: RegExp, replace: (found: string) => string][] = [
  [/[=!]==?(?![=>~])|(?<= )(?:[<>]=?|&&|\|\||and|or)(?= )/, (found) => opposites[found] ?? found],
  [/(?<=\S )(?:[-+]=?|[*/%])(?= )/, (found) => opposites[found] ?? found],
  [/\b(?:[tT]rue|[fF]alse)\b/, (found) => opposites[found] ?? found],
  [/(?<![\w.])\d{1,9}(?!\w)/, (found) => String(Number(found) + 1)],
  [/(?<=")_+(?=")|(?<=')_+(?=')|(?<=`)_+(?=`)/, (found) => `${found}~`],
  [/(?<=\breturn )[^;{([]*(?:\([^;]*\))?(?=;?\s*$)/, () => "0"],
  [/(?<=^\s*)(?!(?:if|for|while|def|return)\b)[\w.]+\(.*\)(?=;\s*$)/, () => ""],
];

function blanked(line: string): string {
  return line.replaceAll(literalOrComment, (found) =>
    /^\s/.test(found)
      ? " ".repeat(found.length)
      : found.charAt(0) + "_".repeat(found.length - 2) + found.charAt(0),
  );
}

function alter(line: string): { change: string; altered: string }[] {
  if (line.length > longestLine || inert.test(line)) return [];

  const plain = blanked(line);
  const altered = alterations.flatMap(([pattern, replace]) => {
    const match = pattern.exec(plain);
    if (!match?.[0]) return [];
    const end = match.index + match[0].length;
    const found = line.slice(match.index, end);
    const put = replace(found);
    if (put === found) return [];
    const change = `${found.slice(0, 40)} ${put ? `changed to ${put.slice(0, 41)}` : "removed"}`;
    return { change, altered: line.slice(0, match.index) + put + line.slice(end) };
  });
  return altered.slice(0, breakagesPerLine);
}

/** For each changed hunk of a file, the ways to break it. `before` is null for a new file. */
export function breakagesOf(path: string, before: string | null, after: string): Breakage[][] {
  const lines = after.split("\n");
  const replaced = (start: number, count: number, put: string[]) => (): string =>
    lines.toSpliced(start - 1, count, ...put).join("\n");

  return structuredPatch(path, path, before ?? "", after, "", "", { context: 0 }).hunks.map(
    (hunk) => {
      const side = (sign: string): string[] =>
        hunk.lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []));
      const [removed, added] = [side("-"), side("+")];

      const altered = added.flatMap((text, index) => {
        const line = hunk.newStart + index;
        return alter(text).map(({ change, altered }) => ({
          path,
          line,
          change,
          text: replaced(line, 1, [altered]),
        }));
      });
      // Emptying a new file only shows that it is imported, and undoing a comment shows nothing.
      if (before === null || [...removed, ...added].every((text) => inert.test(text)))
        return altered;
      const line = hunk.newStart;
      return [
        { path, line, change: "the hunk reverted", text: replaced(line, added.length, removed) },
        ...altered,
      ];
    },
  );
}

/** One from each hunk in turn, so that a short budget still reaches them all. */
export function inTurns(hunks: Breakage[][]): Breakage[] {
  const ranked = hunks.flatMap((breakages) =>
    breakages.map((breakage, rank) => ({ breakage, rank })),
  );
  return ranked.toSorted((a, b) => a.rank - b.rank).map(({ breakage }) => breakage);
}
