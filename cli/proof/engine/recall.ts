import { digestOf } from "../../../core/platform/digest.ts";
import type { Break, Watch } from "../../../core/proof/breaks/break.ts";
import type { Run, Session } from "../tools/tool.ts";
import type { Scope } from "./scope.ts";
import type { Suite } from "./suite.ts";
import type { Target } from "./wiring.ts";

/** A larger run would push every other result out of the memory. */
const testsKept = 5000;

/** A run of the head in which nothing went wrong. */
interface Kept {
  /** Of all the change but its watched statements. */
  footing: string;
  /** By id. A point keeps its name while its lines and their numbers stay the same. */
  points: Record<number, { path: string; name: string }>;
  run: Run;
}

/** What an earlier run still says of the head, and the test files on which it no longer does. */
export interface Recalled {
  known: Run;
  stale: string[];
}

function pointsOf(targets: Target[]): Kept["points"] {
  const named = targets.flatMap(({ path, plain, watches, breaks }) => {
    const lines = plain.split("\n");
    const byLine = Map.groupBy<number, Watch | Break>([...watches, ...breaks], ({ line }) => line);
    return [...byLine.values()].flatMap((points) =>
      points.map((point, index) => {
        const text = lines.slice(point.line - 1, "endLine" in point ? point.endLine : point.line);
        return [point.id, { path, name: digestOf([path, point.line, index, text]) }];
      }),
    );
  });
  return Object.fromEntries(named);
}

/** A file with only the indentation of its watched, changed lines. */
function outlineOf({ plain, watches, file }: Target): string[] {
  const lines = plain.split("\n");
  for (const number of file.lines) {
    const text = lines[number - 1] ?? "";
    if (watches.some(({ line, endLine }) => line <= number && number <= endLine))
      lines[number - 1] = `${text.length - text.trimStart().length}\0`;
  }
  return lines;
}

async function footingOf(suite: Suite, targets: Target[]): Promise<string> {
  const wired = new Set(targets.map(({ path }) => path));
  const others = [...(await suite.blobs())].filter(([path]) => !wired.has(path));
  return digestOf([suite.setting.change.base, others, [...wired], targets.map(outlineOf)]);
}

const keyOf = (suite: Suite) => ["head", suite.command()];

/** Null forgets the last run, as when a test has failed since. */
export async function keepHead(suite: Suite, targets: Target[], run: Run | null): Promise<void> {
  const footing = await footingOf(suite, targets);
  const kept = run && run.tests.length <= testsKept && { footing, points: pointsOf(targets), run };
  suite.setting.memory.keep(keyOf(suite), kept);
}

/**
 * After an edit within changed statements, only the test files that ran those need run again. The
 * change's own test files always do. Null if the whole run is needed.
 */
export async function recallHead(
  suite: Suite,
  scope: Scope,
  targets: Target[],
): Promise<Recalled | null> {
  const kept = suite.setting.memory.recall<Kept>(keyOf(suite));
  if (!kept || kept.footing !== (await footingOf(suite, targets))) return null;

  const ids = new Map(
    Object.entries(pointsOf(targets)).map(([id, { name }]) => [name, Number(id)]),
  );
  const idNow = (id: number) => ids.get(kept.points[id]?.name ?? "");
  const { tests, reachedOnLoad } = kept.run;
  const reachedBy = new Map(
    [...Map.groupBy(tests, ({ file }) => file)].map(([file, own]) => [
      file,
      [...new Set([...(reachedOnLoad[file] ?? []), ...own.flatMap(({ reached }) => reached)])],
    ]),
  );
  const changed = new Set([...scope.tests, ...scope.inline].map(({ path }) => path));
  const stale = [...reachedBy]
    .filter(([file, reached]) => changed.has(file) || !reached.every(idNow))
    .map(([file]) => file);

  // An edit that no test runs can still keep its file from loading, so some test must load that.
  const loaded = new Set(
    stale.flatMap((file) => reachedBy.get(file) ?? []).map((id) => kept.points[id]?.path),
  );
  const edited = Object.entries(kept.points).filter(([id]) => !idNow(Number(id)));
  if (edited.some(([, { path }]) => !loaded.has(path))) return null;
  if (stale.length === 0 || stale.length === reachedBy.size) return null;

  const renumbered = (reached: number[]): number[] => reached.flatMap((id) => idNow(id) ?? []);
  const onLoad = Object.entries(reachedOnLoad).filter(([file]) => !stale.includes(file));
  const known = {
    ...kept.run,
    tests: tests
      .filter(({ file }) => !stale.includes(file))
      .map((test) => ({ ...test, reached: renumbered(test.reached) })),
    reachedOnLoad: Object.fromEntries(onLoad.map(([file, some]) => [file, renumbered(some)])),
  };
  return { known, stale };
}

/** A tool learns how a file's tests must be run by running them, so it does before their first break. */
export function catchingUp(session: Session, { known }: Recalled, timeoutMs: number): Session {
  const unrun = new Set(known.tests.map(({ file }) => file));
  const runs = new Map<string, Promise<Run>>();
  return {
    dropped: session.dropped,
    close: () => session.close(),
    async run(request) {
      const { select } = request;
      const named = select !== "all" && "tests" in select ? select.tests : [];
      const needed = [...new Set(named.map(({ file }) => file))];
      const files = needed.filter((file) => unrun.delete(file));
      if (files.length > 0) {
        const run = session.run({ select: { files }, timeoutMs });
        for (const file of files) runs.set(file, run);
      }
      await Promise.all(needed.map((file) => runs.get(file)));
      return session.run(request);
    },
  };
}
