import * as z from "zod";
import {
  findActionByKey,
  storeAction,
  viewAction,
  wakeRelay,
} from "../../adapters/outbox/records.ts";
import { commitAll } from "../../adapters/platform/database.ts";
import { markerPrefix } from "../../core/forges/talk.ts";
import { actionView } from "../../core/outbox/action.ts";
import { admins } from "../../core/platform/access.ts";
import { refuse } from "../../core/platform/api/refusal.ts";
import { canonicalJson } from "../../core/platform/digest.ts";
import { feedbackLimits } from "../../core/platform/limits.ts";
import { audit, operation } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";

const markerRoom = 100;

const comment = z.strictObject({
  kind: z.enum(["pull_request", "issue"]).default("pull_request"),
  number: z.int().min(1),
  key: z
    .string()
    .min(1)
    .max(feedbackLimits.publishKeyCharacters)
    .regex(/^[^\p{Cc}]*$/u, "use one line of text")
    .describe("The same key on the same work publishes once."),
  body: z
    .string()
    .max(feedbackLimits.bodyCharacters - markerRoom)
    .regex(/\S/, "write something")
    .refine((text) => !text.includes(markerPrefix), `"${markerPrefix}" is kept for Assay's markers`)
    .describe("Markdown, posted as it is."),
  apply: z.boolean().default(false).describe("Without it, nothing is stored or sent."),
});

export const publishComment = operation({
  name: "publishComment",
  method: "POST",
  path: "/projects/{project}/comments",
  summary: "Publish a comment once through the outbox; a dry run unless applied",
  rules: ["`body` holds none of Assay's markers."],
  access: admins,
  body: comment,
  reply: z.object({
    dryRun: z.boolean(),
    repository: z.string().nullable(),
    body: z.string(),
    action: actionView.nullable().describe("In a dry run, the action that already has this key."),
  }),
  reach: (context) => reachProject(context, context.params.project),
  async run(context, project) {
    const { env, db, workspace, body, now } = context;
    if (!project.connectionId) {
      return refuse(
        "unprocessable",
        "forge_unsupported",
        "The project is not connected to a forge.",
      );
    }

    const { kind, number } = body;
    const key = `published/${project.id}/${kind}/${number}/${body.key}`;
    const order = { type: "comment", on: { kind, number }, body: body.body } as const;

    let action = await findActionByKey(db, workspace.id, key);
    if (!action && body.apply) {
      const stored = storeAction(db, { workspaceId: workspace.id, now }, { key, project, order });
      const facts = { project: project.id, kind, number, key: body.key };
      await commitAll(db, [
        ...stored.statements,
        audit(context, "comment.published", stored.id, facts),
      ]);
      await wakeRelay(env, stored.relay);
      action = await findActionByKey(db, workspace.id, key);
    }
    if (action && canonicalJson(action.order) !== canonicalJson(order)) {
      const detail = "This key was first used on this work with a different comment.";
      return refuse("unprocessable", "publish_key_reused", detail, { actionId: action.id });
    }

    const shown = { repository: project.repository, body: body.body };
    return { dryRun: !body.apply, ...shown, action: action ? viewAction(action) : null };
  },
});
