import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { type AnyOperation, type Chapter, fullPath } from "./operation.ts";
import { problem } from "./problem.ts";

const bytes = { type: "string", format: "binary" } as const;

function responsesOf({ reply, download, status = 200 }: AnyOperation): RouteConfig["responses"] {
  const content = download
    ? { [download]: { schema: bytes } }
    : { "application/json": { schema: reply } };
  const mayBeEmpty = !download && reply.safeParse(null).success;
  return {
    ...(reply instanceof z.ZodNull ? {} : { [status]: { description: "Done.", content } }),
    ...(mayBeEmpty ? { 204: { description: "Done, with nothing to return." } } : {}),
    default: {
      description: "Refused, with a stable `code`.",
      content: { "application/problem+json": { schema: problem } },
    },
  };
}

function routeOf(declared: AnyOperation, tag: string): RouteConfig {
  const path = fullPath(declared);
  const names = [...path.matchAll(/\{(\w+)\}/g)].map((match) => [match[1], z.string()]);
  const content = {
    ...(declared.body && { "application/json": { schema: declared.body } }),
    ...(declared.upload && { [declared.upload]: { schema: bytes } }),
  };

  return {
    method: declared.method.toLowerCase() as RouteConfig["method"],
    path,
    operationId: declared.name,
    summary: declared.summary,
    tags: [tag],
    security: declared.access === "public" ? [] : [{ bearer: [] }],
    "x-access": [declared.access].flat(),
    request: {
      params: z.object(Object.fromEntries(names)),
      ...(declared.query instanceof z.ZodObject && { query: declared.query }),
      ...(Object.keys(content).length > 0 && { body: { content } }),
    },
    responses: responsesOf(declared),
  };
}

export type OpenApiDocument = ReturnType<OpenAPIHono["getOpenAPI31Document"]>;

export function openApiDocument(chapters: Chapter[]): OpenApiDocument {
  const app = new OpenAPIHono();
  const registry = app.openAPIRegistry;
  registry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  for (const { title, operations } of chapters) {
    for (const declared of operations) registry.registerPath(routeOf(declared, title));
  }
  return app.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Assay", version: "1" } });
}
