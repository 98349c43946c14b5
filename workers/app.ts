import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { measureRoom } from "../adapters/operations/room.ts";
import type { Env } from "../adapters/platform/bindings.ts";
import { failureOf } from "../adapters/platform/failures.ts";
import { isRefusal, refuse } from "../core/platform/api/refusal.ts";
import { faultDetails } from "../core/platform/storage-fault.ts";
import { mountConsole } from "./console/mount.ts";
import type { Subject } from "./console/subject.ts";
import { discardUnread } from "./platform/body.ts";
import { tokenScope, visitOf } from "./platform/callers.ts";
import { type OpenApiDocument, openApiDocument } from "./platform/openapi.ts";
import { type App, fullPath, isWorkspaceOperation, routesOf } from "./platform/operation.ts";
import { problemResponse } from "./platform/problem.ts";
import { serveOperation } from "./platform/serve.ts";
import { sections } from "./subjects.ts";
import { seatsOf } from "./workspaces/sessions/session.ts";

const secretNames = ["ASSAY_SECRET_KEY", "ASSAY_ADMIN_TOKEN_HASH"] as const;

function missingSecrets(env: Env): string[] {
  return secretNames.filter((name) => !/^[0-9a-f]{64}$/.test(env[name] ?? ""));
}

export function createApp(subjects: Subject[]): App {
  const app: App = new Hono();

  app.use(async ({ req }, next) => {
    await next();
    await discardUnread(req.raw);
  });
  app.use(async (context, next) => {
    const missing = missingSecrets(context.env);
    if (missing.length === 0) return next();

    const detail = `Set ${missing.join(" and ")}, as 64 hex digits. \`npm run deploy\` does so.`;
    return problemResponse(refuse("unavailable", "secrets_missing", detail));
  });

  let document: OpenApiDocument | undefined;
  app.get("/healthz", async ({ env }) => {
    const { fault } = await measureRoom(env);
    if (fault)
      return problemResponse(refuse("unavailable", `storage_${fault}`, faultDetails[fault]));
    return Response.json({ status: "ok" });
  });
  app.get("/openapi.json", () => {
    document ??= openApiDocument(subjects);
    return Response.json(document);
  });

  const operations = subjects.flatMap((subject) => subject.operations);
  for (const [route, declared] of routesOf(operations, fullPath)) {
    app.on(declared.method, route, (context) =>
      serveOperation(declared, context.env, context.req.raw, context.req.param()),
    );
  }
  app.all("/v1/workspaces/:workspace/mcp", async ({ env, req }) => {
    const scope = await tokenScope(visitOf(env, req.raw), req.param("workspace"), req.raw);
    if (isRefusal(scope)) return problemResponse(scope);

    // The SDK builds its schemas as it loads, which no other request should wait for.
    const { serveMcp } = await import("./operations/mcp/serve.ts");
    return serveMcp(operations.filter(isWorkspaceOperation), scope, req.raw);
  });
  for (const subject of subjects) subject.mount?.(app);
  mountConsole(app, subjects, { sections, seatsOf });

  app.notFound(({ req }) =>
    problemResponse(refuse("not_found", "route_not_found", `No route ${req.method} ${req.path}.`)),
  );
  app.onError(async (error, { env, req }) => {
    if (error instanceof HTTPException) return error.getResponse();

    const failure = await failureOf(env, error, {
      event: "request.failed",
      fields: { method: req.method },
      otherwise: () =>
        "The request could not be finished. Send it again, with its Idempotency-Key.",
    });
    return problemResponse(failure);
  });
  return app;
}
