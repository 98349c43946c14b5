import * as z from "zod";
import { deleteOwned, findOwned, listOwned } from "../../../adapters/platform/database.ts";
import { addressOf, findItem } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import {
  type DisputeRow,
  noiseSince,
  pageOfDisputes,
  viewDisputes,
} from "../../../adapters/review/feedback/corrections.ts";
import { disputes, standingExceptions } from "../../../adapters/review/feedback/tables.ts";
import { actorOf, admins, authors } from "../../../core/platform/access.ts";
import { notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery, viewerOf } from "../../../core/platform/api/shapes.ts";
import { matchingPaths } from "../../../core/platform/diffs/paths.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { dayMs } from "../../../core/platform/time.ts";
import type { FeedbackCommands } from "../../../core/review/feedback/commands.ts";
import { type Ruling, ruling } from "../../../core/review/feedback/feedback.ts";
import {
  type DisputeView,
  disputeView,
  exceptionView,
  noiseView,
} from "../../../core/review/feedback/view.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";
import { correctionReason } from "./marks.ts";

const viewException = viewerOf(exceptionView);

export const listDisputes = operation({
  name: "listDisputes",
  method: "GET",
  path: "/disputes",
  summary: "List the feedback that people disputed, newest first",
  access: authors,
  query: pageQuery.extend({ item: z.string().optional() }),
  reply: pageOf(disputeView),
  async run({ db, workspace, query }) {
    const page = await pageOfDisputes(db, workspace.id, query);
    return { data: await viewDisputes(db, page.data), next: page.next };
  },
});

interface Disputed {
  dispute: DisputeRow;
  view: DisputeView;
  rule(ruling: Ruling): Promise<null | Refusal>;
}

async function reachDispute(
  { env, db, workspace, caller }: Scope,
  id: string,
): Promise<Disputed | Refusal> {
  const dispute = await findOwned(db, disputes, workspace.id, id);
  const item = dispute && (await findItem(db, workspace.id, dispute.itemId));
  const [view] = dispute ? await viewDisputes(db, [dispute]) : [];
  if (!dispute || !item || !view) return notFound("dispute", id);

  const send = commandsOf<FeedbackCommands>(env, addressOf(item));
  const { feedbackId } = dispute;
  return {
    dispute,
    view,
    rule: (ruling) => send("ruleOnDispute", { feedbackId, ruling, by: actorOf(caller) }),
  };
}

const excepted = refuse(
  "conflict",
  "exception_exists",
  "This problem is a standing exception already. End that one first.",
);

export const ruleOnDispute = operation({
  name: "ruleOnDispute",
  method: "PUT",
  path: "/disputes/{id}/ruling",
  summary: "Uphold a dispute, which withdraws its note, or reject it, which opens the note again",
  access: admins,
  body: z.strictObject({ ruling }),
  reply: disputeView,
  reach: (context) => reachDispute(context, context.params.id),
  async run({ body }, { view, rule }) {
    if (body.ruling === "rejected" && view.exceptionId) return excepted;
    return (await rule(body.ruling)) ?? { ...view, ruling: body.ruling };
  },
});

export const createException = operation({
  name: "createException",
  method: "POST",
  path: "/disputes/{id}/exception",
  summary:
    "Uphold a dispute as a standing exception, which holds for all later work in its project",
  access: admins,
  body: z.strictObject({
    paths: z.string().trim().min(1).max(200).optional().describe("A glob to widen it to."),
    reason: correctionReason.optional(),
  }),
  reply: exceptionView,
  status: 201,
  reach: (context) => reachDispute(context, context.params.id),
  async run(context, { dispute, view, rule }) {
    const { db, workspace, params, body, now, commit } = context;
    if (!dispute.projectId) return notFound("dispute", params.id);
    if (view.exceptionId) return excepted;

    const { projectId, practice, problem, path } = dispute;
    const paths = body.paths ?? null;
    if (paths && !(path && matchingPaths([paths])(path))) {
      const detail = `paths: must match the disputed problem's own path, "${path}".`;
      return refuse("unprocessable", "paths_miss_dispute", detail);
    }

    const refusal = await rule("upheld");
    if (refusal) return refusal;

    const row = {
      id: derivedId("exc", projectId, practice, problem),
      workspaceId: workspace.id,
      projectId,
      practice,
      problem,
      paths,
      reason: body.reason ?? dispute.reason,
      createdAt: now,
    };
    const facts = { dispute: dispute.id, practice, paths };
    return commit(
      [
        db.insert(standingExceptions).values(row),
        audit(context, "exception.created", row.id, facts),
      ],
      viewException(row),
      { "FOREIGN KEY": notFound("project", projectId), "standing_exceptions.id": excepted },
    );
  },
});

export const listExceptions = operation({
  name: "listExceptions",
  method: "GET",
  path: "/exceptions",
  summary: "List the standing exceptions",
  access: authors,
  query: pageQuery,
  reply: pageOf(exceptionView),
  async run({ db, workspace, query }) {
    return mapPage(await listOwned(db, standingExceptions, workspace.id, query), viewException);
  },
});

export const removeException = operation({
  name: "removeException",
  method: "DELETE",
  path: "/exceptions/{id}",
  summary: "End a standing exception",
  access: admins,
  reply: z.null(),
  async run(context) {
    const { db, workspace, params, commit } = context;
    const exception = await findOwned(db, standingExceptions, workspace.id, params.id);
    if (!exception) return notFound("exception", params.id);

    const removal = deleteOwned(db, standingExceptions, workspace.id, params.id);
    return commit([removal, audit(context, "exception.removed", params.id)], null);
  },
});

export const getNoise = operation({
  name: "getNoise",
  method: "GET",
  path: "/feedback/noise",
  summary: "See how often each practice was disputed or marked incorrect, noisiest first",
  access: admins,
  query: z.object({ days: z.coerce.number().int().min(1).max(365).default(90) }),
  reply: z.object({ data: z.array(noiseView) }),
  async run({ db, workspace, query, now }) {
    return { data: await noiseSince(db, workspace.id, now - query.days * dayMs) };
  },
});
