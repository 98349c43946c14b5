import { type Group, onEdits } from "../entry.ts";

export const dependencies: Group = {
  "lockfile-follows-manifest": {
    title: "Update the lockfile with its manifest",
    startsOn: false,
    appliesWhen: { paths: ["package.json"] },
    reads: { diff: "required", checkout: "required" },
    severity: "major",
    script: { bundled: "stale-lockfile" },
    criteria:
      "Each dependency that the change writes into a package.json appears, with its range, in the lockfile beside it, if there is one.",
    guidance:
      "When the two disagree, a clean install either fails or quietly picks versions that nobody tested. A good change is made with the package manager, and commits both files.",
  },
  "pin-dependencies": {
    title: "Name the version that you depend on",
    startsOn: false,
    script: { bundled: "floating-versions" },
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
