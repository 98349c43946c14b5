import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { equalIfGiven, ownedBy, readPage } from "../../../adapters/platform/database.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import {
  type ExceptionRow,
  standingExceptions,
} from "../../../adapters/review/feedback/policy-tables.ts";
import { disputes } from "../../../adapters/review/feedback/tables.ts";
import { admins, authors } from "../../../core/platform/access.ts";
import { notFound, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { matchingPaths } from "../../../core/platform/diffs/paths.ts";
import { feedbackLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { disputeView, exceptionView } from "../../../core/review/feedback/view.ts";
import { audit, operation } from "../../platform/operation.ts";

function viewException(row: ExceptionRow): z.infer<typeof exceptionView> {
  return exceptionView.parse({ ...row, createdAt: iso(row.createdAt) });
}

export const listDisputes = operation({
  name: "listDisputes",
  method: "GET",
  path: "/disputes",
  summary: "List the feedback that people disputed, newest first",
  access: authors,
  query: pageQuery.extend({ item: z.string().optional() }),
  reply: pageOf(disputeView),
  async run({ db, workspace, query }) {
    const where = and(
      ownedBy(disputes.workspaceId, workspace.id, query.item),
      equalIfGiven(disputes.itemId, query.item),
    );
    const page = await readPage(db, disputes, { where, by: ["id"] }, query);
    return mapPage(page, (row) => disputeView.parse({ ...row, createdAt: iso(row.createdAt) }));
  },
});

export const createException = operation({
  name: "createException",
  method: "POST",
  path: "/disputes/{id}/exception",
  summary: "Make a dispute a standing exception, which holds for all later work in its project",
  access: admins,
  body: z.strictObject({
    paths: z.string().trim().min(1).max(200).optional().describe("A glob to widen it to."),
    reason: z
      .string()
      .trim()
      .min(1)
      .max(feedbackLimits.reasonCharacters)
      .overwrite(mask)
      .optional(),
  }),
  reply: exceptionView,
  status: 201,
  async run(context) {
    const { db, workspace, params, body, now, commit } = context;
    const named = and(eq(disputes.id, params.id), eq(disputes.workspaceId, workspace.id));
    const dispute = await db.select().from(disputes).where(named).get();
    if (!dispute?.projectId) return notFound("dispute", params.id);

    const { projectId, practice, problem, path } = dispute;
    const paths = body.paths ?? null;
    if (paths && !(path && matchingPaths([paths])(path))) {
      const detail = `paths: must match the disputed problem's own path, "${path}".`;
      return refuse("unprocessable", "paths_miss_dispute", detail);
    }

    const row = {
      id: newId("exc"),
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
      { "FOREIGN KEY": notFound("project", projectId) },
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
    const where = eq(standingExceptions.workspaceId, workspace.id);
    const page = await readPage(db, standingExceptions, { where, by: ["id"] }, query);
    return mapPage(page, viewException);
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
    const { id, workspaceId } = standingExceptions;
    const named = and(eq(id, params.id), eq(workspaceId, workspace.id));
    if ((await db.$count(standingExceptions, named)) === 0) return notFound("exception", params.id);

    const removal = db.delete(standingExceptions).where(named);
    return commit([removal, audit(context, "exception.removed", params.id)], null);
  },
});
