import * as z from "zod";
import { catalogueVersion } from "../../core/catalogue/catalogue.ts";
import { definition } from "../../core/practices/definition.ts";
import type { ResolvedPractice } from "../../core/practices/resolve.ts";

const level = z.enum(["catalogue", "workspace", "project"]);

export const versionView = z
  .object({
    practice: z.string(),
    versionId: z.string(),
    reviewDigest: z.string(),
    group: z.string(),
    definition,
  })
  .meta({ id: "PracticeVersion" });

export const practiceView = versionView
  .extend({
    enabled: z.boolean(),
    enabledBy: level,
    definedBy: level,
    inCatalogue: z.boolean(),
    catalogueUpdated: z.boolean().describe("The catalogue has changed it since it was edited."),
  })
  .meta({ id: "Practice" });
export type PracticeView = z.infer<typeof practiceView>;

export function viewPractice(resolved: ResolvedPractice): PracticeView {
  return { ...resolved, inCatalogue: catalogueVersion(resolved.practice) !== undefined };
}
