import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, delimiter, join, sep } from "node:path";
import picomatch from "picomatch";
import { CliError } from "../../../platform/terminal.ts";
import type { Site } from "../tool.ts";
import junit4Text from "./java/Junit4.java.txt";
import platformText from "./java/Platform.java.txt";
import runnerText from "./java/Runner.java.txt";
import switchText from "./java/Switch.java.txt";
import type { AskJvm } from "./jvm.ts";
import { ask, type Command, tail } from "./process.ts";
import {
  type Built,
  fromRoot,
  type Listed,
  lineAt,
  listingTrial,
  once,
  pointCount,
  type Suite,
  type Verdict,
} from "./suite.ts";

/** A module whose tests are compiled, and how Surefire would run them. */
export interface Module {
  folder: string;
  testClasses: string;
  testSources: string[];
  classpath: string[];
  includes: string[];
  excludes: string[];
  jvmArgs: string[];
  env: Record<string, string>;
  workingDirectory: string;
}

/** Loading a test's classes anew in a warm JVM. */
const startMs = 40;

export function switchSource(site: Site): string {
  return switchText.replace("ASSAY_POINTS", pointCount(site));
}

function jdk(site: Site, program: string, args: string[], cwd: string): Command {
  const { env, signal } = site;
  return {
    program: env.JAVA_HOME ? join(env.JAVA_HOME, "bin", program) : program,
    args,
    cwd,
    env,
    signal,
  };
}

/** The folder of the runner's classes, compiled once for each version of JUnit. */
async function compileRunner(site: Site, { classpath, folder }: Module): Promise<string> {
  const jars = classpath.filter((path) =>
    /^(junit|opentest4j|apiguardian|hamcrest)/.test(basename(path)),
  );
  const has = (name: string): boolean => jars.some((path) => basename(path).startsWith(name));
  if (!has("junit-platform-launcher") && !has("junit-4"))
    throw new CliError(
      `${fromRoot(site, join(folder, "pom.xml"))} has neither JUnit 4 nor 5. Try: assay prove --test "mvn test"`,
    );

  const sources = {
    "Runner.java": runnerText,
    "Switch.java": switchText.replace("ASSAY_POINTS", "1"),
    "Framework.java": has("junit-platform-launcher") ? platformText : junit4Text,
  };
  const key = createHash("sha256")
    .update(JSON.stringify([sources, jars, site.env.JAVA_HOME]))
    .digest("hex");
  const classes = join(site.cache, `junit-${key.slice(0, 16)}`);
  if (existsSync(classes)) return classes;

  mkdirSync(site.cache, { recursive: true });
  const draft = mkdtempSync(`${classes}-`);
  try {
    for (const [name, text] of Object.entries(sources)) writeFileSync(join(draft, name), text);
    const args = [
      "-J-XX:TieredStopAtLevel=1",
      "-proc:none",
      "-source",
      "8",
      "-target",
      "8",
      "-d",
      ".",
    ];
    await ask(
      jdk(site, "javac", [...args, "-cp", jars.join(delimiter), ...Object.keys(sources)], draft),
      "mvn test",
    );
    if (!existsSync(classes)) renameSync(draft, classes);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return classes;
}

/** Surefire's patterns name a class's source or its class file, in any folder. */
function matcher(patterns: string[]): (path: string) => boolean {
  const globs = patterns.map(
    (pattern) => `**/${pattern.replace(/\.(java|class|\*)$/, "").replaceAll(".", "/")}`,
  );
  return globs.length > 0 ? picomatch(globs) : () => false;
}

export function testClassesOf({ testClasses, includes, excludes }: Module): string[] {
  if (!existsSync(testClasses)) return [];
  const included = matcher(
    includes.length > 0 ? includes : ["Test*", "*Test", "*Tests", "*TestCase"],
  );
  const excluded = matcher(excludes);
  return readdirSync(testClasses, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".class") && !path.includes("$"))
    .map((path) => path.slice(0, -".class".length).replaceAll(sep, "/"))
    .filter((path) => included(path) && !excluded(path))
    .map((path) => path.replaceAll("/", "."))
    .sort();
}

/** A method has many cases: it fails if one does, and passes if one does and none fails. */
function readVerdicts(lines: string[][]): Map<string, Verdict> {
  const verdicts = new Map<string, Verdict>();
  for (const [status, name = "", cause, message = ""] of lines) {
    const known = verdicts.get(name)?.status;
    if (known === "failed") continue;
    if (status === "passed" || (status === "skipped" && !known)) verdicts.set(name, { status });
    if (status === "failed")
      verdicts.set(name, {
        status,
        cause: cause === "assertion" ? cause : "exception",
        message: message.slice(0, 2000),
      });
  }
  return verdicts;
}

export async function moduleSuite(site: Site, module: Module, askJvm: AskJvm): Promise<Built> {
  const classpath = [await compileRunner(site, module), ...module.classpath];
  const folders = module.classpath.filter((path) => !path.endsWith(".jar"));
  const options = [
    "-ea",
    "-XX:TieredStopAtLevel=1",
    `-Dassay.points=${pointCount(site)}`,
    ...module.jvmArgs,
  ];
  const java = jdk(
    site,
    "java",
    [...options, "-cp", classpath.join(delimiter), "assay.Runner", ...folders],
    module.workingDirectory,
  );
  const command = { ...java, env: { ...java.env, ...module.env } };

  const list = await askJvm(command, ["list", "0", "true", ...testClassesOf(module)], listingTrial);
  if (list.lines.at(-1)?.[0] !== "done")
    throw new CliError(`The tests cannot start:\n${tail(list.output)}\nTry: mvn test`);

  const sourceOf = once((type: string) => {
    const path = `${type.split("$")[0]?.replaceAll(".", "/")}.java`;
    const place = module.testSources.map((root) => join(root, path)).find(existsSync);
    const file = fromRoot(site, place ?? join(module.folder, "pom.xml"));
    return { file, text: place ? readFileSync(place, "utf8") : "" };
  });
  const ids = new Set(list.lines.flatMap(([kind, id = ""]) => (kind === "listed" ? id : [])));
  const tests = [...ids].map((name): Listed => {
    const [type = "", method] = name.split("#");
    const { file, text } = sourceOf(type);
    const at = text.indexOf(` ${method}(`);
    const group = fromRoot(site, module.folder).slice(site.folder.length).replace(/^\//, "");
    return {
      id: `${group} ${name}`.trim(),
      name,
      group,
      file,
      line: at < 0 ? undefined : lineAt(text, at),
    };
  });

  const execute: Suite["execute"] = async (some, trial) => {
    const startedAt = performance.now();
    const fresh = trial.fresh || site.wired.length === 0;
    const fields = [
      "run",
      String(trial.broken ?? 0),
      String(!fresh),
      ...some.map(({ name }) => name),
    ];
    const { lines, output, timedOut } = await askJvm(command, fields, { ...trial, fresh });

    const verdicts = readVerdicts(lines);
    const [kind, reached = ""] = lines.at(-1) ?? [];
    return {
      ok: kind === "done" && ![...verdicts.values()].some(({ status }) => status === "failed"),
      verdicts,
      last: lines.findLast(([word]) => word === "began")?.[1],
      reached: kind === "done" && reached ? reached.split(",").map(Number) : [],
      output,
      timedOut,
      durationMs: performance.now() - startedAt,
    };
  };
  return { suites: [{ tests, startMs, execute }], unloaded: [] };
}
