import { and, eq, isNull } from "drizzle-orm";
import { readerFor } from "../../adapters/forges/connections.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import { workspaces } from "../../adapters/platform/tables.ts";
import { connections, projects } from "../../adapters/workspaces/tables.ts";
import type { WebhookReader } from "../../core/forges/webhooks.ts";

/** A changed secret or a removed project is noticed within this long. */
const cachedMs = 30_000;
const cachedAtMost = 10_000;

export interface Route {
  workspaceId: string;
  reader: WebhookReader;
  /** How long an event may wait in its item's inbox without holding up a review. */
  holdMs: number;
  /** By repository id. A miss is never cached, so a new project works at once. */
  projects: Map<string, RoutedProject>;
  expiresAt: number;
}

interface RoutedProject {
  id: string;
  repository: string | null;
}

const routes = new Map<string, Route>();

export function forgetRoute(connectionId: string): void {
  routes.delete(connectionId);
}

export async function routeOf(env: Env, connectionId: string): Promise<Route | undefined> {
  const cached = routes.get(connectionId);
  if (cached && cached.expiresAt > Date.now()) return cached;

  const expiresAt = Date.now() + cachedMs;
  const found = await openDatabase(env)
    .select()
    .from(connections)
    .innerJoin(workspaces, eq(workspaces.id, connections.workspaceId))
    .where(and(eq(connections.id, connectionId), isNull(workspaces.deletedAt)))
    .get();
  if (routes.size >= cachedAtMost) routes.clear();
  if (!found) return undefined;

  const { id: workspaceId, quietWindowMs, quietWindowCapMs } = found.workspaces;
  const reader = await readerFor(env, found.connections);
  const holdMs = Math.min(quietWindowMs, quietWindowCapMs);
  const route = { workspaceId, reader, holdMs, projects: new Map(), expiresAt };
  routes.set(connectionId, route);
  return route;
}

export async function projectOf(
  env: Env,
  route: Route,
  connectionId: string,
  repositoryId: string,
): Promise<RoutedProject | undefined> {
  const cached = route.projects.get(repositoryId);
  if (cached) return cached;

  const project = await openDatabase(env)
    .select({ id: projects.id, repository: projects.repository })
    .from(projects)
    .where(and(eq(projects.connectionId, connectionId), eq(projects.repositoryId, repositoryId)))
    .get();
  if (project) route.projects.set(repositoryId, project);
  return project;
}
