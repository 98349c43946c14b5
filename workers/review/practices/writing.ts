import * as z from "zod";
import type { Database, Statement } from "../../../adapters/platform/database.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { loadingFault } from "../../../adapters/review/examine/scripts/run.ts";
import {
  dropChoice,
  dropEveryChoice,
  guardChoice,
  practiceSettings,
  storeChoice,
} from "../../../adapters/review/practices/practices.ts";
import { practiceVersions } from "../../../adapters/review/practices/tables.ts";
import type { ProjectPlace } from "../../../core/forges/record.ts";
import { actorOf, admins } from "../../../core/platform/access.ts";
import {
  isRefusal,
  notFound,
  parseInput,
  type Refusal,
  refuse,
} from "../../../core/platform/api/refusal.ts";
import { slug } from "../../../core/platform/api/shapes.ts";
import { canonicalJson } from "../../../core/platform/digest.ts";
import { practiceLimits } from "../../../core/platform/limits.ts";
import { catalogue, catalogueVersion } from "../../../core/review/practices/catalogue/catalogue.ts";
import { type Definition, versionOf } from "../../../core/review/practices/definition.ts";
import {
  type PracticeChoice,
  type ResolvedPractice,
  resolvePractices,
} from "../../../core/review/practices/resolve.ts";
import { definitionRules, writtenDefinition } from "../../../core/review/practices/written.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";
import {
  type PracticeView,
  practiceView,
  reachPlace,
  strictPlaceQuery,
  viewPractice,
} from "./reading.ts";

/** One practice at one place: what is chosen there, and what lies beneath that choice. */
interface InForce {
  place: ProjectPlace;
  choice: PracticeChoice;
  beneath: PracticeChoice[];
  current: ResolvedPractice | undefined;
  ownCount: number;
}

function resolveOne(practice: string, choices: PracticeChoice[]): ResolvedPractice | undefined {
  return resolvePractices(catalogue(), choices).find((one) => one.practice === practice);
}

async function inForceAt(
  scope: Scope,
  project: string | undefined,
  practice: string,
): Promise<InForce | Refusal> {
  const place = await reachPlace(scope, project);
  if (isRefusal(place)) return place;

  const { workspaceId, projectId } = place;
  const { resolved, choices } = await practiceSettings(scope.db, workspaceId, projectId);
  const about = choices.filter((one) => one.practice === practice);
  const none = { practice, projectId, enabled: null, version: null, catalogueVersionId: null };
  return {
    place,
    choice: about.find((one) => one.projectId === projectId) ?? none,
    beneath: about.filter((one) => one.projectId !== projectId),
    current: resolved.find((one) => one.practice === practice),
    ownCount: resolved.length - catalogue().length,
  };
}

function viewAfter(inForce: InForce, change: Partial<PracticeChoice>): PracticeView | Refusal {
  const { choice, beneath } = inForce;
  const after = resolveOne(choice.practice, [...beneath, { ...choice, ...change }]);
  return after ? viewPractice(after) : notFound("practice", choice.practice);
}

interface Change {
  statements: Statement[];
  change: Partial<PracticeChoice>;
}

/** The text that a place would inherit anyway is no edit, so updates go on reaching it. */
function redefine(scope: Scope, inForce: InForce, definition: Definition): Change {
  const { db, caller, now } = scope;
  const { place, choice, beneath, current } = inForce;
  const { practice } = choice;
  const same = (other?: ResolvedPractice) =>
    canonicalJson(other?.definition) === canonicalJson(definition);
  if (same(current)) return { statements: [], change: {} };

  const inherits = same(resolveOne(practice, beneath));
  const version = inherits ? null : versionOf(practice, newId("pv"), definition);
  const versionId = version?.versionId ?? null;
  const catalogueVersionId = catalogueVersion(practice)?.versionId ?? null;
  const row = { workspaceId: place.workspaceId, practice, definition, catalogueVersionId };
  const made = { createdBy: actorOf(caller), createdAt: now };
  const statements = [
    ...(versionId ? [db.insert(practiceVersions).values({ id: versionId, ...row, ...made })] : []),
    storeChoice(db, place, practice, { versionId }),
    audit(scope, "practice.defined", practice, { projectId: place.projectId, versionId }),
  ];
  return { statements, change: { version, catalogueVersionId } };
}

function switchTo(scope: Scope, { place, choice }: InForce, enabled: boolean | null): Change {
  const statements = [
    storeChoice(scope.db, place, choice.practice, { enabled }),
    audit(scope, "practice.switched", choice.practice, { projectId: place.projectId, enabled }),
  ];
  return { statements: enabled === choice.enabled ? [] : statements, change: { enabled } };
}

