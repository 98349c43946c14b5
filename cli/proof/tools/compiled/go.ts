import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, devNull } from "node:os";
import { dirname, join, posix, relative, resolve } from "node:path";
import pLimit from "p-limit";
import type { RunRequest, Site, TestTool } from "../tool.ts";
import { ask, type Command, finish, tail } from "./process.ts";
import { type CompileError, compileWired } from "./repair.ts";
import { openCompiled } from "./session.ts";
import {
  type Built,
  filesOf,
  fromRoot,
  type Listed,
  lineAt,
  listingTrial,
  type Outcome,
  once,
  type Project,
  pointCount,
  runBinary,
  type Suite,
  textAbove,
  type Verdict,
} from "./suite.ts";
import switchText from "./switch.go.txt";

/** As `go list` gives it. */
interface Package {
  ImportPath: string;
  Dir: string;
  Name: string;
  ForTest?: string;
  Deps?: string[];
  TestImports?: string[];
  XTestImports?: string[];
  TestGoFiles?: string[];
  XTestGoFiles?: string[];
}

const fields = "ImportPath,Dir,Name,ForTest,Deps,TestImports,XTestImports,TestGoFiles,XTestGoFiles";
const statuses: Record<string, Verdict["status"]> = { PASS: "passed", SKIP: "skipped" };

/** Under `-test.v=test2json`, this begins each line that the runner itself prints. */
const frame = "\x16";

function readVerdicts(output: string): Pick<Outcome, "verdicts" | "last"> {
  const verdicts = new Map<string, Verdict>();
  const said = new Map<string, string>();
  let last: string | undefined;

  for (const part of output.split(frame).slice(1)) {
    const [heading = "", ...rest] = part.split("\n");
    const [mark, verb = "", path] = heading.trim().split(/ +/);
    if (!path || (mark !== "===" && mark !== "---")) continue;

    const [name = ""] = path.split("/");
    last = name;
    const failure = verb === "FAIL:" && path !== name ? `${path} failed\n` : "";
    said.set(name, `${said.get(name) ?? ""}${failure}${rest.join("\n")}`);
    if (mark === "---" && path === name)
      verdicts.set(name, { status: statuses[verb.slice(0, -1)] ?? "failed" });
  }

  for (const [name, verdict] of verdicts) {
    if (verdict.status !== "failed") continue;
    const text = said.get(name) ?? "";
    const panic = text.indexOf("panic: ");
    verdict.cause = panic >= 0 ? "exception" : "assertion";
    verdict.message = text.slice(Math.max(panic, 0)).trim().slice(0, 2000);
  }
  return { verdicts, last };
}

