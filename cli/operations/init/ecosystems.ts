import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path/posix";
import type { WorkflowPlan } from "../../../adapters/forges/ci.ts";
import { fieldsOf, git } from "../../platform/git.ts";
import { shellWords } from "../../platform/terminal.ts";

type Tests = NonNullable<WorkflowPlan["tests"]>;

/** The files of one folder. */
interface Project {
  names: string[];
  read(name: string): string;
}

interface Ecosystem {
  /** The names of the files that show it. */
  signs: RegExp;
  tool?: Tests["tools"][number];
  /** Whether a package inside another needs an install of its own. */
  standsAlone?(project: Project): boolean;
  setup(project: Project): string[];
}

const nodeLocks =
  /^(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/;

function nodeSetup({ names, read }: Project): string[] {
  const has = (name: string): boolean => names.includes(name);
  // Corepack runs the version that package.json names.
  if (has("pnpm-lock.yaml")) return ["corepack enable", "pnpm install --frozen-lockfile"];
  if (has("yarn.lock")) {
    const frozen = read("yarn.lock").includes("__metadata:") ? "--immutable" : "--frozen-lockfile";
    return ["corepack enable", `YARN_NODE_LINKER=node-modules yarn install ${frozen}`];
  }
  if (has("bun.lock") || has("bun.lockb")) return ["npx --yes bun install --frozen-lockfile"];
  return [names.some((name) => nodeLocks.test(name)) ? "npm ci" : "npm install --no-package-lock"];
}

const requirements = /^(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?))?\.txt$/;

/** Each ends with pytest in `.venv`, where a proof looks first. */
function pythonSetup({ names, read }: Project): string[] {
  const has = (name: string): boolean => names.includes(name);
  const manager = (name: string, command: string): string[] => [
    "python3 -m venv /tmp/assay-python",
    `/tmp/assay-python/bin/pip install ${name}`,
    command,
  ];
  const bin = "/tmp/assay-python/bin";
  if (has("uv.lock"))
    return [
      ...manager("uv", `${bin}/uv sync --locked --all-extras`),
      `${bin}/uv pip install pytest`,
    ];

  const pytest = ".venv/bin/python -m pip install pytest";
  const venv = "python3 -m venv .venv";
  if (has("poetry.lock"))
    return [venv, ...manager("poetry", `${bin}/poetry install --all-extras`), pytest];
  if (has("Pipfile.lock")) return [venv, ...manager("pipenv", `${bin}/pipenv sync --dev`), pytest];

  const project = has("pyproject.toml") ? read("pyproject.toml") : "";
  const groups = project.split("[dependency-groups]")[1]?.split("\n[")[0] ?? "";
  const wanted = [
    ...names.filter((name) => requirements.test(name)).map((name) => `-r ${name}`),
    // Pip passes over an extra that the project lacks.
    ...(has("setup.py") || /^\[(?:project|build-system)\]/m.test(project)
      ? ["-e '.[dev,test,tests]'"]
      : []),
    ...Array.from(groups.matchAll(/^(dev|tests?) ?=/gm), ([, name]) => `--group ${name}`),
  ];
  const upgrade = groups ? [".venv/bin/python -m pip install --upgrade pip"] : [];
  return [venv, ...upgrade, [pytest, ...wanted].join(" ")];
}

const ecosystems: Ecosystem[] = [
  {
    signs: /^package\.json$/,
    standsAlone: ({ names }) => names.some((name) => nodeLocks.test(name)),
    setup: nodeSetup,
  },
  {
    signs: /^(?:pyproject\.toml|setup\.py|Pipfile\.lock|pytest\.ini|requirements\.txt)$/,
    tool: { probe: "python3 -m ensurepip --version", packages: "python3-venv" },
    setup: pythonSetup,
  },
  {
    signs: /^go\.(?:mod|work)$/,
    tool: { probe: "go version", packages: "golang-go" },
    setup: () => ["go mod download"],
  },
  {
    signs: /^Cargo\.toml$/,
    tool: { probe: "cargo --version", packages: "cargo" },
    setup: ({ names }) => [names.includes("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch"],
  },
  {
    signs: /^pom\.xml$/,
    tool: { probe: "mvn --version", packages: "maven default-jdk-headless" },
    setup: () => [],
  },
];

/** At most two folders deep, with names that are safe in a workflow. */
const plainPath = /^(?:\w[\w.@ -]*\/){0,2}[^/]+$/;
const asides = /(?:^|\/)(?:node_modules|vendor|docs?|examples?|tests?|testdata|fixtures?)\//;

/** What a CI job must install to run this repository's tests. Null if it holds no known project. */
export async function testsOf(folder: string): Promise<Tests | null> {
  const listed = await git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  const paths = fieldsOf(listed).filter(
    (path) => plainPath.test(path) && !asides.test(path) && existsSync(join(folder, path)),
  );
  const projects = Array.from(Map.groupBy(paths, dirname), ([place, held]) => ({
    place,
    names: held.map((path) => basename(path)),
    read: (name: string) => readFileSync(join(folder, place, name), "utf8"),
  }));

  const found = ecosystems.flatMap((ecosystem) => {
    const all = projects.filter(({ names }) => names.some((name) => ecosystem.signs.test(name)));
    const isNested = ({ place }: { place: string }): boolean =>
      all.some(
        (outer) =>
          outer.place !== place && (outer.place === "." || place.startsWith(`${outer.place}/`)),
      );
    const own = all.filter((one) => !isNested(one) || ecosystem.standsAlone?.(one));
    return own.map((project) => ({ ecosystem, project }));
  });
  if (found.length === 0) return null;

  return {
    tools: [...new Set(found.flatMap(({ ecosystem }) => ecosystem.tool ?? []))],
    setup: found.flatMap(({ ecosystem, project }) => {
      const commands = ecosystem.setup(project);
      if (project.place === "." || commands.length === 0) return commands;
      return `(${[shellWords(["cd", project.place]), ...commands].join(" && ")})`;
    }),
  };
}
