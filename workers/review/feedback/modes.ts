import * as z from "zod";
import {
  hasOptedOut,
  loadPolicy,
  storeMode,
  storeOptOut,
} from "../../../adapters/review/feedback/policy.ts";
import { admins, authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { slug } from "../../../core/platform/api/shapes.ts";
import { feedbackMode } from "../../../core/platform/settings.ts";
import {
  decidingSetting,
  type FeedbackPolicy,
  modeOf,
} from "../../../core/review/feedback/policy.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";
import { reachPlace } from "../practices/reading.ts";

const level = z.enum(["practice", "group", "project"]);

const modesView = z
  .object({
    workspace: feedbackMode,
    settings: z.array(
      z.object({
        projectId: z.string().nullable(),
        level,
        name: z.string().nullable(),
        mode: feedbackMode,
      }),
    ),
    practices: z.array(
      z.object({
        practice: z.string(),
        group: z.string(),
        mode: feedbackMode,
        from: z.enum([...level.options, "workspace"]),
        inProject: z.boolean().describe("Whether the project's own setting decides."),
      }),
    ),
  })
  .meta({ id: "FeedbackModes" });

function viewModes(policy: FeedbackPolicy): z.infer<typeof modesView> {
  return {
    workspace: policy.workspaceMode,
    settings: policy.modes.map(({ projectId, level, name, mode }) => ({
      projectId: projectId || null,
      level,
      name: name || null,
      mode,
    })),
    practices: Array.from(policy.practices, ([practice, { group }]) => {
      const setting = decidingSetting(policy.modes, {
        projectId: policy.projectId,
        practice,
        group,
      });
      const source = {
        from: setting?.level ?? "workspace",
        inProject: !!setting?.projectId,
      } as const;
      return { practice, group, mode: modeOf(policy, practice), ...source };
    }),
  };
}

async function policyOf(scope: Scope, name: string | undefined): Promise<FeedbackPolicy | Refusal> {
  const place = await reachPlace(scope, name);
  return isRefusal(place) ? place : loadPolicy(scope.db, place.workspaceId, place.projectId);
}

export const getFeedbackModes = operation({
  name: "getFeedbackModes",
  method: "GET",
  path: "/feedback/modes",
  summary: "Read each practice's feedback mode, and where it comes from",
  access: authors,
  query: z.object({ project: z.string().optional() }),
  reply: modesView,
  async run(context) {
    const policy = await policyOf(context, context.query.project);
    return isRefusal(policy) ? policy : viewModes(policy);
  },
});

export const setFeedbackMode = operation({
  name: "setFeedbackMode",
  method: "PUT",
  path: "/feedback/modes",
  summary: "Set the feedback mode of a practice, a group or a project; null inherits",
  rules: ["Name a `project`, a `group` or a `practice`, and never both of the last two."],
  access: admins,
  body: z
    .strictObject({
      project: z.string().optional(),
      group: slug.optional(),
      practice: slug.optional(),
      mode: feedbackMode.nullable(),
    })
    .refine(({ group, practice }) => !(group && practice), "name a group or a practice, not both")
    .refine(
      ({ project, group, practice }) => project || group || practice,
      "name a project, a group or a practice; the workspace's own mode is its `feedbackMode`",
    ),
  reply: modesView,
  async run(context) {
    const { db, workspace, body, commit } = context;
    const { group, practice, mode } = body;
    const policy = await policyOf(context, body.project);
    if (isRefusal(policy)) return policy;

    // A setting for a practice or group that has since gone can still be cleared.
    const groups = [...policy.practices.values()].map((facts) => facts.group);
    if (mode && practice && !policy.practices.has(practice)) return notFound("practice", practice);
    if (mode && group && !groups.includes(group)) return notFound("group", group);

    const key = {
      projectId: policy.projectId ?? "",
      level: practice ? "practice" : group ? "group" : "project",
      name: practice ?? group ?? "",
    } as const;
    const others = policy.modes.filter(
      (one) => one.projectId !== key.projectId || one.level !== key.level || one.name !== key.name,
    );
    const set = mode ? [{ ...key, mode }] : [];
    return commit(
      [
        ...storeMode(db, { ...key, workspaceId: workspace.id }, mode),
        audit(context, "feedback_mode.set", policy.projectId ?? workspace.id, body),
      ],
      viewModes({ ...policy, modes: [...others, ...set] }),
    );
  },
});

const preference = z.strictObject({
  onWork: z.boolean().describe("False keeps feedback about you off the forge. Your page goes on."),
});

export const getFeedbackPreference = operation({
  name: "getFeedbackPreference",
  method: "GET",
  path: "/me/feedback",
  summary: "Read whether you take feedback on your work",
  access: authors,
  reply: preference,
  async run({ db, caller }) {
    return { onWork: !(await hasOptedOut(db, caller.id)) };
  },
});

export const setFeedbackPreference = operation({
  name: "setFeedbackPreference",
  method: "PUT",
  path: "/me/feedback",
  summary: "Choose whether you take feedback on your work",
  access: authors,
  body: preference,
  reply: preference,
  run(context) {
    const { db, workspace, caller, body, now, commit } = context;
    const row = { memberId: caller.id, workspaceId: workspace.id, createdAt: now };
    const change = storeOptOut(db, row, !body.onWork);
    return commit([change, audit(context, "feedback_preference.set", caller.id, body)], body);
  },
});
