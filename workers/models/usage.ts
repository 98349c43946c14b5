import * as z from "zod";
import { modelCallsOf, usageBy } from "../../adapters/models/records/usage.ts";
import { dayOf, microsPerDollar } from "../../core/models/budget.ts";
import { purpose } from "../../core/models/model.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../core/platform/api/shapes.ts";
import { modelLimits } from "../../core/platform/limits.ts";
import { dayMs } from "../../core/platform/time.ts";
import { operation } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";

const usualDays = 30;

const tokensView = z.object({
  inputTokens: z.int().describe("The whole prompt, with what the cache served or stored."),
  cachedTokens: z.int(),
  cacheWriteTokens: z.int(),
  outputTokens: z.int(),
});

const usageView = tokensView
  .extend({
    key: z.string().nullable().describe("The day, model, purpose or project."),
    calls: z.int(),
    unknownCalls: z.int().describe("Calls with no reported usage, which count by an estimate."),
    unpricedCalls: z.int().describe("Calls that `costUsd` leaves out."),
    costUsd: z.number(),
  })
  .meta({ id: "Usage" });
export type UsageView = z.infer<typeof usageView>;

export const getUsage = operation({
  name: "getUsage",
  method: "GET",
  path: "/usage",
  summary: "Total the tokens and cost of ended calls, by UTC day, model, purpose or project",
  rules: [`\`from\` and \`to\` span 1 to ${modelLimits.usageReportDays} days.`],
  access: admins,
  query: z.object({
    by: z.enum(["day", "model", "purpose", "project"]).default("day"),
    from: z.iso.date().optional().describe("The last 30 days by default."),
    to: z.iso.date().optional(),
    project: z.string().optional(),
  }),
  reply: z.object({
    from: z.iso.date(),
    to: z.iso.date(),
    data: z.array(usageView).describe("A day with no calls has no row."),
    next: z.null(),
  }),
  async run(context) {
    const { db, workspace, query, now } = context;
    const to = query.to ?? dayOf(now);
    const from = query.from ?? dayOf(Date.parse(to) - (usualDays - 1) * dayMs);
    const days = (Date.parse(to) - Date.parse(from)) / dayMs + 1;
    if (!(days >= 1 && days <= modelLimits.usageReportDays)) {
      const detail = `from: a report covers 1 to ${modelLimits.usageReportDays} days, up to ${to}.`;
      return refuse("invalid", "invalid_request", detail);
    }
    const project = query.project === undefined ? null : await reachProject(context, query.project);
    if (isRefusal(project)) return project;

    const rows = await usageBy(db, workspace.id, query.by, { from, to, projectId: project?.id });
    const data = rows.map(({ costMicros, ...row }) => ({
      ...row,
      costUsd: costMicros / microsPerDollar,
    }));
    return { from, to, data, next: null };
  },
});

const callView = tokensView.extend({
  id: z.string(),
  subjectId: z.string(),
  callId: z.string(),
  projectId: z.string().nullable(),
  model: z.string(),
  purpose,
  state: z.enum(["reserved", "metered", "unknown", "refused"]),
  costUsd: z.number().nullable(),
  createdAt: timestamp,
});

export const listModelCalls = operation({
  name: "listModelCalls",
  method: "GET",
  path: "/usage/calls",
  summary: "List requests to providers, with what each used",
  access: admins,
  query: pageQuery.extend({
    subject: z.string().optional().describe("The id of a review, scan or turn."),
  }),
  reply: pageOf(callView),
  async run({ db, workspace, query }) {
    const page = await modelCallsOf(db, workspace.id, query);
    return mapPage(page, ({ workspaceId, day, costMicros, ...call }) => ({
      ...call,
      projectId: call.projectId || null,
      costUsd: costMicros === null ? null : costMicros / microsPerDollar,
      createdAt: iso(call.createdAt),
    }));
  },
});
