import type { ProposedProblem } from "../../../examine/admission/candidate.ts";
import type { Checkout } from "../../../examine/checkouts/checkout.ts";
import type { Script } from "../../../examine/scripts/script.ts";
import { type Group, onEdits } from "../entry.ts";
import { doesNotApply, judged, lineScript } from "../reading/answers.ts";
import { citeLine, type Stretch, stretchesOf } from "../reading/lines.ts";
import { isFixture, isShipped } from "../reading/paths.ts";

const npmLockfiles = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
const manifestName = /(?<=^|\/)package\.json$/;

function dependenciesIn(manifest: string | null): Record<string, unknown> {
  try {
    const { dependencies, devDependencies, optionalDependencies } = JSON.parse(manifest ?? "");
    return { ...dependencies, ...devDependencies, ...optionalDependencies };
  } catch {
    // A manifest that is not JSON declares nothing that a lockfile could follow.
    return {};
  }
}

/** Lockfiles repeat each range as the manifest gives it, so a range that one lacks is unlocked. */
async function unlockedIn(stretches: Stretch[], checkout: Checkout): Promise<ProposedProblem[]> {
  const path = stretches[0]?.path ?? "";
  const paths = npmLockfiles.map((name) => path.replace(manifestName, name));
  const [manifest = null, ...locks] = await Promise.all(
    [path, ...paths].map((one) => checkout.readFile(one)),
  );
  const lockfiles = locks.filter((text) => text !== null);
  if (lockfiles.length === 0) return [];

  const declared = dependenciesIn(manifest);
  return stretches.flatMap((stretch) =>
    stretch.lines.flatMap((line) => {
      const [, name = "", range = ""] = /^\s*"([^"]+)":\s*"([^"]+)"/.exec(line.text) ?? [];
      const locked = lockfiles.some((text) => text.includes(name) && text.includes(range));
      if (!line.added || declared[name] !== range || locked) return [];
      return {
        message: "The lockfile beside this manifest does not hold this dependency's range.",
        suggestion: "Run the package manager's install, and commit the lockfile.",
        citations: [citeLine(stretch, line)],
      };
    }),
  );
}

const staleLockfile: Script = async ({ sources, checkout }) => {
  const changed = stretchesOf(sources).filter(
    ({ path, generated }) => manifestName.test(path) && !generated && !isFixture(path),
  );
  if (!checkout || changed.length === 0) return doesNotApply("No package.json changed.");

  const problems: ProposedProblem[] = [];
  for (const stretches of Map.groupBy(changed, ({ path }) => path).values()) {
    problems.push(...(await unlockedIn(stretches, checkout)));
  }
  return judged(
    problems,
    "No changed npm dependency is missing from a lockfile beside its manifest.",
  );
};

const floating: [file: RegExp, line: RegExp][] = [
  [manifestName, /^\s*"(?!tag")[^"]+":\s*"latest"/],
  [/(?:^|\/)(?:Docker|Container)file[^/]*$/, /^\s*FROM\s+(?:--\S+\s+)?\S+:latest(?:\s|$)/i],
  [/^\.github\/.*\.ya?ml$/, /^[\s-]*uses:\s*["']?[\w.-]+\/\S+@(?:main|master|latest)["']?(?:\s|$)/],
  [/(?:^|\/)Cargo\.toml$/, /^\s*[\w-]+\s*=\s*"\*"/],
];

const floatingVersions = lineScript({
  reads: ({ path }) => isShipped(path) && floating.some(([file]) => file.test(path)),
  knows: () => true,
  hint: /latest|main|master|\*/i,
  find: ({ stretch, line }) =>
    floating.some(([file, pattern]) => file.test(stretch.path) && pattern.test(line.text))
      ? "This dependency takes whatever is newest, so the same commit can build differently."
      : null,
  suggestion: "Name a version, a range or a digest.",
  whenMet: "No written dependency of npm, Cargo, a container file or a workflow floats.",
});

export const dependencies: Group = {
  "lockfile-follows-manifest": {
    title: "Update the lockfile with its manifest",
    startsOn: false,
    appliesWhen: { paths: ["package.json"] },
    reads: { diff: "required", checkout: "required" },
    severity: "major",
    script: { bundled: "stale-lockfile", run: staleLockfile },
    criteria:
      "Each dependency that the change writes into a package.json appears, with its range, in the lockfile beside it, if there is one.",
    guidance:
      "When the two disagree, a clean install either fails or quietly picks versions that nobody tested. A good change is made with the package manager, and commits both files.",
  },
  "pin-dependencies": {
    title: "Name the version that you depend on",
    startsOn: false,
    script: { bundled: "floating-versions", run: floatingVersions },
    criteria:
      "No written dependency of npm, Cargo, a container file or a workflow asks for the latest version or a moving branch.",
    guidance:
      "A floating version lets someone else's release break or subvert your build, with no commit to blame. A good one names a version, and a bot proposes the next.",
  },
  "justify-new-dependencies": {
    title: "Say why a dependency is needed",
    startsOn: false,
    reviewOn: onEdits,
    appliesWhen: {
      paths: [
        "{package.json,composer.json,pyproject.toml,Cargo.toml,go.mod,Gemfile,pom.xml,*.csproj}",
        "{requirements*.txt,build.gradle*}",
      ],
    },
    reads: { description: "required", diff: "required" },
    criteria:
      "Not met when the diff adds a new direct dependency that ships with the product, and neither the title nor the description makes its purpose evident. Quote the added line. Does not apply to new versions, removals, indirect dependencies or development tools.",
    guidance:
      "Each dependency is code that you run, update and answer for, and did not review. A good description says what it does for you, and what else was considered.",
  },
};
