import * as z from "zod";
import { reachItem } from "../../../adapters/forges/items.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { addressOf } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { runScript } from "../../../adapters/review/examine/scripts/run.ts";
import { practiceSettings } from "../../../adapters/review/practices/practices.ts";
import { type WorkRecord, workKind, workRecord } from "../../../core/forges/record.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { slug } from "../../../core/platform/api/shapes.ts";
import { practiceLimits, workLimits } from "../../../core/platform/limits.ts";
import type { Selected } from "../../../core/review/examine/admission/triage.ts";
import { isolationProbes } from "../../../core/review/examine/scripts/probes.ts";
import type { WorkCommands } from "../../../core/review/intake/state.ts";
import { practicesToTry, trialOutcome, viewTrial } from "../../../core/review/practices/trial.ts";
import { definitionRules, writtenDefinition } from "../../../core/review/practices/written.ts";
import {
  measureWork,
  type RequirementText,
} from "../../../durable-objects/sandbox/review/examine/site.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { storeSources, suppliedItem } from "../intake/supplied.ts";

const trialBody = z.strictObject({
  practices: z
    .array(z.strictObject({ practice: slug, definition: writtenDefinition.optional() }))
    .min(1)
    .max(practiceLimits.practicesPerTrial)
    .describe("Each is a draft, or with no definition, the practice as it stands, on or off."),
  item: z.string().optional().describe("A past item's id, tried as Assay last heard of it."),
  work: suppliedItem
    .pick({ kind: true, title: true, body: true, sources: true })
    .optional()
    .describe("In place of `item`."),
});
type TrialBody = z.infer<typeof trialBody>;

async function workOf(
  scope: Scope,
  { item: itemId, work }: TrialBody,
): Promise<{ projectId: string | null; record: WorkRecord } | Refusal> {
  if (work && itemId === undefined) {
    const stored = await storeSources(scope, work.sources);
    if (isRefusal(stored)) return stored;
    return {
      projectId: null,
      record: workRecord.parse({ ...work, ...stored, updatedAt: scope.now }),
    };
  }
  if (work || itemId === undefined) {
    return refuse("invalid", "invalid_request", "item: give either an `item` or `work`.");
  }

  const item = await reachItem(scope, itemId);
  if (isRefusal(item)) return item;
  const record =
    workKind.safeParse(item.kind).success &&
    (await commandsOf<WorkCommands>(scope.env, addressOf(item))("currentRecord", null));
  if (isRefusal(record)) return record;
  if (record) return { projectId: item.projectId, record };
  return refuse("unprocessable", "item_not_reviewable", "Assay holds no work for this item.");
}

async function practicesOf(
  { db, workspace }: Scope,
  { practices }: TrialBody,
  { projectId, record }: { projectId: string | null; record: WorkRecord },
): Promise<Selected[] | Refusal> {
  const { resolved } = await practiceSettings(db, workspace.id, projectId);
  const current = (practice: string) => resolved.find((one) => one.practice === practice);
  return practicesToTry(practices, current, record.kind);
}

export const tryPractices = (requirementText: RequirementText) =>
  operation({
    name: "tryPractices",
    method: "POST",
    path: "/practice-trials",
    summary: "Run practices or drafts on a piece of work, recording nothing but the model's usage",
    rules: [
      "Give either an `item` or `work`, whose `sources` are as for supplied work.",
      ...definitionRules,
    ],
    access: admins,
    body: trialBody,
    maxBodyBytes: workLimits.suppliedItemBytes,
    reply: trialOutcome,
    async run(context) {
      const { env, db, workspace, body } = context;
      const work = await workOf(context, body);
      if (isRefusal(work)) return work;
      const practices = await practicesOf(context, body, work);
      if (isRefusal(practices)) return practices;

      const trial = { ...work, practices, subjectId: newId("try"), requirementText };
      const measured = await measureWork({ env, db, workspaceId: workspace.id }, trial);
      if ("cause" in measured) return refuse("unavailable", measured.reason, measured.detail);
      return viewTrial(measured);
    },
  });

const probeView = z.object({ name: z.string(), held: z.boolean(), seen: z.string() });

export const proveScriptIsolation = operation({
  name: "proveScriptIsolation",
  method: "POST",
  path: "/script-isolation",
  summary: "Run scripts that test their confinement, and report what each one found",
  access: admins,
  reply: z.object({ isolated: z.boolean(), probes: z.array(probeView) }),
  async run() {
    const probes: z.infer<typeof probeView>[] = [];
    for (const { name, source, holdsIf } of isolationProbes) {
      const ran = await runScript({ source }, { record: null, sources: {}, checkout: null });
      const seen = "failed" in ran ? ran.failed : "candidate" in ran ? ran.candidate.summary : "";
      probes.push({ name, held: holdsIf.test(seen), seen });
    }
    return { isolated: probes.every(({ held }) => held), probes };
  },
});
