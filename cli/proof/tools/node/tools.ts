import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { patternFor } from "../../../../core/proof/matching.ts";
import { git } from "../../../platform/git.ts";
import { cachedBuild, root } from "../../../platform/launch/build.js";
import { CliError, shellWords } from "../../../platform/terminal.ts";
import type { Session, Site, TestResult, TestTool } from "../tool.ts";
import { mirrorPackages } from "./packages.ts";
import { type Invocation, invocationOf, manifestIn, testCommands } from "./script.ts";
import { merged, NodeSession } from "./session.ts";

interface NodeTool {
  name: string;
  /** Its driver's name, and its package's unless Node itself has it. */
  driver: string;
  /** Its word in a script. */
  program: RegExp;
  configuration?: RegExp;
  together?: true;
  movable?: true;
  command: string;
  /** The arguments that pick one test. */
  pick(file: string, titles: string[]): string[];
}

const exactly = (titles: string[], between = " ") => titles.map(patternFor).join(between);

const tools: NodeTool[] = [
  {
    name: "Vitest",
    driver: "vitest",
    program: /(^|\/)vitest(\.mjs)?$/,
    configuration: /^vitest\.(config|workspace)\./,
    movable: true,
    command: "npx vitest run",
    // Versions differ in what they put between titles.
    pick: (file, titles) => [file, "-t", `${exactly(titles, ".+")}$`],
  },
  {
    name: "Jest",
    driver: "jest",
    program: /(^|\/)jest(\.js)?$/,
    configuration: /^jest\.config\./,
    movable: true,
    command: "npx jest",
    pick: (file, titles) => [file, "-t", `^${exactly(titles)}$`],
  },
  {
    name: "Mocha",
    driver: "mocha",
    program: /(^|\/)_?mocha(\.js)?$/,
    configuration: /^\.mocharc\./,
    together: true,
    command: "npx mocha",
    pick: (file, titles) => [file, "--grep", `^${exactly(titles)}$`],
  },
  {
    name: "node --test",
    driver: "node-test",
    program: /^--test$/,
    command: "node --test",
    pick: (file, titles) => ["--test-name-pattern", `^${exactly(titles)}$`, file],
  },
];

const inside = "cli/proof/tools/node/inside";

/** Bundles the programs that run inside test tools, for whichever Node the project uses. */
function buildPrograms(): Promise<string> {
  const programs = [
    "preload",
    "vitest-runner",
    "node-test-reporter",
    ...tools.map((tool) => tool.driver),
  ];
  return cachedBuild("drivers", [inside], async (outdir) =>
    (await import("esbuild")).build({
      entryPoints: programs.map((name) => join(root, inside, `${name}.ts`)),
      outdir,
      outExtension: { ".js": ".cjs" },
      bundle: true,
      platform: "node",
      target: "node18",
    }),
  );
}

function invocationsIn(folder: string, tool: NodeTool): Invocation[] {
  const commands = testCommands(manifestIn(folder) ?? {});
  const all = commands.flatMap((words) => invocationOf(words, tool.program) ?? []);

  // Runs that differ only in these have the same files, so the later would be started for nothing.
  const sameFiles = /--(env|environment|reporter)[= ]\S+|--(no-)?coverage\S*|\s/g;
  const choices = all.map(({ args }) => args.join(" ").replaceAll(sameFiles, ""));
  return all.filter((_, index) => choices.indexOf(choices[index] ?? "") === index);
}

/** The `test` script decides. Where it names no tool, the package's files and dependencies do. */
function isTestedBy(tool: NodeTool, folder: string): boolean {
  const manifest = manifestIn(folder);
  if (!manifest) return false;

  const named = tools.filter((each) => invocationsIn(folder, each).length > 0);
  if (named.length > 0 || !tool.configuration) return named.includes(tool);
  return (
    tool.driver in { ...manifest, ...manifest.dependencies, ...manifest.devDependencies } ||
    readdirSync(folder).some((name) => tool.configuration?.test(name))
  );
}

/** Node's own runner needs no manifest, where a person's command names it. */
function isNamedBy({ configuration, program }: NodeTool, command: string): boolean {
  return !configuration && command.split(" ").some((word) => program.test(word));
}

function isInstalled(name: string, folder: string): boolean {
  if (existsSync(join(folder, "node_modules", name))) return true;
  return dirname(folder) !== folder && isInstalled(name, dirname(folder));
}

function compileAlone(checkout: string): Promise<boolean> {
  const needsTypes = "const enum|emitDecoratorMetadata|astTransformers|jest-preset-angular";
  return git(checkout, "grep", "-qE", "--untracked", needsTypes).then(
    () => false,
    () => true,
  );
}

async function open(tool: NodeTool, site: Site): Promise<Session> {
  const [programs, filesCompileAlone] = await Promise.all([
    buildPrograms(),
    tool.driver === "jest" && compileAlone(site.checkout),
    mirrorPackages(site),
  ]);
  const folder = join(realpathSync.native(site.root), site.folder);
  if (tool.configuration && !isInstalled(tool.driver, folder)) {
    throw new CliError(
      `${tool.name} is not installed in ${site.folder || "this repository"}. ` +
        `Install the project's packages, then try \`${tool.command}\`.`,
    );
  }

  const besidePackages = join(folder, "node_modules/.assay");
  mkdirSync(besidePackages, { recursive: true });
  // Windows cannot remove a folder that a process is in.
  const movable = Boolean(tool.movable) && process.platform !== "win32";
  const shared = {
    movable,
    site,
    programs,
    driver: tool.driver,
    besidePackages,
    filesCompileAlone,
  };
  const invocations = invocationsIn(folder, tool);
  if (invocations.length === 0) invocations.push({ env: {}, nodeArgs: [], args: [] });
  return inTurn(
    invocations.map((each) => new NodeSession({ ...each, ...shared }, !!tool.together)),
  );
}

/** A script may run its tool several times. A test file belongs to the first run that has it. */
function inTurn(sessions: NodeSession[]): Session {
  return {
    dropped: new Set(),
    async run(request) {
      const runs = sessions.map((session, index) => session.run(request, sessions.slice(0, index)));
      return merged(await Promise.all(runs));
    },
    close: async () => void (await Promise.all(sessions.map((session) => session.close()))),
  };
}

function commandFor(tool: NodeTool, test?: TestResult): string {
  if (!test) return tool.command;
  const titles = [...(test.suite?.split(" > ") ?? []), test.name];
  return `${tool.command} ${shellWords(tool.pick(test.file, titles))}`;
}

export const nodeTools: TestTool[] = tools.map((tool) => ({
  name: tool.name,
  language: "javascript",
  tests: (checkout, folder, command = "") =>
    isTestedBy(tool, join(checkout, folder)) || (folder === "" && isNamedBy(tool, command)),
  command: (test) => commandFor(tool, test),
  open: (site) => open(tool, site),
}));
