import { findLiveConnection } from "../../adapters/forges/connection-records.ts";
import { readerFor } from "../../adapters/forges/connections.ts";
import { noteDelivery } from "../../adapters/forges/deliveries.ts";
import { applyChanges, findProjectOfRepository } from "../../adapters/forges/project-records.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import { deliver } from "../../adapters/platform/objects.ts";
import type { CheckChange } from "../../core/forges/commit.ts";
import { joinsWindow } from "../../core/forges/record.ts";
import {
  addressOfEvent,
  type Delivery,
  type DeliveryOutcome,
  type WebhookReader,
} from "../../core/forges/webhooks.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { type Hold, type IncomingEvent, itemIdOf } from "../../core/platform/item.ts";
import { workLimits } from "../../core/platform/limits.ts";
import { readBody } from "../platform/body.ts";

/** A changed secret or a removed project is noticed within this long. */
const cachedMs = 30_000;
/** A signature that fails may be of a new secret, which is then looked for this often at most. */
const recheckMs = 1000;
const cachedAtMost = 10_000;

interface Route {
  workspaceId: string;
  reader: WebhookReader;
  /** How long an event may wait in its item's inbox without holding up a review. */
  holdMs: number;
  /** By repository id. A miss is never cached, so a new project works at once. */
  projects: Map<string, RoutedProject>;
  readAt: number;
}

interface RoutedProject {
  id: string;
  repository: string | null;
}

const routes = new Map<string, Route>();

/** Has this isolate notice a change at once. */
export function forgetRoute(connectionId: string | null): void {
  if (connectionId) routes.delete(connectionId);
}

async function routeOf(
  env: Env,
  connectionId: string,
  freshMs = cachedMs,
): Promise<Route | undefined> {
  const cached = routes.get(connectionId);
  const readAt = Date.now();
  if (cached && readAt - cached.readAt < freshMs) return cached;

  const found = await findLiveConnection(openDatabase(env), connectionId);
  if (routes.size >= cachedAtMost) routes.clear();
  if (!found) return undefined;

  const { id: workspaceId, quietWindowMs, quietWindowCapMs } = found.workspaces;
  const reader = await readerFor(env, found.connections);
  const holdMs = Math.min(quietWindowMs, quietWindowCapMs);
  const route = { workspaceId, reader, holdMs, projects: new Map(), readAt };
  routes.set(connectionId, route);
  return route;
}

async function projectOf(
  env: Env,
  route: Route,
  connectionId: string,
  repositoryId: string,
): Promise<RoutedProject | undefined> {
  const cached = route.projects.get(repositoryId);
  if (cached) return cached;

  const project = await findProjectOfRepository(openDatabase(env), connectionId, repositoryId);
  if (project) route.projects.set(repositoryId, project);
  return project;
}

const wrongSignature = refuse(
  "unauthenticated",
  "signature_invalid",
  "The signature does not match this connection's webhook secret.",
);

/** CI's jobs end in bursts. */
const checkHoldMs = 1000;

/** Events that wait share a D1 batch. None waits past `windowMs`, or if a person waits for it. */
function holdOf({ name, data }: IncomingEvent, windowMs: number): Hold {
  if (name !== "check_changed") return { holdMs: joinsWindow(name) ? windowMs : 0 };

  // A check's start is only logged, unless it tells of a new pipeline, which needs the gate.
  const { finished, pipeline } = data as CheckChange;
  if (!finished && pipeline === undefined) return { holdMs: windowMs, patient: true };
  return { holdMs: Math.min(windowMs, checkHoldMs) };
}

interface Taken {
  outcome: DeliveryOutcome;
  itemIds: string[];
}

async function take(
  env: Env,
  connectionId: string,
  route: Route,
  delivery: Delivery,
): Promise<Taken> {
  if (delivery.outcome === "unused") return { outcome: delivery.reason, itemIds: [] };
  if (delivery.outcome === "changes") {
    await applyChanges(openDatabase(env), connectionId, delivery.changes);
    routes.delete(connectionId);
    return { outcome: "applied", itemIds: [] };
  }

  const { id: repositoryId, path } = delivery.repository;
  const project = await projectOf(env, route, connectionId, repositoryId);
  if (!project) return { outcome: "no_project", itemIds: [] };
  if (path !== null && project.repository !== path) {
    await applyChanges(openDatabase(env), connectionId, [{ change: "moved", repositoryId, path }]);
    project.repository = path;
  }

  const place = { workspaceId: route.workspaceId, projectId: project.id };
  const itemIds = delivery.events.map(async (addressed) => {
    const { event } = addressed;
    const address = addressOfEvent(place, addressed);
    const itemId = itemIdOf(address);
    await deliver(env, address, [event], holdOf(event, route.holdMs), itemId);
    return itemId;
  });
  return { outcome: "accepted", itemIds: await Promise.all(itemIds) };
}

/** Verifies a delivery and stores its events in their items. It resolves once they are durable. */
export async function receiveWebhook(
  env: Env,
  execution: ExecutionContext,
  connectionId: string,
  request: Request,
): Promise<Taken | Refusal> {
  let route = await routeOf(env, connectionId);
  if (!route) return notFound("connection", connectionId);

  const body = await readBody(request, workLimits.webhookBytes);
  if (isRefusal(body)) return body;
  if (!(await route.reader.verify(request.headers, body))) {
    route = await routeOf(env, connectionId, recheckMs);
    if (!route || !(await route.reader.verify(request.headers, body))) return wrongSignature;
  }
  const delivery = route.reader.read(request.headers, body);
  if (isRefusal(delivery)) return delivery;

  const taken = await take(env, connectionId, route, delivery);
  noteDelivery(env, execution, {
    ...taken,
    workspaceId: route.workspaceId,
    connectionId,
    delivery,
  });
  return taken;
}
