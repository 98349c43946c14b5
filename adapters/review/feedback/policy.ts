import { and, eq } from "drizzle-orm";
import type { FeedbackMode } from "../../../core/platform/settings.ts";
import type { FeedbackPolicy, PracticeFacts } from "../../../core/review/feedback/policy.ts";
import type { ResolvedPractice } from "../../../core/review/practices/resolve.ts";
import {
  among,
  combined,
  type Database,
  type Reading,
  read,
  readAll,
  reading,
  type Statement,
} from "../../platform/database.ts";
import { type Workspace, workspaces } from "../../platform/tables.ts";
import { connections, forgeAccounts, projects } from "../../workspaces/tables.ts";
import { settingsReading } from "../practices/practices.ts";
import { feedbackModes, feedbackOptOuts, standingExceptions } from "./tables.ts";

export interface LoadedPolicy extends FeedbackPolicy {
  workspace: Workspace;
  connectionId: string | null;
  forge: typeof connections.$inferSelect.forge | null;
}

function factsOf({ definition, enabled, enabledBy }: ResolvedPractice): PracticeFacts {
  const { title, group, guidance } = definition;
  return { title, group, guidance, off: !enabled && (enabledBy !== "catalogue" || "unless_named") };
}

export function loadPolicy(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Promise<LoadedPolicy> {
  return read(db, policyReading(db, workspaceId, projectId));
}

export function policyReading(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Reading<LoadedPolicy> {
  const inProject = and(eq(projects.id, projectId ?? ""), eq(projects.workspaceId, workspaceId));
  const places = among(feedbackModes.projectId, ["", projectId ?? ""]);
  const own = reading(
    [
      db.select().from(workspaces).where(eq(workspaces.id, workspaceId)),
      db
        .select({ connectionId: projects.connectionId, forge: connections.forge })
        .from(projects)
        .leftJoin(connections, eq(connections.id, projects.connectionId))
        .where(inProject),
      db
        .select()
        .from(feedbackModes)
        .where(and(eq(feedbackModes.workspaceId, workspaceId), places)),
      db
        .select({ accountId: forgeAccounts.accountId })
        .from(projects)
        .innerJoin(forgeAccounts, eq(forgeAccounts.connectionId, projects.connectionId))
        .innerJoin(feedbackOptOuts, eq(feedbackOptOuts.memberId, forgeAccounts.memberId))
        .where(inProject),
      db
        .select()
        .from(standingExceptions)
        .where(eq(standingExceptions.projectId, projectId ?? "")),
    ],
    (rows) => rows,
  );

  return combined(
    [settingsReading(db, workspaceId, projectId), own],
    ([{ resolved, scope }, rows]) => {
      const [[workspace], [project], modes, optOuts, exceptions] = rows;
      if (!workspace) throw new Error(`workspace ${workspaceId} is gone`);

      const connectionId = project?.connectionId ?? null;
      return {
        workspace,
        projectId,
        connectionId,
        forge: project?.forge ?? null,
        modes,
        scope,
        exceptions,
        connected: connectionId !== null,
        workspaceMode: workspace.feedbackMode,
        practices: new Map(resolved.map((one) => [one.practice, factsOf(one)])),
        optedOut: new Set(optOuts.map(({ accountId }) => accountId)),
      };
    },
  );
}

/** The policies of several projects, by project. */
export async function loadPolicies(
  db: Database,
  workspaceId: string,
  projectIds: (string | null)[],
): Promise<(projectId: string | null) => LoadedPolicy> {
  const distinct = [...new Set(projectIds)];
  const policies = await readAll(db, ...distinct.map((id) => policyReading(db, workspaceId, id)));
  return (projectId) => {
    const policy = policies[distinct.indexOf(projectId)];
    if (!policy) throw new Error(`the policy of ${projectId} was not loaded`);
    return policy;
  };
}

/** With no mode, the setting goes and its place inherits again. */
export function storeMode(
  db: Database,
  key: Omit<typeof feedbackModes.$inferInsert, "mode">,
  mode: FeedbackMode | null,
): Statement[] {
  const same = and(
    eq(feedbackModes.workspaceId, key.workspaceId),
    eq(feedbackModes.projectId, key.projectId),
    eq(feedbackModes.level, key.level),
    eq(feedbackModes.name, key.name),
  );
  const cleared = db.delete(feedbackModes).where(same);
  return mode ? [cleared, db.insert(feedbackModes).values({ ...key, mode })] : [cleared];
}

export async function hasOptedOut(db: Database, memberId: string): Promise<boolean> {
  return (await db.$count(feedbackOptOuts, eq(feedbackOptOuts.memberId, memberId))) > 0;
}

export function storeOptOut(
  db: Database,
  row: typeof feedbackOptOuts.$inferInsert,
  optedOut: boolean,
): Statement {
  return optedOut
    ? db.insert(feedbackOptOuts).values(row).onConflictDoNothing()
    : db.delete(feedbackOptOuts).where(eq(feedbackOptOuts.memberId, row.memberId));
}
