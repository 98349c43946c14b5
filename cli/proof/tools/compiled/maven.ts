import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { CliError } from "../../../platform/terminal.ts";
import type { RunRequest, Site, TestTool } from "../tool.ts";
import { type Module, moduleSuite, switchSource, testClassesOf } from "./junit.ts";
import { jvmPool } from "./jvm.ts";
import { ask, type Command, finish, missing, tail } from "./process.ts";
import { type CompileError, compileWired } from "./repair.ts";
import { openCompiled } from "./session.ts";
import { type Built, filesOf, fromRoot, once, type Project, textAbove } from "./suite.ts";

/** Checks of style and licence, which wired code would fail, and work that no test needs. */
const skipped = [
  "checkstyle",
  "spotless.check",
  "spotless.apply",
  "formatter",
  "fmt",
  "impsort",
  "rat",
  "license",
  "enforcer",
  "jacoco",
  "animal.sniffer",
  "pmd",
  "spotbugs",
  "forbiddenapis",
  "maven.javadoc",
  "maven.buildNumber",
  "maven.gitcommitid",
];

/** Builds in which test files that do not compile are set aside, so that the others can run. */
const testBuilds = 4;

type Parameters = Record<string, string | undefined>;

/** With `-X`, Maven prints each goal's parameters as it has worked them out. No plugin is needed. */
function parametersOf(log: string, plugin: string, goal: string): Parameters[] {
  return log.split("[DEBUG] Configuring mojo ").flatMap((part) => {
    const [heading = "", ...lines] = (part.split("[DEBUG] -- end configuration --")[0] ?? "").split(
      /\[DEBUG\] {3}\([fs]\) /,
    );
    if (!heading.includes(`:${plugin}:`) || !heading.includes(`:${goal}' with`)) return [];
    const pairs = lines
      .map((line) => line.split(" = "))
      .map(([name, ...value]) => [name, value.join(" = ").trim()]);
    return Object.fromEntries(pairs);
  });
}

function items(value = ""): string[] {
  return value.slice(1, -1).split(", ").filter(Boolean);
}

