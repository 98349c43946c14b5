import { digestOf } from "../../../core/platform/digest.ts";
import type { TestResult } from "../tools/tool.ts";
import type { Head } from "./head.ts";
import type { Scope } from "./scope.ts";
import type { Suite } from "./suite.ts";
import { commentOrBlank } from "./wiring.ts";

/**
 * Makes a digest of all that a test's result rests on: the base, its own file, the changed
 * statements that it runs, and every other changed line, since nothing tells who depends on those.
 */
export async function signer(
  suite: Suite,
  { targets, run }: Head,
  scope: Scope,
): Promise<(test: TestResult) => string> {
  const { change } = suite.setting;
  if (suite.tool.blind) return ({ id }) => digestOf([change.head, id]);

  const watched = new Map<number, string[]>();
  const loose: string[] = [];
  for (const { path, plain, watches, file } of targets) {
    const lines = plain.split("\n");
    const narrowestFirst = watches.toSorted((a, b) => a.endLine - a.line - (b.endLine - b.line));
    for (const hunk of file.hunks) {
      const removed = hunk.lines.flatMap(({ oldLine }) => oldLine ?? []);
      const added = hunk.lines.flatMap(({ newLine }) => newLine ?? []);
      if (added.length === 0) loose.push(`${path} less ${removed}`);
      for (const number of added) {
        const text = lines[number - 1] ?? "";
        if (commentOrBlank.test(text) && removed.length === 0) continue;
        const said = `${path} ${removed} ${text}`;
        const watch = narrowestFirst.find((one) => one.line <= number && number <= one.endLine);
        if (watch) watched.set(watch.id, [...(watched.get(watch.id) ?? []), said]);
        else loose.push(said);
      }
    }
  }

  const blobs = await suite.blobs();
  const apart = new Set([...targets, ...scope.tests].map(({ path }) => path));
  const statements = (ids: number[]): string[] =>
    [...new Set(ids)].sort((a, b) => a - b).flatMap((id) => watched.get(id) ?? []);
  const shared = digestOf([
    change.base,
    loose,
    [...blobs].filter(([path]) => !apart.has(path)),
    statements(Object.values(run.reachedOnLoad).flat()),
  ]);

  const known = new Map<TestResult, string>();
  return (test) => {
    const signature =
      known.get(test) ??
      digestOf([shared, test.id, blobs.get(test.file) ?? "", statements(test.reached)]);
    known.set(test, signature);
    return signature;
  };
}
