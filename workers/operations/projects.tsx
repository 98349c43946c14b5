import * as z from "zod";
import {
  beginProjectRemoval,
  continueProjectRemoval,
  continueProjectRemovals,
  countConstats,
} from "../../adapters/operations/project-removal.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal, refuseField } from "../../core/platform/api/refusal.ts";
import type { Subject } from "../console/subject.ts";
import { Form } from "../console/ui/form.tsx";
import { Input } from "../console/ui/inputs.tsx";
import { Panel } from "../console/ui/parts.tsx";
import { count } from "../console/ui/words.ts";
import { webhookFates } from "../forges/projects/pages/forge.tsx";
import { projectEnding } from "../forges/projects/pages/project.tsx";
import { leaveConnection, webhookFate } from "../forges/projects/repository.ts";
import { audit, operation } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";

const deleteProject = operation({
  name: "deleteProject",
  method: "DELETE",
  path: "/projects/{project}",
  summary: "Delete a project and its webhook; its constats stay until it is deleted again",
  rules: ["`confirm` is the project's slug."],
  access: admins,
  query: z.object({ confirm: z.string().describe("The project's slug.") }),
  reply: z.object({
    webhook: webhookFate,
    kept: z
      .object({ project: z.string(), constats: z.int() })
      .nullable()
      .describe("The slug that its constats are now under, if it has any."),
  }),
  status: 202,
  reach: (context) => reachProject(context, context.params.project),
  async run(context, project) {
    const { env, db, query, now, commit } = context;
    const { id, slug, repository } = project;
    if (query.confirm !== slug) return refuseField("confirm", `Type this project's slug, ${slug}.`);

    const { removal, statements } = beginProjectRemoval(db, project, now);
    const deleted = audit(context, "project.deleted", id, { slug, repository });
    const begun = await commit([...statements, deleted], null);
    if (isRefusal(begun)) return begun;

    const [webhook, remains, constats] = await Promise.all([
      leaveConnection(context, project),
      reachProject(context, id),
      countConstats(db, id),
      continueProjectRemoval(env, db, removal),
    ]);
    return { webhook, kept: isRefusal(remains) ? null : { project: remains.slug, constats } };
  },
});

const deletePanel = projectEnding.insert({
  render: async (_, { slug, deletedAt }) => (
    <Panel title={deletedAt ? "Delete its constats" : "Delete this project"}>
      <p class="muted">
        {deletedAt
          ? "They go for good, and their sharing links stop working. Download those that you need first."
          : "Its reviews, open requirements, tokens and webhook go for good. Its constats are kept, and its spending stays counted."}
      </p>
      <Form name="delete" summary="Delete" submit="Delete for good" look="danger">
        <Input name="confirm" label={`Type ${slug} to confirm`} required />
      </Form>
    </Panel>
  ),
  forms: {
    delete: {
      access: admins,
      async submit({ call, fields, base }) {
        const query = { confirm: fields.text("confirm").trim() };
        const { webhook, kept } = await call(deleteProject, { query });
        const sealed = kept ? `${kept.project} keeps its ${count(kept.constats, "constat")}.` : "";
        return {
          notice: `The project is deleted. ${webhookFates[webhook]} ${sealed}`,
          to: `${base}/projects`,
        };
      },
    },
  },
});

export const projectRemovalSubject: Subject = {
  title: "Deleting a project",
  operations: [deleteProject],
  inserts: [deletePanel],
  sweep: continueProjectRemovals,
};
