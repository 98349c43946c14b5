import { matchingPaths } from "../platform/diffs/paths.ts";
import { atOnce, type Steps } from "../platform/steps.ts";
import { shorten } from "../platform/wording.ts";
import { eachContainer, GramSearch, gramsOf } from "./grams.ts";
import type { TestName } from "./reports/report.ts";

const labelCharacters = 500;
const separators = /(?:::|[\s>›#./\\$])+/g;
const fileEnding =
  /\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|java|kt|scala|swift|cs|cc|cpp|exs)(?=$|::|\s|#)/g;
const needsSpelling = /[^\S ]|[:>›#./\\$]| {2}/;

/** Tools join a file, its suites and a test in many ways. This is the one spelling of them all. */
function spelled(text: string): string {
  if (!needsSpelling.test(text)) return text.trim();
  return text.replaceAll(fileEnding, "").replaceAll(separators, " ").trim();
}

function withoutParameters(name: string): string {
  const opening = name.endsWith("]") || name.endsWith(")") ? name.search(/[[(]/) : -1;
  return opening > 0 ? name.slice(0, opening).trimEnd() : name;
}

/** The test's own title, without the suites that some tools put before it. */
export function titleOf({ name, suite }: TestName): string {
  if (suite && name[suite.length] === " " && name.startsWith(suite)) {
    return name.slice(suite.length).replace(/^[ >›]+/, "");
  }
  const joint = / [>›] |::/;
  return (joint.test(name) ? (name.split(joint).at(-1) ?? name) : name).trim();
}

/** A test's name for people. It also works as a check. */
export function labelOf({ name, group, suite }: TestName): string {
  const place = group ?? suite;
  return shorten(place && !name.startsWith(place) ? `${place} > ${name}` : name, labelCharacters);
}

/** pytest names no file, only a class such as `tests.test_cart.TestCart`. */
function withoutClasses(container: string): string {
  if (/[/\\ ]/.test(container)) return container;
  let end = container.length;
  for (let dot = container.lastIndexOf("."); dot > 0; dot = container.lastIndexOf(".", dot - 1)) {
    if (!/^[A-Z]\w*$/.test(container.slice(dot + 1, end))) break;
    end = dot;
  }
  return container.slice(0, end);
}

const none: string[] = [];

/** Checks by a spelling of theirs, so that a text is looked up once, however many checks there are. */
class Lookup {
  readonly #checks: Map<string, string[]>;
  /** 1 at each length that a spelling has. */
  readonly #lengths: Uint8Array;
  readonly #longest: number;

  constructor(checks: string[], keyOf: (check: string) => string) {
    this.#checks = Map.groupBy(checks, keyOf);
    this.#longest = this.#checks.keys().reduce((most, { length }) => Math.max(most, length), 0);
    this.#lengths = new Uint8Array(this.#longest + 1);
    for (const { length } of this.#checks.keys()) this.#lengths[length] = 1;
  }

  get isEmpty(): boolean {
    return this.#checks.size === 0;
  }

  /** The checks that are this text, or its part between two places. */
  exactly(text: string, from = 0, to = text.length): string[] {
    return (this.#lengths[to - from] && this.#checks.get(text.slice(from, to))) || none;
  }

  /** The checks that end the text, or its part up to `to`, and start it or follow one of `joints`. */
  ending(text: string, joints = " ", to = text.length): string[] {
    let found = none;
    for (let from = Math.max(0, to - this.#longest); from < to; from += 1) {
      if (!this.#lengths[to - from] || (from > 0 && !joints.includes(text.charAt(from - 1))))
        continue;
      const checks = this.exactly(text, from, to);
      if (checks.length > 0) found = found.concat(checks);
    }
    return found;
  }

  /** The checks that are whole words anywhere in the text. */
  within(text: string): string[] {
    if (this.isEmpty) return none;
    let found = this.ending(text);
    for (let to = text.indexOf(" "); to >= 0; to = text.indexOf(" ", to + 1)) {
      const checks = this.ending(text, " ", to);
      if (checks.length > 0) found = found.concat(checks);
    }
    return found;
  }
}

/** A rule reads the report once for all checks, and tells `found` of each test that one names. */
type Rule = (
  checks: string[],
  tests: TestName[],
  found: (check: string, place: number) => void,
) => void;

const byExactName: Rule = (checks, tests, found) => {
  const named = new Lookup(checks, (check) => check);
  tests.forEach(({ name }, place) => {
    for (const check of named.exactly(name.trim().normalize())) found(check, place);
  });
};

function wordEndings(text: string): string[] {
  return text.split(" ").map((_, index, words) => words.slice(index).join(" "));
}

const byQualifiedName: Rule = (checks, tests, found) => {
  const titled = new Lookup(checks, (check) => check);
  const qualified = new Lookup(checks, spelled);
  const endings = new Map(checks.map((check) => [check, new Set(wordEndings(spelled(check)))]));
  const anyEnding = new Set(checks.flatMap((check) => wordEndings(spelled(check))));

  function qualify({ file, group, suite }: TestName, name: string, place: number): void {
    // The check must spell out the whole title, so that "works" does not match "never works".
    const title = spelled(titleOf({ name, suite }));
    if (!anyEnding.has(title)) return;

    const chains = file
      ? [group, suite, file, `${file} ${suite ?? ""}`, `${file} ${group ?? ""}`]
      : [group, suite];
    if (group && suite) chains.push(`${group} ${suite}`);
    for (const chain of chains) {
      for (const check of qualified.ending(spelled(chain ? `${chain} ${name}` : name))) {
        if (endings.get(check)?.has(title)) found(check, place);
      }
    }
  }

  tests.forEach((test, place) => {
    const title = titleOf(test);
    for (const check of titled.exactly(title)) found(check, place);
    for (const check of titled.exactly(withoutParameters(title))) found(check, place);

    const bare = withoutParameters(test.name);
    qualify(test, test.name, place);
    if (bare !== test.name) qualify(test, bare, place);
  });
};

const byPlace: Rule = (checks, tests, found) => {
  const {
    files = [],
    folders = [],
    others = [],
  } = Object.groupBy(checks, (check) => {
    if (check.search(fileEnding) >= 0) return "files";
    return /[/\\]/.test(check) ? "folders" : "others";
  });
  const byFile = new Lookup(files, spelled);
  const byFolder = new Lookup(folders, spelled);
  const bySpelling = new Lookup(others, spelled);
  const byClass = new Lookup(others, (check) => check);

  eachContainer(tests, (container, from, to) => {
    function tell(naming: string[]): void {
      for (const check of naming)
        for (let place = from; place < to; place += 1) found(check, place);
    }

    const words = spelled(container);
    tell(bySpelling.exactly(words));
    tell(byFolder.within(words));
    tell(byFile.ending(words));
    const module = byFile.isEmpty ? container : withoutClasses(container);
    if (module !== container) tell(byFile.ending(spelled(module)));
    if (!container.includes(" > ")) tell(byClass.ending(container, ".:\\"));
    else for (const part of container.split(" > ")) tell(byClass.ending(part, ".:\\"));
  });
};

function textPattern(check: string): (text: string) => boolean {
  const [first = "", ...rest] = check.split(/\*+/);
  const last = rest.pop() ?? "";
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let from = first.length;
    for (const piece of rest) {
      from = text.indexOf(piece, from);
      if (from < 0) return false;
      from += piece.length;
    }
    return text.length - last.length >= from;
  };
}

function pathPattern(check: string): (test: TestName) => boolean {
  const inFiles = matchingPaths([check, `**/${check}`]);
  const answers = new Map<string, boolean>();

  function holds(container: string | undefined): boolean {
    if (!container) return false;
    if (!answers.has(container)) {
      const path = container.replaceAll("\\", "/");
      const module = `${withoutClasses(path).replaceAll(".", "/")}.py`;
      answers.set(container, inFiles(path) || inFiles(module));
    }
    return answers.get(container) === true;
  }

  return ({ file, group, suite }) => holds(file) || holds(group) || holds(suite);
}

/** Trigrams that every test under a pattern holds: those of its words, outside any glob syntax. */
function requiredGrams(pattern: string): number[] {
  const [literal = ""] = pattern.split(/[[{\\]/);
  const words = literal.match(/[a-z\d]{3,}/gi) ?? [];
  return words.flatMap((word) => gramsOf(word, 3).slice(2));
}

const comparisonsPerStep = 20_000;

/** A pattern with no rare letters is tried on every test, so this rule alone takes many steps. */
function* byPattern(...[checks, tests, found]: Parameters<Rule>): Steps<void> {
  const patterns = checks.filter((check) => check.includes("*"));
  if (patterns.length === 0) return;

  const search = new GramSearch(tests, 3);
  // A pattern is tried only against the tests that hold its rarest three letters.
  const rarest = patterns.map((pattern) => search.rarestFirst(requiredGrams(pattern))[0]);
  const holders = search.holders(rarest.filter((gram) => gram !== undefined));

  const spellings: string[][] = new Array(tests.length);
  let compared = 0;
  for (const [index, pattern] of patterns.entries()) {
    const [inPath, inText] = [pathPattern(pattern), textPattern(pattern)];
    for (const place of holders.get(rarest[index] ?? -1) ?? tests.keys()) {
      const test = tests[place];
      if (!test) continue;
      spellings[place] ??= [test.name, titleOf(test), labelOf(test)];
      if (inPath(test) || spellings[place].some(inText)) found(pattern, place);
      if (++compared % comparisonsPerStep === 0) yield;
    }
  }
}

/**
 * The places of the tests that each check names. The first rule that finds any decides: a test's exact
 * name, its name with its class, suite or file, a whole file, class or suite, then a `*` pattern.
 */
export function* matchingChecks(named: string[], tests: TestName[]): Steps<number[][]> {
  const checks = named.map((check) =>
    check
      .trim()
      .replace(/^`(.+)`$/, "$1")
      .normalize(),
  );
  const matches = new Map<string, Set<number>>();
  const found = (check: string, place: number): void => {
    matches.set(check, (matches.get(check) ?? new Set<number>()).add(place));
  };

  let open = [...new Set(checks)];
  for (const rule of [byExactName, byQualifiedName, byPlace]) {
    if (open.length > 0) rule(open, tests, found);
    open = open.filter((check) => !matches.has(check) && spelled(check) !== "");
    yield;
  }
  yield* byPattern(open, tests, found);

  const places = new Map<string, number[]>();
  for (const [check, some] of matches) {
    places.set(
      check,
      [...some].sort((a, b) => a - b),
    );
    if (some.size >= comparisonsPerStep) yield;
  }
  return checks.map((check) => places.get(check) ?? []);
}

export function matchChecks(named: string[], tests: TestName[]): number[][] {
  return atOnce(matchingChecks(named, tests));
}

export function matchCheck(check: string, tests: TestName[]): number[] {
  return matchChecks([check], tests)[0] ?? [];
}

/** A title as a regular expression that every test tool reads alike. `RegExp.escape` writes a space as `\x20`, which some do not. */
export function patternFor(title: string): string {
  return title.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
