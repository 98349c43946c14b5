import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import type { RunRequest, Site, TestTool } from "../tool.ts";
import { binarySuite, docSuite, type Target } from "./libtest.ts";
import { ask, type Command, finish, jsonLines, tail } from "./process.ts";
import { type CompileError, compileWired } from "./repair.ts";
import { openCompiled } from "./session.ts";
import {
  type Built,
  filesOf,
  fromRoot,
  type Project,
  pointCount,
  takeReached,
  textAbove,
} from "./suite.ts";
import switchText from "./switch.rs.txt";

/** As `cargo metadata` gives it. */
interface Crate {
  id: string;
  name: string;
  manifest_path: string;
  targets: Target[];
  dependencies: { path?: string }[];
}

interface Span {
  file_name: string;
  line_start: number;
  column_start: number;
  is_primary: boolean;
  expansion: { span: Span } | null;
}

interface Message {
  manifest_path?: string;
  target?: Target;
  profile?: { test: boolean };
  executable?: string | null;
  message?: { level: string; rendered: string; spans: Span[] };
}

interface Compilation {
  messages: Message[];
  /** Cargo's own words, if it failed. */
  failure: string | null;
}

/** Stands in for a test binary, to learn the environment that Cargo would give it. */
const tellEnvironment = "console.log(JSON.stringify({program:process.argv[1],env:process.env}))";

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/**
 * A target folder that no other session is using. Cargo gives the crates of two copies the same
 * file names, so a shared folder would let one copy run the other's tests.
 */
function leaseTarget(site: Site): { folder: string; release(): void } {
  for (let slot = 0; ; slot++) {
    const folder = join(
      site.cache,
      "cargo",
      `${site.wired.length > 0 ? "wired" : "plain"}-${slot}`,
    );
    const lock = join(folder, "assay.pid");
    mkdirSync(folder, { recursive: true });
    const holder = existsSync(lock) && Number(readFileSync(lock, "utf8"));
    if (holder && !isRunning(holder)) rmSync(lock, { force: true });
    try {
      writeFileSync(lock, String(process.pid), { flag: "wx" });
      return { folder, release: () => rmSync(lock, { force: true }) };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}

/** Cargo judges by times, and the target folder may hold a later build of another copy. */
function touchSources(folder: string): void {
  const now = new Date();
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) touchSources(path);
    else if (entry.isFile() && entry.name.endsWith(".rs")) utimesSync(path, now, now);
  }
}

function capLints(env: Site["env"], flags: string): Site["env"] {
  // Cargo reads only the first of these that is set, and adds the last to its configuration files.
  const encoded = `CARGO_ENCODED_${flags}`;
  const name = [encoded, flags].find((each) => each in env) ?? `CARGO_BUILD_${flags}`;
  const words = [env[name], "--cap-lints=warn"].filter(Boolean);
  return { [name]: words.join(name === encoded ? "\x1f" : " ") };
}

function environment({ env }: Site, target: string): Site["env"] {
  return {
    ...env,
    ...capLints(env, "RUSTFLAGS"),
    ...capLints(env, "RUSTDOCFLAGS"),
    CARGO_TARGET_DIR: target,
    CARGO_BUILD_BUILD_DIR: target,
    CARGO_PROFILE_DEV_DEBUG: "false",
    CARGO_PROFILE_TEST_DEBUG: "false",
    CARGO_TERM_COLOR: "never",
    RUST_BACKTRACE: "0",
  };
}

function flagsOf({ kind: [kind = ""], name }: Target): string[] {
  return ["bin", "test", "example", "bench"].includes(kind) ? [`--${kind}`, name] : ["--lib"];
}

