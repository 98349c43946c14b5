import * as z from "zod";
import { unverifiedDependencies } from "../../../adapters/ledger/requirements.ts";
import { loadWitnessedProject, readDoor, readDossier } from "../../../adapters/witness/doors.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { doorView } from "../../../core/witness/door/door.ts";
import { getRequirement, waitingRequirement } from "../../ledger/requirements/read.ts";
import { operation } from "../../platform/operation.ts";
import { judgeOf, reachWitnessed } from "../reach.ts";
import { doorHeading } from "./queue.ts";

export const noAttempt = refuse(
  "not_found",
  "door_not_found",
  "No attempt at this requirement has finished.",
);

export const getRequirementWithDoor = operation({
  ...getRequirement,
  reply: waitingRequirement.extend({
    door: doorView.nullable().describe("Set while the requirement waits on a judge."),
  }),
  async run(context) {
    const { db, caller } = context;
    const found = await getRequirement.run(context);
    if (isRefusal(found)) return found;

    const state = caller.kind === "member" ? found.state : null;
    if (state === "validating") return { ...found, door: await readDoor(db, found.id) };

    const dossier = state === "implemented" ? await readDossier(db, found.id) : null;
    const waits = dossier?.missing.map((detail) => ({ code: "door_waits", detail })) ?? [];
    return { ...found, waiting: [...found.waiting, ...waits], door: null };
  },
});

export const getDoor = operation({
  name: "getDoor",
  method: "GET",
  path: "/requirements/{requirement}/door",
  summary: "Read the evidence on the last finished attempt, whether or not it is awaiting verdict",
  access: authors,
  reply: z.object({
    ...doorView.shape,
    ...doorHeading.shape,
    state: z.string(),
    mayJudge: z.boolean(),
  }),
  reach: (context) => reachWitnessed(context, context.params.requirement),
  async run(context, found) {
    const { db } = context;
    const { id, projectId, number, title, state } = found.row;
    const [door, project, judge, waits] = await Promise.all([
      readDossier(db, id),
      loadWitnessedProject(db, projectId),
      judgeOf(context, projectId),
      unverifiedDependencies(db, [id]),
    ]);
    if (!door) return noAttempt;
    const heading = {
      reference: referenceOf(number),
      title,
      project: project.slug,
      waitsFor: waits.get(id) ?? [],
    };
    return { ...heading, ...door, state, mayJudge: !isRefusal(judge) };
  },
});

export const lookAgain = operation({
  name: "lookAgain",
  method: "POST",
  path: "/requirements/{requirement}/look",
  summary: "Have the forge read again now, for the verdict or for the release",
  access: authors,
  reply: z.null(),
  async run(context) {
    const found = await reachWitnessed(context, context.params.requirement);
    return isRefusal(found) ? found : found.send("lookAgain", null);
  },
});

export const recordManualReview = operation({
  name: "recordManualReview",
  method: "POST",
  path: "/requirements/{requirement}/manual-reviews",
  summary: "Record a judge's own look as evidence; it changes the digest that a verdict names",
  access: authors,
  body: z.strictObject({
    note: z.string().trim().min(1).max(witnessLimits.reasonCharacters).overwrite(mask),
    result: z.enum(["passed", "failed", "noted"]).default("noted"),
    doorDigest: z
      .string()
      .optional()
      .describe("The `door.digest` that the judge saw. Needed once there has been a second head."),
  }),
  reply: z.object({ evidenceDigest: z.string(), doorDigest: z.string() }),
  status: 201,
  reach: (context) => reachWitnessed(context, context.params.requirement),
  async run(context, found) {
    const judge = await judgeOf(context, found.row.projectId);
    if (isRefusal(judge)) return judge;
    return found.send(
      "recordManualReview",
      { ...context.body, by: actorOf(judge) },
      context.receipt,
    );
  },
});
