import { derivedId, digestOf } from "../../../platform/digest.ts";
import type { Script } from "../../examine/scripts/script.ts";
import { definition, type PracticeVersion, versionOf } from "../definition.ts";
import type { Group } from "./entry.ts";
import { actingOnReview } from "./groups/acting-on-review.ts";
import { ciFindings } from "./groups/ci-findings.ts";
import { codeClarity } from "./groups/code-clarity.ts";
import { commits } from "./groups/commits.ts";
import { correctness } from "./groups/correctness.ts";
import { dependencies } from "./groups/dependencies.ts";
import { documentation } from "./groups/documentation.ts";
import { errorHandling } from "./groups/error-handling.ts";
import { merging } from "./groups/merging.ts";
import { reviewReady } from "./groups/review-ready.ts";
import { reviewingOthers } from "./groups/reviewing-others.ts";
import { secureDefaults } from "./groups/secure-defaults/practices.ts";
import { tests } from "./groups/tests.ts";
import { writingIssues } from "./groups/writing-issues.ts";

const groups: Record<string, Group> = {
  correctness,
  "review-ready": reviewReady,
  commits,
  tests,
  "ci-findings": ciFindings,
  "error-handling": errorHandling,
  "secure-defaults": secureDefaults,
  dependencies,
  "code-clarity": codeClarity,
  documentation,
  "writing-issues": writingIssues,
  "reviewing-others": reviewingOthers,
  "acting-on-review": actingOnReview,
  merging,
};

/** By the name that a definition's `script.bundled` gives. */
export const bundledScripts: ReadonlyMap<string, Script> = new Map(
  Object.values(groups)
    .flatMap((practices) => Object.values(practices))
    .flatMap(({ script }) => (script ? [[script.bundled, script.run] as const] : []))
    .sort(([a], [b]) => (a < b ? -1 : 1)),
);

export interface CatalogueEntry {
  version: PracticeVersion;
  startsOn: boolean;
}

let entries: CatalogueEntry[] | undefined;

/** The practices that ship with Assay. A version's id comes from its content. */
export function catalogue(): CatalogueEntry[] {
  entries ??= Object.entries(groups).flatMap(([group, practices]) =>
    Object.entries(practices).map(([practice, { startsOn, script, ...written }]) => {
      const named = script && { script: { bundled: script.bundled } };
      let version: PracticeVersion | undefined;
      const define = (): PracticeVersion => {
        const defined = definition.parse({ ...written, ...named, group });
        return versionOf(practice, derivedId("pvc", practice, digestOf(defined)), defined);
      };
      return {
        startsOn,
        // Each takes a parse and two digests, and a local review needs only those that are on.
        get version() {
          version ??= define();
          return version;
        },
      };
    }),
  );
  return entries;
}

export function catalogueVersion(practice: string): PracticeVersion | undefined {
  return catalogue().find(({ version }) => version.practice === practice)?.version;
}
