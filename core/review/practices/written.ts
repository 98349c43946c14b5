import type { SourceKind } from "../examine/sources/sources.ts";
import { bundledScripts } from "./catalogue/catalogue.ts";
import {
  type Definition,
  type DeveloperRole,
  definition,
  type PracticeKind,
  readNeed,
} from "./definition.ts";

/** The sources and roles that each kind can have. Its first source is the one read by default. */
const offered: Record<PracticeKind, { sources: SourceKind[]; roles: DeveloperRole[] }> = {
  pull_request: {
    sources: [
      "diff",
      "description",
      "commits",
      "checks",
      "discussion",
      "requirement",
      "rules",
      "proof",
      "analysis",
      "checkout",
    ],
    roles: ["author", "assignee", "merger"],
  },
  commit_range: {
    sources: ["diff", "description", "commits", "checks", "requirement", "rules", "checkout"],
    roles: ["author"],
  },
  pull_request_review: {
    sources: ["review", "description", "diff", "commits", "discussion", "checkout"],
    roles: ["reviewer", "author"],
  },
  issue: { sources: ["description", "discussion"], roles: ["author", "assignee"] },
  document: { sources: ["description", "checkout"], roles: ["author"] },
  file: { sources: ["file", "checkout"], roles: ["author"] },
};

type Fault = [field: keyof Definition, message: string];

function faultsFor(kind: PracticeKind, { reads, about }: Definition): Fault[] {
  const { sources, roles } = offered[kind];
  const faults: Fault[] = [];
  const needed = Object.entries(reads).filter(([, need]) => need !== "optional");
  for (const [source] of needed.filter(([name]) => !sources.some((one) => one === name))) {
    faults.push(["reads", `kind ${kind} has no ${source}; it has ${sources.join(", ")}`]);
  }
  if (!roles.includes(about)) {
    faults.push(["about", `kind ${kind} has no ${about}; it has ${roles.join(", ")}`]);
  }
  return faults;
}

function faultsOf(written: Definition): Fault[] {
  const { kinds, reads, script, reviewedBy, reviewedByReason } = written;
  const faults = kinds.flatMap((kind) => faultsFor(kind, written));
  if (Object.keys(reads).every((source) => source === "checkout")) {
    faults.push(["reads", "name at least one source besides the checkout"]);
  }
  if (reads.rules && !reads.diff) {
    faults.push(["reads", "the rules are those of the changed files, so read the diff too"]);
  }
  if ((reads.proof || reads.analysis) && !(script && reads.diff)) {
    faults.push(["reads", "only a script reads what CI found, and it quotes the diff"]);
  }
  if (reviewedBy === "people" && !reviewedByReason) {
    faults.push(["reviewedByReason", "say why this takes a person"]);
  }
  if (script && "bundled" in script && !bundledScripts.has(script.bundled)) {
    faults.push(["script", `use one of ${[...bundledScripts.keys()].join(", ")}`]);
  }
  return faults;
}

/** What `faultsOf` holds a definition to, for the API's reference. */
export const definitionRules = [
  "`reads` names kinds of source, one besides the checkout, and needs only those that each of the `kinds` has.",
  "Reading the rules takes the diff too, and reading a proof or an analysis a script as well.",
  "`about` is a role that each of the kinds has.",
  "A practice that people review needs `reviewedByReason`.",
  "A `script` is a bundled one by name, or source that compiles.",
];

/** A definition as a person writes it. One that could never run is refused, and says why. */
export const writtenDefinition = definition
  .extend({
    reads: definition.shape.reads.unwrap().optional(),
    about: definition.shape.about.unwrap().optional(),
  })
  .transform(({ reads, about, ...rest }, context): Definition => {
    const { sources, roles } = offered[rest.kinds[0] ?? "pull_request"];
    const written = definition.parse({
      ...rest,
      reads: reads ?? { [sources[0] ?? "diff"]: readNeed.enum.required },
      about: about ?? roles[0],
    });
    for (const [field, message] of faultsOf(written)) {
      context.addIssue({ code: "custom", path: [field], message });
    }
    return written;
  });
