import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { type AnyOperation, type Chapter, fullPath } from "./operation.ts";
import { problem } from "./problem.ts";

const bytes = { type: "string", format: "binary" } as const;

const refused = {
  description: "Refused, with a stable `code`.",
  content: { "application/problem+json": { schema: problem } },
};

/** A stream of events has no schema as a whole. */
function downloaded(mediaType: string) {
  if (mediaType === "text/event-stream") return {};
  return mediaType.endsWith("+json") ? ({ type: "object" } as const) : bytes;
}

function responsesOf({ reply, download, status = 200 }: AnyOperation): RouteConfig["responses"] {
  if (status === 101) return { 101: { description: "The WebSocket is open." }, default: refused };
  if (status === 303) return { 303: { description: "Go on to `Location`." }, default: refused };

  const content = download
    ? Object.fromEntries([download].flat().map((type) => [type, { schema: downloaded(type) }]))
    : { "application/json": { schema: reply } };
  const mayBeEmpty = !download && reply.safeParse(null).success;
  return {
    ...(reply instanceof z.ZodNull ? {} : { [status]: { description: "Done.", content } }),
    ...(mayBeEmpty ? { 204: { description: "Done, with nothing to return." } } : {}),
    default: refused,
  };
}

function routeOf(declared: AnyOperation, tag: string): RouteConfig {
  const path = fullPath(declared);
  const names = [...path.matchAll(/\{(\w+)\}/g)].map((match) => [match[1], z.string()]);
  const content = {
    ...(declared.body && { "application/json": { schema: declared.body } }),
    ...(declared.upload && { [declared.upload]: { schema: bytes } }),
  };

  // A missing body is read as an empty object.
  const required = declared.body?.safeParse({}).success === false;

  return {
    method: declared.method.toLowerCase() as RouteConfig["method"],
    path,
    operationId: declared.name,
    summary: declared.summary,
    description: declared.rules?.join(" "),
    tags: [tag],
    security: declared.access === "public" ? [] : [{ bearer: [] }],
    "x-access": [declared.access].flat(),
    request: {
      params: z.object(Object.fromEntries(names)),
      ...(declared.query instanceof z.ZodObject && { query: declared.query }),
      ...(Object.keys(content).length > 0 && { body: { content, required } }),
    },
    responses: responsesOf(declared),
  };
}

export type OpenApiDocument = ReturnType<OpenAPIHono["getOpenAPI31Document"]>;

const conventions =
  "Most text is trimmed before it is checked. A `cursor` is the `next` of an earlier page.";

interface Schema {
  type?: string | string[];
  allOf?: Schema[];
}

/** Puts right where the generator's JSON Schema differs from the zod shape. */
function mended(key: string, value: unknown): unknown {
  // It leaves a pattern's flag on its end, and many clients' patterns know no Unicode properties.
  if (key === "pattern" && typeof value === "string") {
    return value.replace(/\/u$/, "").replaceAll("\\p{Cc}", "\\x00-\\x1f\\x7f-\\x9f");
  }

  const { allOf, ...rest } = Object(value) as Schema;
  // It leaves out the range of whole numbers that zod takes.
  if ([rest.type].flat().includes("integer")) {
    const most = Number.MAX_SAFE_INTEGER;
    return { ...(!("exclusiveMinimum" in rest) && { minimum: -most }), maximum: most, ...rest };
  }

  // It writes a named shape that may be null as one that must be both.
  const [named, { type, ...added } = {}] = allOf ?? [];
  if (!Array.isArray(type) || !type.includes("null")) return value;
  return { ...rest, ...added, anyOf: [named, { type: "null" }] };
}

export function openApiDocument(chapters: Chapter[]): OpenApiDocument {
  const app = new OpenAPIHono();
  const registry = app.openAPIRegistry;
  registry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  for (const { title, operations } of chapters) {
    for (const declared of operations) registry.registerPath(routeOf(declared, title));
  }
  const info = { title: "Assay", version: "1", description: conventions };
  const document = app.getOpenAPI31Document({ openapi: "3.1.0", info });
  return JSON.parse(JSON.stringify(document), mended);
}
