import { titleOf } from "../matching.ts";
import type { TestName } from "../reports/report.ts";

interface Placed extends TestName {
  id: string;
  file: string;
  line?: number;
}

/** A test with its source, as far as that can be told from lines. */
export interface Written<Test> {
  test: Test;
  /** Null if neither its tool nor its title says where it is. */
  line: number | null;
  body: string;
}

/** A test's title as its source spells it: without parameters, or the parent of a subtest. */
export function stemOf(test: TestName): string {
  const title = titleOf(test);
  return /^\w+(?=[[(/])/.exec(title)?.[0] ?? title;
}

const indentOf = (line: string): number => line.length - line.trimStart().length;

const opensNext =
  /^(?:@|#\[|(?:async )?(?:def|fn) |class |func |(?:public |private )?void |[xf]?(?:test|it|describe|context|suite)[.(])/;

/** From a test's first line to the next definition. Indentation alone would stop inside a long string. */
function bodyAt(lines: string[], start: number): string {
  const depth = indentOf(lines[start] ?? "");
  let opened = false;
  let end = start;
  for (; end < lines.length; end += 1) {
    const line = lines[end] ?? "";
    if (end > start && (indentOf(line) > depth || !opensNext.test(line.trim()))) continue;
    if (opened) break;
    opened = !/^(?:@|#\[)/.test(line.trim());
  }
  return lines.slice(start, end).join("\n");
}

/** The line of a test's title, below those of its suites, since many suites may share a title. */
function lineOf(test: TestName, lines: string[]): number {
  const below = (from: number, title: string): number => {
    const spellings = [` ${title}(`, `"${title}"`, `'${title}'`, `\`${title}\``];
    return lines.findIndex((text, at) => at >= from && spellings.some((one) => text.includes(one)));
  };
  const suites = test.suite?.split(" > ") ?? [];
  const start = suites.reduce((from, title) => Math.max(from, below(from, title)), 0);
  return below(start, stemOf(test)) + 1;
}

export function written<Test extends Placed>(test: Test, source: string): Written<Test> {
  const lines = source.split("\n");
  const line = test.line || lineOf(test, lines);
  return { test, line: line || null, body: line ? bodyAt(lines, line - 1) : "" };
}

export function seemsToAssert({ test, body }: Written<Placed>): boolean {
  const code = body.replace(stemOf(test), "").replaceAll(/^[ \t]*(?:\/\/|# ).*/gm, "");
  return (
    body === "" ||
    /assert|expect|should|raises|warns|throw|reject|require\.|check|verif|fail|fatal|panic|unwrap|snapshot|equal|\bt\.\w|\(t,/i.test(
      code,
    )
  );
}

function wordsOf({ test, body }: Written<Placed>): string[] {
  return body.replace(stemOf(test), "").match(/\w+/g) ?? [];
}

/** Pairs of neighbouring words, since every test of a file uses much the same single ones. */
function pairsOf(words: string[]): Set<string> {
  return new Set(words.map((word, at) => `${words[at - 1] ?? ""} ${word}`));
}

const renamedAt = 0.7;
const movedAt = 0.4;

/**
 * Which of the tests that came carries on each test that went: one with its title and something of
 * its body, or with another title and nearly all of its body. Each stands in for one.
 */
export function successors<Test extends Placed>(
  gone: Written<Test>[],
  come: Written<Test>[],
): Map<Written<Test>, Written<Test>> {
  const described = (one: Written<Test>) => ({
    one,
    title: titleOf(one.test),
    pairs: pairsOf(wordsOf(one)),
  });
  const heirs = come.map(described);
  const matches = gone.map(described).flatMap((old) =>
    heirs.flatMap((heir) => {
      const namesake = old.title === heir.title;
      const size = old.pairs.size + heir.pairs.size;
      // Cases made from a table have no source of their own, so only their place can tell.
      const unplaced = namesake || old.one.test.file === heir.one.test.file ? 1 : 0;
      const likeness = size === 0 ? unplaced : (2 * old.pairs.intersection(heir.pairs).size) / size;
      if (likeness < (namesake ? movedAt : renamedAt)) return [];
      return { old: old.one, heir: heir.one, rank: likeness + Number(namesake) };
    }),
  );

  const found = new Map<Written<Test>, Written<Test>>();
  const taken = new Set<Written<Test>>();
  for (const { old, heir } of matches.sort((a, b) => b.rank - a.rank)) {
    if (found.has(old) || taken.has(heir)) continue;
    found.set(old, heir);
    taken.add(heir);
  }
  return found;
}

/** Those of `tests` that `others` lacks. Tests may share an id, so they are counted. */
export function lacking<Test extends Placed>(tests: Test[], others: Test[]): Test[] {
  const left = Map.groupBy(others, ({ id }) => id);
  return tests.filter(({ id }) => !left.get(id)?.pop());
}
