import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { wire } from "../../core/proof/breaks/wire.ts";

export function folderOf(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "assay-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Opens a tool on a copy of these files, in which every line of the `changed` file is wired. */
export async function open(tool, files, { changed = "", cache = folderOf(), env = {} } = {}) {
  const lines = (files[changed] ?? "").split("\n");
  const numbers = lines.map((_, index) => index + 1);
  const wiring = (without) => wire(changed, files[changed], numbers, { firstId: 1, without });
  const wired = changed ? [await wiring([])] : [];
  const root = folderOf(changed ? { ...files, [changed]: wired[0].text } : files);

  const session = await tool.open({
    checkout: folderOf(files),
    root,
    folder: "",
    cache,
    env: { ...process.env, ...env },
    wired,
    rewire: async (_, without) => (await wiring(without)).text,
    signal: new AbortController().signal,
  });
  onTestFinished(() => session.close());

  const run = (request = {}) => session.run({ select: "all", timeoutMs: 60_000, ...request });
  const on = (code) => (point) => lines[point.line - 1].includes(code);
  const breaksOn = (code) => wired[0].breaks.filter(on(code));
  const reaching = ({ tests }, code) => {
    const { id } = wired[0].watches.find(on(code));
    return tests.filter(({ reached }) => reached.includes(id));
  };
  return { session, run, breaksOn, reaching };
}

export const byName = ({ tests }, field) =>
  Object.fromEntries(tests.map((each) => [each.name, each[field]]));

export const names = (tests) => tests.map(({ name }) => name).sort();
