import { distance } from "fastest-levenshtein";
import { shorten } from "../actions/inert.ts";
import { matchingPaths } from "../diffs/paths.ts";
import type { TestName } from "../reports/report.ts";

const labelCharacters = 500;
const separators = /(?:::|[\s>›#./\\$])+/g;
const fileEnding =
  /\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|java|kt|scala|swift|cs|cc|cpp|exs)(?=$|::|\s|#)/g;

/** Tools join a file, its suites and a test in many ways. This is the one spelling of them all. */
function spelled(...parts: (string | undefined)[]): string {
  return parts.join(" ").replaceAll(fileEnding, "").replaceAll(separators, " ").trim();
}

function withoutParameters(name: string): string {
  const opening = /[\])]$/.test(name) ? name.search(/[[(]/) : -1;
  return opening > 0 ? name.slice(0, opening).trimEnd() : name;
}

/** The test's own title, without the suites that some tools put before it. */
export function titleOf({ name, suite }: TestName): string {
  if (suite && name.startsWith(`${suite} `)) return name.slice(suite.length).replace(/^[ >›]+/, "");
  return (
    name
      .split(/ [>›] |::/)
      .at(-1)
      ?.trim() ?? name
  );
}

function endsWithWords(whole: string, ending: string): boolean {
  return whole === ending || whole.endsWith(` ${ending}`);
}

function fitsPattern(pieces: string[], text: string): boolean {
  const [first = "", ...rest] = pieces;
  const last = rest.pop() ?? "";
  let from = first.length;
  for (const piece of rest) {
    from = text.indexOf(piece, from);
    if (from < 0) return false;
    from += piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length >= from;
}

/** Asks once for each file, class or suite, however many tests it holds. */
function byContainer(fits: (container: string) => boolean): (test: TestName) => boolean {
  const answers = new Map<string, boolean>();
  const asked = (container: string | undefined): boolean => {
    if (!container) return false;
    if (!answers.has(container)) answers.set(container, fits(container));
    return answers.get(container) === true;
  };
  return ({ file, group, suite }) => asked(file) || asked(group) || asked(suite);
}

type Rule = (test: TestName) => boolean;

function byQualifiedName(check: string): Rule {
  const wanted = spelled(check);
  const lastWord = wanted.slice(wanted.lastIndexOf(" ") + 1);

  return (test) => {
    if (!test.name.includes(lastWord)) return false;
    const { file, group, suite } = test;
    const title = titleOf(test);
    if (title === check || withoutParameters(title) === check) return true;

    // The check must spell out the whole title, so that "works" does not match "never works".
    return [test.name, withoutParameters(test.name)].some((name) => {
      if (!endsWithWords(wanted, spelled(titleOf({ name, suite })))) return false;
      const chains = [[group], [suite], [file], [file, suite], [file, group], [group, suite]];
      return chains.some((chain) => endsWithWords(spelled(...chain, name), wanted));
    });
  };
}

/** pytest names no file, only a class such as `tests.test_cart.TestCart`. */
function withoutClasses(container: string): string {
  return /[/\\ ]/.test(container) ? container : container.replace(/(?:\.[A-Z]\w*)+$/, "");
}

function byPlace(check: string): Rule {
  const wanted = spelled(check);
  const isFile = check.search(fileEnding) >= 0;
  return byContainer((container) => {
    if (isFile)
      return [container, withoutClasses(container)].some((name) =>
        endsWithWords(spelled(name), wanted),
      );
    if (/[/\\]/.test(check)) return ` ${spelled(container)} `.includes(` ${wanted} `);

    const qualifies = (part: string): boolean => /[.:\\]/.test(part.at(-check.length - 1) ?? "");
    const named = (part: string): boolean =>
      part === check || (part.endsWith(check) && qualifies(part));
    return container.split(" > ").some(named) || spelled(container) === wanted;
  });
}

function byPattern(check: string): Rule {
  if (!check.includes("*")) return () => false;

  const pieces = check.split(/\*+/);
  const inFiles = matchingPaths([check, `**/${check}`]);
  const placed = byContainer((container) => {
    const path = container.replaceAll("\\", "/");
    return inFiles(path) || inFiles(`${withoutClasses(path).replaceAll(".", "/")}.py`);
  });
  return (test) =>
    placed(test) ||
    [test.name, titleOf(test), labelOf(test)].some((text) => fitsPattern(pieces, text));
}

/**
 * The places of the tests that a check names. The first rule that finds any decides: a test's exact
 * name, its name with its class, suite or file, a whole file, class or suite, then a `*` pattern.
 */
export function matchCheck(named: string, tests: TestName[]): number[] {
  const check = named
    .trim()
    .replace(/^`(.+)`$/, "$1")
    .normalize();
  const rules: Rule[] = [({ name }) => name.trim().normalize() === check];
  if (spelled(check) !== "") rules.push(byQualifiedName(check), byPlace(check), byPattern(check));

  for (const rule of rules) {
    const places: number[] = [];
    for (const [place, test] of tests.entries()) if (rule(test)) places.push(place);
    if (places.length > 0) return places;
  }
  return [];
}

/** A test's name for people. It also works as a check. */
export function labelOf({ name, group, suite }: TestName): string {
  const place = group ?? suite;
  return shorten(place && !name.startsWith(place) ? `${place} > ${name}` : name, labelCharacters);
}

const nearMatchCount = 3;
const comparedCharacters = 120;

/** How far a name is from the wanted one, from 0 to 1. One that holds the other is half as far. */
function farness(wanted: string, name: string): number {
  const text = name.slice(-comparedCharacters).toLowerCase();
  const longer = Math.max(text.length, wanted.length);
  const within = text.length > 3 && (text.includes(wanted) || wanted.includes(text));
  if (!within && Math.abs(text.length - wanted.length) > longer / 2) return 1;
  return distance(text, wanted) / longer / (within ? 2 : 1);
}

/** The labels of the tests, or of the files, that are closest to a check that matched nothing. */
export function nearestTests(check: string, tests: TestName[]): string[] {
  const wanted = check.slice(-comparedCharacters).toLowerCase();
  let nearest: { label: string; far: number }[] = [];

  function offer(label: string, far: number): void {
    const worst = nearest[nearMatchCount - 1]?.far ?? Infinity;
    if (far > 0.5 || far >= worst || nearest.some((near) => near.label === label)) return;
    nearest = [...nearest, { label, far }].sort((a, b) => a.far - b.far).slice(0, nearMatchCount);
  }

  let lastFile: string | undefined;
  for (const test of tests) {
    const plain = {
      ...test,
      name: check.includes("[") ? test.name : test.name.replace(/(?<=\w)\[.*\]$/s, ""),
    };
    const label = labelOf(plain);
    offer(label, Math.min(farness(wanted, titleOf(plain)), farness(wanted, label)));
    if (test.file && test.file !== lastFile) offer(test.file, farness(wanted, test.file));
    lastFile = test.file;
  }
  return nearest.map(({ label }) => label);
}