function modulesIn(log: string): Module[] {
  const compilers = parametersOf(log, "maven-compiler-plugin", "testCompile");
  const modules = parametersOf(log, "maven-surefire-plugin", "test").flatMap(
    (surefire): Module[] => {
      const {
        basedir: folder = "",
        testClassesDirectory: testClasses = "",
        argLine = "",
      } = surefire;
      const compiler = compilers.find(({ outputDirectory }) => outputDirectory === testClasses);
      if (!compiler || surefire.skip === "true") return [];

      // "@{name}" is a property that a plugin sets late, nearly always for a coverage agent.
      const words = argLine.match(/(?:[^\s"]|"[^"]{0,2000}"){1,2000}/g) ?? [];
      const properties = [...items(surefire.systemPropertyVariables), `basedir=${folder}`];
      for (const name of ["groups", "excludedGroups"])
        if (surefire[name]) properties.push(`assay.${name}=${surefire[name]}`);
      const variables = items(surefire.environmentVariables).map((pair) => pair.split("="));

      const module = {
        folder,
        testClasses,
        testSources: items(compiler.compileSourceRoots),
        classpath: [
          ...items(compiler.testPath ?? compiler.classpathElements),
          ...items(surefire.additionalClasspathElements),
        ],
        includes: items(surefire.includes),
        excludes: items(surefire.excludes),
        jvmArgs: [
          ...words.filter((word) => !/[@$]\{/.test(word)).map((word) => word.replaceAll('"', "")),
          ...properties.map((property) => `-D${property}`),
        ],
        env: Object.fromEntries(variables.map(([name, ...value]) => [name, value.join("=")])),
        workingDirectory: surefire.workingDirectory ?? folder,
      };
      return testClassesOf(module).length > 0 ? [module] : [];
    },
  );
  return modules.filter(
    (one, at) => at === modules.findIndex(({ folder }) => folder === one.folder),
  );
}

/** Writes the switch beside the packages of each wired module. */
function supplySwitch(site: Site): void {
  const roots = new Map<string, string>();
  for (const { path, text } of site.wired.filter(({ language }) => language === "java")) {
    const [, name] = /^package ([\w.]{1,500});/m.exec(text) ?? [];
    const root = posix.join(posix.dirname(path), ...(name?.split(".") ?? []).map(() => ".."));
    const module = textAbove(site.root, path, "pom.xml")[0]?.at ?? "";
    if (root.length < (roots.get(module)?.length ?? Infinity)) roots.set(module, root);
  }
  for (const root of roots.values()) {
    mkdirSync(join(site.root, root, "assay"), { recursive: true });
    writeFileSync(join(site.root, root, "assay/Switch.java"), switchSource(site));
  }
}

/** What a pom says outright cannot be overruled from the command line. */
function allowWarnings(site: Site): void {
  for (const { path } of site.wired) {
    for (const { at, text } of textAbove(site.root, path, "pom.xml")) {
      const lenient = text
        .replaceAll("-Werror", "-nowarn")
        .replaceAll("<failOnWarning>true", "<failOnWarning>false");
      if (lenient !== text) writeFileSync(join(site.root, at, "pom.xml"), lenient);
    }
  }
}

async function openProject(site: Site): Promise<Project> {
  const cwd = join(site.root, site.folder);
  // The quick compiler's frames are larger, and javac recurses once for each `+` of a long string.
  const quickly = "-XX:TieredStopAtLevel=1 -Xss64m";
  const env = { ...site.env, MAVEN_OPTS: `${quickly} ${site.env.MAVEN_OPTS ?? ""}` };
  const onPath = (site.env.PATH ?? "").split(":").some((folder) => existsSync(join(folder, "mvn")));
  const program = !onPath && existsSync(join(cwd, "mvnw")) ? join(cwd, "mvnw") : "mvn";
  const mvn = (...args: string[]): Command => ({
    program,
    args: ["--batch-mode", "-Dstyle.color=never", ...args],
    cwd,
    env,
    signal: site.signal,
  });

  let log = "";
  let failure: string | null = null;
  let errors: (CompileError & { text: string })[] = [];
  async function compile(): Promise<CompileError[]> {
    const skips = skipped.map((name) => `-D${name}.skip=true`);
    const build = mvn(
      "-X",
      "-T1",
      "--fail-at-end",
      "-DskipTests",
      "-Dmaven.compiler.failOnWarning=false",
      ...skips,
      "test",
    );
    const ended = await finish(build).catch(missing(build, maven.command()));
    log = ended.stdout;
    const said = ended.output.split("\n").filter((line) => line.startsWith("[ERROR] "));
    failure = ended.ok ? null : said.slice(0, 10).join("\n").slice(0, 2000) || tail(ended.output);
    errors = [...new Set(said)].flatMap((text) => {
      const [, path, line, column] = /^\[ERROR\] (\/[^:]*):\[(\d+),(\d+)\]/.exec(text) ?? [];
      return path
        ? { path: fromRoot(site, path), line: Number(line), column: Number(column), text }
        : [];
    });
    return errors;
  }

  supplySwitch(site);
  allowWarnings(site);
  const dropped = await compileWired(
    site,
    site.wired.filter(({ language }) => language === "java"),
    compile,
  );

  const unloaded: Built["unloaded"] = [];
  const aside = new Map<string, Buffer>();
  for (let build = 1; failure; build++) {
    const roots = parametersOf(log, "maven-compiler-plugin", "testCompile").flatMap((each) =>
      items(each.compileSourceRoots),
    );
    const files = new Set(errors.map(({ path }) => path));
    const inTests = [...files].every((path) =>
      roots.some((root) => join(site.root, path).startsWith(root)),
    );
    if (files.size === 0) throw new CliError(`The tests cannot start:\n${failure}\nTry: mvn test`);

    for (const file of files) {
      const message = errors
        .filter(({ path }) => path === file)
        .map(({ text }) => text)
        .join("\n");
      unloaded.push({ file, message: message.slice(0, 2000) });
    }
    if (!inTests || build === testBuilds) break;
    for (const place of [...files].map((file) => join(site.root, file))) {
      aside.set(place, readFileSync(place));
      rmSync(place);
    }
    await compile();
  }
  for (const [place, content] of aside) writeFileSync(place, content);

  /** Surefire brings JUnit 5's launcher and engine itself, so a project seldom names them. */
  async function withLauncher(module: Module): Promise<Module> {
    const classpath = [...module.classpath];
    const jarOf = (name: string): string | undefined =>
      classpath.find((path) => basename(dirname(dirname(path))) === name);
    const wanted = [
      ["org.junit.platform", "junit-platform-commons", "junit-platform-launcher"],
      ["org.junit.platform", "junit-platform-commons", "junit-platform-engine"],
      ["org.junit.jupiter", "junit-jupiter-api", "junit-jupiter-engine"],
    ] as const;
    for (const [group, sibling, name] of wanted) {
      const beside = jarOf(sibling);
      if (!beside || jarOf(name)) continue;
      const version = basename(dirname(beside));
      const jar = resolve(beside, "../../..", name, version, `${name}-${version}.jar`);
      if (!existsSync(jar))
        await ask(
          mvn("-N", "dependency:get", `-Dartifact=${group}:${name}:${version}`),
          maven.command(),
        );
      classpath.push(jar);
    }
    return { ...module, classpath };
  }

  const modules = modulesIn(log);
  function selected(select: RunRequest["select"]): Module[] {
    if (select === "all") return modules;
    const folders = filesOf(select).map((path) =>
      join(site.root, textAbove(site.root, path, "pom.xml")[0]?.at ?? ""),
    );
    return modules.filter(({ folder, classpath }) =>
      folders.some(
        (changed) =>
          join(changed, "/") === join(folder, "/") ||
          ("relatedTo" in select && classpath.some((path) => path.startsWith(join(changed, "/")))),
      ),
    );
  }

  const askJvm = jvmPool();
  const built = once(async (module: Module) =>
    moduleSuite(site, await withLauncher(module), askJvm),
  );
  async function build(select: RunRequest["select"]): Promise<Built[]> {
    const all: Built[] = [{ suites: [], unloaded }];
    for (const module of selected(select)) all.push(await built(module));
    return all;
  }
  return { dropped, build };
}

export const maven: TestTool = {
  name: "Maven",
  language: "java",
  tests: (checkout, folder) =>
    existsSync(join(checkout, folder, "pom.xml")) &&
    !textAbove(checkout, folder, "pom.xml").some(({ at, text }) =>
      text.includes(`<module>${posix.relative(at, folder)}<`),
    ),
  command(test) {
    if (!test) return "mvn test";
    const module = test.group
      ? ` -pl ${test.group} -am -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false`
      : "";
    return `mvn test -Dtest='${test.name}'${module}`;
  },
  open: (site) => openCompiled(site, openProject),
};