async function openProject(site: Site, scratch: string): Promise<Project> {
  const cwd = join(site.root, site.folder);
  const metadata = ["metadata", "--no-deps", "--format-version=1"];
  const plain: Command = {
    program: "cargo",
    args: metadata,
    cwd,
    env: site.env,
    signal: site.signal,
  };
  const { packages: crates }: { packages: Crate[] } = JSON.parse(await ask(plain, cargo.command()));

  // A library often ignores its lock file, and without one Cargo would choose new versions.
  const lock = join(site.checkout, site.folder, "Cargo.lock");
  if (existsSync(lock) && !existsSync(join(cwd, "Cargo.lock")))
    writeFileSync(join(cwd, "Cargo.lock"), readFileSync(lock));

  const target = leaseTarget(site);
  site.signal.addEventListener("abort", target.release);
  touchSources(site.root);
  const env = environment(site, target.folder);
  const command = (...args: string[]): Command => ({ ...plain, args, env });
  const folderOf = (crate: Crate): string => dirname(crate.manifest_path);
  const naming = (some: Crate[]): string[] => some.flatMap(({ id }) => ["--package", id]);

  function owners(paths: string[]): Crate[] {
    const innermostFirst = crates.toSorted(
      (one, other) => folderOf(other).length - folderOf(one).length,
    );
    const found = paths.map((path) =>
      innermostFirst.find((crate) => join(site.root, path).startsWith(join(folderOf(crate), "/"))),
    );
    return found.includes(undefined) ? crates : crates.filter((crate) => found.includes(crate));
  }

  function selected(select: RunRequest["select"]): Crate[] {
    if (select === "all") return crates;
    const found = new Set(owners(filesOf(select)));
    for (const used of "relatedTo" in select ? found : []) {
      for (const crate of crates)
        if (crate.dependencies.some(({ path }) => path === folderOf(used))) found.add(crate);
    }
    return crates.filter((crate) => found.has(crate));
  }

  const reachedFile = join(scratch, "reached-in-build");
  async function compile(some: Crate[], targets = ["--tests"]): Promise<Compilation> {
    const args = [...targets, "--profile=test", "--keep-going", "--message-format=json"];
    const build = command("build", ...args, ...naming(some));
    const ended = await finish({ ...build, env: { ...env, ASSAY_REACHED: reachedFile } });
    const words = ended.output.split("\n").filter((line) => !line.startsWith("{"));
    const failure = ended.ok ? null : tail(words.join("\n"));
    return { messages: jsonLines(ended.stdout, '{"reason"'), failure };
  }

  function errorsIn({ messages }: Compilation): CompileError[] {
    const errors = messages.flatMap(({ message }) => (message?.level === "error" ? [message] : []));
    const outward = (span: Span): Span[] => [
      span,
      ...(span.expansion ? outward(span.expansion.span) : []),
    ];
    return errors
      .flatMap(({ spans }) => spans.filter((span) => span.is_primary).flatMap(outward))
      .map((span) => ({
        path: fromRoot(site, resolve(cwd, span.file_name)),
        line: span.line_start,
        column: span.column_start,
      }));
  }

  /** By crate, each of which is built once. */
  const built = new Map<Crate, Promise<Built[]>>();

  async function environments(
    some: Crate[],
    binaries: Message[],
  ): Promise<Map<string, Command["env"]>> {
    const flags = new Set(
      binaries.flatMap(({ target }) => (target ? flagsOf(target).join("=") : [])),
    );
    if (flags.size === 0) return new Map();
    const runner = `target.'cfg(all())'.runner=${JSON.stringify([process.execPath, "-e", tellEnvironment])}`;
    const { stdout } = await finish(command("test", "--config", runner, ...naming(some), ...flags));
    const told = jsonLines<Pick<Command, "program" | "env">>(stdout, '{"program"');
    return new Map(told.map((each) => [each.program, each.env]));
  }

  function list(some: Crate[], compiling: Promise<Compilation>): Promise<Built[]>[] {
    const prepared = compiling.then(async (compilation) => {
      const binaries = compilation.messages.filter((each) => each.profile?.test && each.executable);
      return { ...compilation, binaries, envs: await environments(some, binaries) };
    });

    async function suitesOf(crate: Crate): Promise<Built[]> {
      const { messages, failure, binaries, envs } = await prepared;
      const errors = messages.filter(({ message }) => message?.level === "error");
      const suites = crate.targets.map(async (target): Promise<Built[]> => {
        const own = (message: Message): boolean => message.target?.src_path === target.src_path;
        const group = ["-p", crate.name, ...flagsOf(target)].join(" ");
        const program = binaries.find(own)?.executable;
        if (!program) {
          if (!failure || !target.test || target["required-features"]) return [];
          const said = (errors.some(own) ? errors.filter(own) : errors).map(
            (each) => each.message?.rendered,
          );
          const message = [...new Set(said)].join("").slice(0, 2000) || failure;
          return [{ suites: [], unloaded: [{ file: fromRoot(site, target.src_path), message }] }];
        }

        const ownEnv = envs.get(program) ?? { ...env, CARGO_MANIFEST_DIR: folderOf(crate) };
        const binary = { ...plain, program, args: [], cwd: folderOf(crate), env: ownEnv };
        return [await binarySuite(site, scratch, target, group, binary)];
      });

      const library = crate.targets.find(({ doctest }) => doctest);
      const docs = command("test", "--doc", ...naming([crate]));
      const broken = errors.some(({ target }) => target && flagsOf(target)[0] === "--lib");
      if (library && !broken && (!failure || binaries.length > 0))
        suites.push(
          Promise.all([docSuite(site, scratch, library, `-p ${crate.name} --doc`, docs)]),
        );
      return (await Promise.all(suites)).flat();
    }

    return some.map(suitesOf);
  }

  function remember(some: Crate[], compiling: Promise<Compilation>): void {
    for (const [at, suites] of list(some, compiling).entries())
      built.set(some[at] as Crate, suites);
  }

  /** The crates with only these files' targets, if each is the root of an integration test. */
  function narrowed(some: Crate[], files: string[]): Crate[] | undefined {
    const named = ({ kind, src_path }: Target): boolean =>
      kind.includes("test") && files.includes(fromRoot(site, src_path));
    const narrow = some.map((crate) => ({ ...crate, targets: crate.targets.filter(named) }));
    const targets = narrow.flatMap((crate) => crate.targets);
    const plainly = targets.every((target) => target.test && !target["required-features"]);
    return plainly && targets.length === files.length ? narrow : undefined;
  }

  const files = site.wired.filter(({ language }) => language === "rust");
  const paths = files.map(({ path }) => path);
  const module = switchText.replaceAll("ASSAY_POINTS", pointCount(site));
  const roots = new Set(
    owners(paths).flatMap(({ targets }) => targets.map((each) => fromRoot(site, each.src_path))),
  );
  for (const root of roots) {
    const place = join(site.root, root);
    if (!readFileSync(place, "utf8").includes("mod __assay")) appendFileSync(place, module);
  }

  const related = selected({ relatedTo: paths });
  let latest: Compilation | undefined;
  const dropped = await compileWired(
    site,
    files,
    async () => {
      if (related.length === 0) return [];
      latest = await compile(related);
      return errorsIn(latest);
    },
    (path, text) => (roots.has(path) ? text + module : text),
  );
  const reachedInBuild = takeReached(reachedFile);
  for (const { id } of files.flatMap(({ breaks }) => breaks))
    if (reachedInBuild.includes(id)) dropped.add(id);

  async function build(select: RunRequest["select"]): Promise<Built[]> {
    if (latest) remember(related, Promise.resolve(latest));
    latest = undefined;
    const some = selected(select);
    const missing = some.filter((crate) => !built.has(crate));
    const unbuilt = select !== "all" && "files" in select && built.size === 0;
    const narrow = unbuilt && missing.length > 0 && narrowed(missing, select.files);
    if (narrow) {
      const flags = narrow.flatMap(({ targets }) => targets.flatMap(flagsOf));
      return (await Promise.all(list(narrow, compile(narrow, flags)))).flat();
    }

    if (missing.length > 0) remember(missing, compile(missing));
    await Promise.all(built.values());
    return (await Promise.all(some.map((crate) => built.get(crate) ?? []))).flat();
  }
  return { dropped, reachedInBuild, build };
}

export const cargo: TestTool = {
  name: "Cargo",
  language: "rust",
  tests(checkout, folder) {
    const manifest = join(checkout, folder, "Cargo.toml");
    if (!existsSync(manifest)) return false;
    if (readFileSync(manifest, "utf8").includes("[workspace")) return true;

    const workspace = textAbove(checkout, folder, "Cargo.toml").find(({ text }) =>
      text.includes("[workspace"),
    );
    if (!workspace) return true;
    const [, excluded = ""] =
      /^exclude *= *\[([^\]]{0,5000})/m.exec(
        workspace.text.slice(workspace.text.indexOf("[workspace")),
      ) ?? [];
    const names = excluded.split(/["']/).filter((_, index) => index % 2 === 1);
    return names.some((name) => `${folder}/`.startsWith(posix.join(workspace.at, name, "/")));
  },
  command(test) {
    if (!test) return "cargo test";
    return `cargo test ${test.group}${test.group?.endsWith("--doc") ? "" : ` -- --exact ${test.name}`}`;
  },
  open: (site) => openCompiled(site, openProject),
};
