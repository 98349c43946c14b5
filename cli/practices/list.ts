import type { Definition } from "../../core/practices/definition.ts";
import { type ResolvedPractice, resolvePractices } from "../../core/practices/resolve.ts";
import { clientFor } from "../client/command.ts";
import { printJson, printTable } from "../terminal/output.ts";
import type { PracticeOptions } from "./commands.ts";
import { listPractices } from "./remote.ts";

export async function practicesFor(options: PracticeOptions): Promise<ResolvedPractice[]> {
  if (!options.catalogue) return listPractices(clientFor(options), options.project);

  const { catalogue } = await import("../../core/catalogue/catalogue.ts");
  return resolvePractices(catalogue(), []);
}

function judgeOf({ reviewedBy, script }: Definition): string {
  if (reviewedBy !== "assay") return reviewedBy;
  return script ? "script" : "model";
}

export async function list(options: PracticeOptions): Promise<void> {
  const practices = await practicesFor(options);
  if (options.json) return printJson(practices);

  const rows = practices
    .toSorted((a, b) => a.group.localeCompare(b.group, "en"))
    .map(({ practice, group, enabled, definedBy, catalogueUpdated, definition }) => ({
      practice,
      group,
      state: enabled ? "on" : "off",
      by: judgeOf(definition),
      from: catalogueUpdated ? `${definedBy} (the catalogue has changed)` : definedBy,
      title: definition.title,
    }));
  printTable(rows, "No practices.");
}
