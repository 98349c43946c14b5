import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { execaSync } from "execa";
import { parse } from "../../../core/platform/syntax/tree.ts";
import { readReport } from "../../../core/proof/reports/read.ts";
import { git } from "./clone.ts";

// A peer readies a clone, untimed. It gives its command, the exit codes of a whole run, and a way
// to read the mutants that no test caught (and to count all, if it also runs with none); or else the reason why it cannot run.

const cores = String(availableParallelism());
const jsonAt = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

function rangesOf(lines) {
  const starts = lines.filter((line) => !lines.includes(line - 1));
  const ends = lines.filter((line) => !lines.includes(line + 1));
  return starts.map((start, index) => `${start}-${ends[index]}`);
}

function stryker({ repo, tool, test, changed, scratch }) {
  const plugin = join(repo, `node_modules/@stryker-mutator/${tool}-runner/dist/src/index.js`);
  if (!existsSync(plugin)) return "Stryker is not installed in the clone";

  const report = join(scratch, "stryker.json");
  const settings = {
    testRunner: tool,
    [tool]: { configFile: /--config (\S+)/.exec(test)?.[1] },
    plugins: [plugin],
    // It cannot copy a link to a folder.
    ignorePatterns: git(repo, "ls-files", "-z")
      .split("\0")
      .filter(
        (path) => path && statSync(join(repo, path), { throwIfNoEntry: false })?.isDirectory(),
      ),
    coverageAnalysis: "perTest",
    concurrency: Number(cores),
    reporters: ["json"],
    jsonReporter: { fileName: report },
    mutate: Object.entries(changed).flatMap(([path, lines]) =>
      rangesOf(lines).map((range) => `${path}:${range}`),
    ),
  };
  writeFileSync(join(scratch, "stryker.conf.json"), JSON.stringify(settings));
  return {
    command: ["node_modules/.bin/stryker", "run", join(scratch, "stryker.conf.json")],
    gaps: () =>
      Object.entries(jsonAt(report).files).flatMap(([path, { mutants }]) =>
        mutants
          .filter(({ status }) => status === "Survived" || status === "NoCoverage")
          .map(({ location, replacement }) => ({
            path,
            line: location.start.line,
            change: replacement,
          })),
      ),
  };
}

function mutmut({ repo, changed }) {
  if (!existsSync(join(repo, ".venv/bin/mutmut"))) return "mutmut is not in the clone's .venv";
  const python = (...args) => execaSync(".venv/bin/python", args, { cwd: repo }).stdout;
  const ask = (verb) =>
    JSON.parse(python(join(import.meta.dirname, "mutmut_lines.py"), verb, JSON.stringify(changed)));
  const names = ask("names");
  if (names.length === 0) return "mutmut mutates only functions, and none has changed";

  const tops = [...new Set(Object.keys(changed).map((path) => path.split("/")[0]))];
  const options = python("-m", "pytest", "--help");
  const settings = {
    source_paths: tops,
    only_mutate: Object.keys(changed),
    also_copy: git(repo, "ls-tree", "--name-only", "HEAD")
      .split("\n")
      .filter((name) => !tops.includes(name) && !name.startsWith(".")),
    // It is spared what Assay leaves out.
    pytest_add_cli_args: ["--no-cov", "--benchmark-disable"].filter((one) => options.includes(one)),
  };
  const lists = Object.entries(settings).map(([name, values]) =>
    values.length > 0 ? `${name}=\n    ${values.join("\n    ")}\n` : "",
  );
  appendFileSync(join(repo, "setup.cfg"), `\n[mutmut]\n${lists.join("")}`);
  rmSync(join(repo, "mutants"), { recursive: true, force: true });
  return {
    command: [".venv/bin/mutmut", "run", "--max-children", cores, ...names],
    gaps: () => ask("gaps"),
  };
}

function cargoMutants({ repo, scratch, peers }) {
  const program = join(peers, "cargo-mutants");
  if (!existsSync(program)) return "cargo-mutants is not among the peers";

  const diff = join(scratch, "change.diff");
  writeFileSync(diff, `${git(repo, "diff", "HEAD^", "HEAD")}\n`);
  const missed = join(scratch, "mutants.out/missed.txt");
  return {
    // It runs one mutant at a time, as its manual advises, since the build and the tests use every core.
    command: [program, "mutants", "--in-diff", diff, "--output", scratch],
    statuses: [0, 2, 3],
    gaps() {
      if (!existsSync(missed)) throw new Error("it has no mutant on these lines, and ran no test");
      const lines = readFileSync(missed, "utf8").matchAll(/^([^:\n]+):(\d+):\d+: (.*)/gm);
      return [...lines].map(([, path, line, change]) => ({ path, line: Number(line), change }));
    },
  };
}