async function checkScript({ script }: Definition): Promise<Refusal | null> {
  const message = script && (await loadingFault(script));
  if (!message) return null;
  const errors = [{ field: "definition.script", message }];
  return refuse("invalid", "invalid_request", `definition.script: ${message}`, { errors });
}

function changedSince(facts = {}): Refusal {
  return refuse(
    "conflict",
    "practice_changed",
    "The practice was changed after you read it.",
    facts,
  );
}

export const putPractice = operation({
  name: "putPractice",
  method: "PUT",
  path: "/practices/{practice}",
  summary: "Write a practice of your own, or edit one; a change makes a new version",
  rules: ["`practice` is a slug.", ...definitionRules],
  access: admins,
  query: strictPlaceQuery,
  body: z.strictObject({
    definition: writtenDefinition,
    enabled: z.boolean().optional().describe("Left as it is by default. A new practice is on."),
    ifVersion: z.string().optional().describe("Refuse unless this is still the current version."),
  }),
  reply: practiceView,
  async run(context) {
    const { params, query, body } = context;
    const named = parseInput(slug, params.practice, "practice");
    if (isRefusal(named)) return named;
    const inForce =
      (await checkScript(body.definition)) ??
      (await inForceAt(context, query.project, named.value));
    if (isRefusal(inForce)) return inForce;

    const { place, choice, current, ownCount } = inForce;
    const guarded = body.ifVersion !== undefined;
    if (guarded && body.ifVersion !== current?.versionId) {
      return changedSince({ versionId: current?.versionId });
    }
    if (!current && ownCount >= practiceLimits.ownPractices) {
      const detail = `A workspace has at most ${practiceLimits.ownPractices} practices of its own.`;
      return refuse("conflict", "too_many_practices", detail);
    }

    const defined = redefine(context, inForce, body.definition);
    const switches = body.enabled !== undefined && body.enabled !== (current?.enabled ?? true);
    const switched = switches ? switchTo(context, inForce, body.enabled ?? null) : null;
    const read = choice.version?.versionId ?? null;
    const guard = guarded ? [guardChoice(context.db, place, choice.practice, read)] : [];
    return context.commit(
      [...guard, ...defined.statements, ...(switched?.statements ?? [])],
      viewAfter(inForce, { ...defined.change, ...switched?.change }),
      { "practice_choices.id": changedSince() },
    );
  },
});

export const switchPractice = operation({
  name: "switchPractice",
  method: "PATCH",
  path: "/practices/{practice}",
  summary: "Adopt a practice or turn it off; null inherits again",
  access: admins,
  query: strictPlaceQuery,
  body: z.strictObject({ enabled: z.boolean().nullable() }),
  reply: practiceView,
  async run(context) {
    const inForce = await inForceAt(context, context.query.project, context.params.practice);
    if (isRefusal(inForce)) return inForce;
    if (!inForce.current) return notFound("practice", context.params.practice);

    const { statements, change } = switchTo(context, inForce, context.body.enabled);
    return context.commit(statements, viewAfter(inForce, change));
  },
});

/** Null if no text lies beneath, so that nothing would be left to stay on or off. */
function dropText(db: Database, inForce: InForce, { enabled }: ResolvedPractice): Statement | null {
  const { place, choice, beneath } = inForce;
  const inherited = resolveOne(choice.practice, beneath);
  if (!inherited) return null;

  const kept = choice.enabled ?? (inherited.enabled === enabled ? null : enabled);
  return storeChoice(db, place, choice.practice, { versionId: null, enabled: kept });
}

export const resetPractice = operation({
  name: "resetPractice",
  method: "DELETE",
  path: "/practices/{practice}",
  summary: "Drop what was chosen here, which removes a practice of your own; versions stay",
  access: admins,
  query: strictPlaceQuery.extend({
    keep: z.literal("enabled").optional().describe("Drops the text alone: it stays on or off."),
  }),
  reply: z.null(),
  async run(context) {
    const { db, query, params } = context;
    const inForce = await inForceAt(context, query.project, params.practice);
    if (isRefusal(inForce)) return inForce;
    if (!inForce.current) return notFound("practice", params.practice);

    const { place } = inForce;
    const dropped =
      (query.keep && dropText(db, inForce, inForce.current)) ||
      (place.projectId || catalogueVersion(params.practice)
        ? dropChoice(db, place, params.practice)
        : dropEveryChoice(db, place.workspaceId, params.practice));
    const noted = audit(context, "practice.reset", params.practice, { projectId: place.projectId });
    return context.commit([dropped, noted], null);
  },
});
