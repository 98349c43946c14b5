import { derivedId, digestOf } from "../digests/digest.ts";
import { definition } from "../practices/definition.ts";
import { type PracticeVersion, versionOf } from "../practices/version.ts";
import type { Group } from "./entry.ts";

const groups: Record<string, Group> = {};

export interface CatalogueEntry {
  version: PracticeVersion;
  startsOn: boolean;
}

let entries: CatalogueEntry[] | undefined;

/** The practices that ship with Assay. A version's id comes from its content. */
export function catalogue(): CatalogueEntry[] {
  entries ??= Object.entries(groups).flatMap(([group, practices]) =>
    Object.entries(practices).map(([practice, { startsOn, ...written }]) => {
      const defined = definition.parse({ ...written, group });
      const versionId = derivedId("pvc", practice, digestOf(defined));
      return { version: versionOf(practice, versionId, defined), startsOn };
    }),
  );
  return entries;
}

export function catalogueVersion(practice: string): PracticeVersion | undefined {
  return catalogue().find(({ version }) => version.practice === practice)?.version;
}