function gremlins({ scratch, peers }) {
  const program = join(peers, "gremlins");
  if (!existsSync(program)) return "gremlins is not among the peers";

  const report = join(scratch, "gremlins.json");
  // Its default limit, three times the coverage run, ends most mutants while they still compile.
  const options = ["--diff", "HEAD^", "--workers", cores, "--timeout-coefficient", "20"];
  return {
    command: [program, "unleash", ...options, "--output", report],
    mutants: () =>
      jsonAt(report).files.flatMap(({ mutations }) =>
        mutations.filter(({ status }) => status !== "SKIPPED"),
      ).length,
    gaps: () =>
      jsonAt(report).files.flatMap(({ file_name: path, mutations }) =>
        mutations
          .filter(({ status }) => status === "LIVED" || status === "NOT COVERED")
          .map(({ line, type }) => ({ path, line, change: type })),
      ),
  };
}

const methodsIn = (node) =>
  node.is("MethodDeclaration", "ConstructorDeclaration")
    ? [node]
    : node.children.flatMap(methodsIn);

/** PIT takes no lines, so it is held to the changed methods by leaving out the others. */
async function unchangedMethods(repo, changed) {
  const [all, touched] = [new Set(), new Set()];
  for (const [path, lines] of Object.entries(changed)) {
    const { root, lineAt } = await parse(path, readFileSync(join(repo, path), "utf8"));
    for (const node of methodsIn(root)) {
      const name = node.is("MethodDeclaration") ? node.child("Definition").text : "<init>";
      all.add(name);
      if (lines.some((line) => lineAt(node.from) <= line && line <= lineAt(node.to)))
        touched.add(name);
    }
  }
  return [...all.difference(touched)];
}

/** PIT finds its plugin for JUnit 5 only among its dependencies in the pom. */
function addJunit5Plugin(repo, version) {
  const pom = readFileSync(join(repo, "pom.xml"), "utf8");
  if (!pom.includes("junit-jupiter")) return;

  const named = (artifact, number) =>
    `<groupId>org.pitest</groupId><artifactId>${artifact}</artifactId><version>${number}</version>`;
  const needs = `<dependencies><dependency>${named("pitest-junit5-plugin", "1.2.3")}</dependency></dependencies>`;
  const plugins = `<plugins><plugin>${named("pitest-maven", version)}${needs}</plugin></plugins>`;
  const always = "<activation><jdk>[1,)</jdk></activation>";
  const profile = `<profile><id>pit</id>${always}<build>${plugins}</build></profile>`;
  const [at, text] = pom.includes("</profiles>")
    ? ["</profiles>", profile]
    : ["</project>", `<profiles>${profile}</profiles>`];
  writeFileSync(join(repo, "pom.xml"), pom.replace(at, text + at));
}

async function pit({ repo, changed, scratch, pit: version }) {
  if (!version) return "no version of PIT was given";
  addJunit5Plugin(repo, version);

  const paths = Object.keys(changed);
  const classes = paths.map((path) =>
    path.split("/java/").at(-1).slice(0, -5).replaceAll("/", "."),
  );
  const goal = `org.pitest:pitest-maven:${version}:mutationCoverage`;
  const settings = [
    `targetClasses=${classes.flatMap((name) => [name, `${name}$*`])}`,
    `excludedMethods=${await unchangedMethods(repo, changed)}`,
    "targetTests=*",
    // Its probes can fail a test of deep recursion, and it would then stop.
    "skipFailingTests=true",
    `threads=${cores}`,
    "outputFormats=XML",
    `reportsDirectory=${scratch}`,
  ];
  const mutants = () => readReport(readFileSync(join(scratch, "mutations.xml"))).mutants;
  return {
    command: ["mvn", "-B", "-q", "test-compile", goal, ...settings.map((each) => `-D${each}`)],
    mutants: () => mutants().length,
    gaps: () =>
      mutants()
        .filter(({ status }) => status === "survived")
        .map(({ path, startLine }) => ({
          path: paths.find((each) => basename(each) === basename(path)),
          line: startLine,
        })),
  };
}

/** `target` is the most that Assay may take, as a share of the peer's time. */
export const peersByTool = {
  vitest: { name: "Stryker", ready: stryker, target: 0.5 },
  jest: { name: "Stryker", ready: stryker, target: 0.5 },
  mocha: { name: "Stryker", ready: stryker },
  pytest: { name: "mutmut", ready: mutmut, target: 0.5 },
  cargo: { name: "cargo-mutants", ready: cargoMutants, target: 1 },
  go: { name: "gremlins", ready: gremlins, target: 1 },
  maven: { name: "PIT", ready: pit },
};