async function openProject(site: Site, scratch: string): Promise<Project> {
  const cwd = join(site.root, site.folder);
  const env = { ...site.env };
  if (env.GOWORK !== "off") delete env.GOWORK;
  const go = (...args: string[]): Command => ({
    program: "go",
    args,
    cwd,
    env,
    signal: site.signal,
  });

  const modules = existsSync(join(cwd, "go.work"))
    ? (await ask(go("list", "-m", "-f", "{{.Dir}}"), goTest.command())).trim().split("\n")
    : ["."];
  const patterns = modules.map((folder) => `${folder}/...`);
  const listing = await ask(
    go("list", "-e", "-test", "-buildvcs=false", `-json=${fields}`, ...patterns),
    goTest.command(),
  );
  const listed: Package[] = JSON.parse(`[${listing.replaceAll("}\n{", "},{")}]`);
  const byPath = new Map(listed.map((each) => [each.ImportPath, each]));
  const packages = listed.filter((each) => !each.ForTest && !each.ImportPath.endsWith(".test"));

  /** The innermost package around a file, which may be test data or an embedded file. */
  function packageOf(path: string): Package | undefined {
    const around = packages.filter(({ Dir }) => join(site.root, path).startsWith(join(Dir, "/")));
    return around.sort((one, other) => other.Dir.length - one.Dir.length)[0];
  }

  function errorsIn(output: string): CompileError[] {
    return output.split("\n").flatMap((text) => {
      const [, path, line, column] = /^([^\s:][^:]*):(\d+):(\d+): /.exec(text) ?? [];
      if (!path) return [];
      return {
        path: fromRoot(site, resolve(cwd, path)),
        line: Number(line),
        column: Number(column),
      };
    });
  }

  const files = site.wired.filter(({ language }) => language === "go");
  const folders = new Set(files.map(({ path }) => dirname(join(site.root, path))));
  const wired = packages.filter(({ Dir, Name }) => Name && folders.has(Dir));
  for (const { Dir, Name } of wired) {
    const text = switchText.replace("package assay", `package ${Name}`);
    writeFileSync(join(Dir, "assay_switch.go"), text.replace("assayPoints", pointCount(site)));
  }

  // Go's own build cache is used: it is keyed by content, and already holds the standard library.
  const flags = ["-buildvcs=false", "-ldflags=-s -w"];
  const folderOf = (module: string) => posix.join(relative(cwd, resolve(cwd, module)), "...");
  flags.push(...modules.map((module) => `-gcflags=./${folderOf(module)}=-e -dwarf=false`));
  const limit = pLimit(availableParallelism());
  const hasTests = ({ ImportPath }: Package): boolean => byPath.has(`${ImportPath}.test`);
  const programOf = (tested: Package): string => join(scratch, `${packages.indexOf(tested)}.test`);
  const linker = () =>
    once((tested: Package) => {
      const args = ["-c", "-vet=off", ...flags, "-o", programOf(tested), tested.ImportPath];
      return limit(finish, go("test", ...args));
    });

  // A package is compiled anew with its tests, so building those is the quickest check of its wiring.
  let link = linker();
  const dropped = await compileWired(site, files, async () => {
    link = linker();
    const tested = wired.filter(hasTests);
    const links = await Promise.all(tested.map(link));
    const errors = links.flatMap(({ output }) => errorsIn(output));
    if (errors.some((error) => files.some(({ path }) => path === error.path))) return errors;

    const unchecked = wired.filter((each) => !links[tested.indexOf(each)]?.ok);
    if (unchecked.length === 0) return [];
    const paths = unchecked.map(({ ImportPath }) => ImportPath);
    return errorsIn((await finish(go("build", ...flags, "-o", devNull, ...paths))).output);
  });

  async function compile(tested: Package): Promise<Built> {
    const { ImportPath, Dir, TestGoFiles = [], XTestGoFiles = [] } = tested;
    const testFiles = [...TestGoFiles, ...XTestGoFiles].map((name) =>
      fromRoot(site, join(Dir, name)),
    );
    const unloaded = (output: string): Built => {
      const named = testFiles.filter((file) => errorsIn(output).some(({ path }) => path === file));
      const others = testFiles.filter((file) => !named.includes(file));
      const message = output.trim().slice(0, 2000);
      return { suites: [], unloaded: [...named, ...others].map((file) => ({ file, message })) };
    };

    const program = programOf(tested);
    const build = await link(tested);
    if (!build.ok) return unloaded(build.output);

    const binary = (args: string[]): Command => ({ ...go(...args), program, cwd: Dir });
    const list = await runBinary(
      binary(["-test.list=^(Test|Example|Fuzz)"]),
      scratch,
      listingTrial,
    );
    if (!list.ok) return unloaded(tail(list.output));

    const sources = testFiles.map((file) => ({
      file,
      text: readFileSync(join(site.root, file), "utf8"),
    }));
    const names = new Set(
      list.stdout.split("\n").filter((name) => /^(Test|Example|Fuzz)/.test(name)),
    );
    const tests = [...names].flatMap((name): Listed[] => {
      const opening = `func ${name}(`;
      const source = sources.find(({ text }) => text.includes(opening));
      if (!source) return [];
      const line = lineAt(source.text, source.text.indexOf(opening));
      return [{ id: `${ImportPath}.${name}`, name, group: ImportPath, file: source.file, line }];
    });

    const execute: Suite["execute"] = async (some, trial) => {
      const args = ["-test.v=test2json", "-test.paniconexit0"];
      if (some !== tests) args.push(`-test.run=^(${some.map(({ name }) => name).join("|")})$`);
      if (trial.broken !== undefined) args.push("-test.failfast");
      const ended = await runBinary(binary(args), scratch, trial);
      const output = ended.output.replaceAll(frame, "");
      return { ...ended, ...readVerdicts(ended.output), output };
    };
    const suite = { tests, startMs: list.durationMs, reachedAtStart: list.reached, execute };
    return { suites: [suite], unloaded: [] };
  }

  function selected(select: RunRequest["select"]): Package[] {
    const tested = packages.filter(hasTests);
    if (select === "all") return tested;

    const paths = filesOf(select);
    const owners = paths.map(packageOf);
    if (!("relatedTo" in select)) return tested.filter((each) => owners.includes(each));
    if (paths.some((path) => !path.endsWith(".go"))) return tested;

    const changed = new Set(owners.map((each) => each?.ImportPath));
    return tested.filter(({ ImportPath, TestImports = [], XTestImports = [] }) => {
      const linked = (byPath.get(`${ImportPath}.test`)?.Deps ?? []).map(
        (path) => path.split(" ")[0],
      );
      // Tests that start programs may build any package of the project.
      const startsPrograms = [...TestImports, ...XTestImports].includes("os/exec");
      return startsPrograms || [ImportPath, ...linked].some((path) => changed.has(path));
    });
  }

  const built = once(compile);
  return { dropped, build: (select) => Promise.all(selected(select).map(built)) };
}

export const goTest: TestTool = {
  name: "go test",
  language: "go",
  tests(checkout, folder) {
    if (existsSync(join(checkout, folder, "go.work"))) return true;
    if (!existsSync(join(checkout, folder, "go.mod"))) return false;

    return !textAbove(checkout, folder, "go.work").some(({ at, text }) =>
      text.split(/[\s"()]+/).some((word) => word && posix.join(at, word, ".") === folder),
    );
  },
  command: (test) => (test ? `go test -run '^${test.name}$' ${test.group}` : "go test ./..."),
  open: (site) => openCompiled(site, openProject),
};
