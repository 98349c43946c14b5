import { applyChanges } from "../../adapters/forges/connections.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import { deliver } from "../../adapters/platform/objects.ts";
import { isUrgent } from "../../core/forges/record.ts";
import { addressOfEvent, type Delivery, type UnusedReason } from "../../core/forges/webhooks.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { itemIdOf } from "../../core/platform/item.ts";
import { workLimits } from "../../core/platform/limits.ts";
import { readBody } from "../platform/body.ts";
import { noteDelivery } from "./deliveries.ts";
import { forgetRoute, projectOf, type Route, routeOf } from "./routing.ts";

const wrongSignature = refuse(
  "unauthenticated",
  "signature_invalid",
  "The signature does not match this connection's webhook secret.",
);

export interface Taken {
  outcome: "accepted" | "applied" | "no_project" | UnusedReason;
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
    forgetRoute(connectionId);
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
    await deliver(env, address, [event], isUrgent(event.name) ? 0 : route.holdMs, itemId);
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
  const route = await routeOf(env, connectionId);
  if (!route) return notFound("connection", connectionId);

  const body = await readBody(request, workLimits.webhookBytes);
  if (isRefusal(body)) return body;
  if (!(await route.reader.verify(request.headers, body))) return wrongSignature;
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
