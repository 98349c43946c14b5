import { distance } from "fastest-levenshtein";
import { GramSearch, gramsOf } from "./grams.ts";
import { labelOf, titleOf } from "./matching.ts";
import type { TestName } from "./reports/report.ts";

/** How many tests are compared with one check, letter by letter. */
const shortlisted = 100;
/** How many are weighed for that list. */
const longlisted = 2000;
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

function nearestAmong(check: string, tests: TestName[]): string[] {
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
      name: check.includes("[") ? test.name : test.name.replace(/(?<=\w)\[.{0,500}\]$/s, ""),
    };
    const label = labelOf(plain);
    offer(label, Math.min(farness(wanted, titleOf(plain)), farness(wanted, label)));
    if (test.file && test.file !== lastFile) offer(test.file, farness(wanted, test.file));
    lastFile = test.file;
  }
  return nearest.map(({ label }) => label);
}

/** A check's rarest grams that any test holds, for as long as the longlist has room. */
function tellingGrams(check: string, search: GramSearch): number[] {
  const grams = search.rarestFirst(gramsOf(check.slice(-comparedCharacters), 6));
  let room = longlisted;
  return grams.filter((gram) => {
    const telling = room > 0 && search.frequency(gram) > 0;
    room -= search.frequency(gram);
    return telling;
  });
}

/** For each check that matched nothing, the labels of the closest tests or files. */
export function nearestToEach(checks: string[], tests: TestName[]): string[][] {
  if (checks.length === 0 || tests.length <= shortlisted) {
    return checks.map((check) => nearestAmong(check, tests));
  }

  const search = new GramSearch(tests, 6);
  const grams = checks.map((check) => tellingGrams(check, search));
  const holders = search.holders(grams.flat(), longlisted);

  return checks.map((check, index) => {
    const shared = new Map<number, number>();
    for (const gram of grams[index] ?? []) {
      for (const place of holders.get(gram) ?? []) shared.set(place, (shared.get(place) ?? 0) + 1);
    }
    const best = [...shared].sort(([, a], [, b]) => b - a).slice(0, shortlisted);
    return nearestAmong(
      check,
      best.flatMap(([place]) => tests[place] ?? []),
    );
  });
}

export function nearestTests(check: string, tests: TestName[]): string[] {
  return nearestToEach([check], tests).flat();
}
