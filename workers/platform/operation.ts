import type { Hono } from "hono";
import type * as z from "zod";
import type { Env } from "../../adapters/platform/bindings.ts";
import type { Database, Statement } from "../../adapters/platform/database.ts";
import type { Workspace } from "../../adapters/platform/tables.ts";
import { storeAuditEvent } from "../../adapters/platform/workspaces.ts";
import { actorOf, type Caller, type Principal } from "../../core/platform/access.ts";
import { isRefusal, type Receipt, type Refusal } from "../../core/platform/api/refusal.ts";

/** Where a request came in, before anyone is known to have sent it. */
export interface Visit {
  env: Env;
  db: Database;
  /** The public address of this deployment, with no trailing slash. */
  origin: string;
  now: number;
}

/** A known caller inside one workspace. Every query made for it names `workspace.id`. */
export interface Scope extends Visit {
  workspace: Workspace;
  caller: Caller;
}

export type PathNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | PathNames<Rest>
  : never;

export interface Input<Path, Query, Body> {
  params: Record<PathNames<Path>, string>;
  query: Query;
  body: Body;
  /** The HTTP request, when there is one. An `upload` operation reads its body. */
  request: Request | undefined;
  /** Pass it to the item command that holds the effect, unless `commit` holds it. */
  receipt: Receipt | undefined;
  /**
   * Commits the statements with the request's idempotency record, and returns the reply. A batch
   * that breaks a rule in `refusals` (see `violates`) returns that refusal instead.
   */
  commit<Reply>(
    statements: Statement[],
    reply: Reply,
    refusals?: Record<string, Refusal>,
  ): Promise<Reply | Refusal>;
}

interface Declaration<Context, Path, Query, Body, Reply> {
  /** In lowerCamelCase, and unique: the OpenAPI operation id. */
  name: string;
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: Path;
  summary: string;
  /** What input must meet that JSON Schema cannot say: a sentence each, with fields in backticks. */
  rules?: string[];
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /**
   * The media type of a body that is not JSON. The operation reads it from `request`. It reads an
   * octet stream with `readBody`, and so learns of one that is past its limit.
   */
  upload?: string;
  maxBodyBytes?: number;
  /** A null reply is sent as 204. */
  reply: z.ZodType<Reply>;
  /** The media type of a reply that is not JSON. The operation returns a `Response`. */
  download?: string | string[];
  /** For 101 and 303, the operation returns a `Response`. */
  status?: 101 | 200 | 201 | 202 | 303;
  run(context: Context & Input<Path, Query, Body>): Promise<NoInfer<Reply> | Refusal>;
}

/** Something that can be done in a workspace. Its path follows `/v1/workspaces/{workspace}`. */
export interface Operation<Path = string, Query = unknown, Body = unknown, Reply = unknown>
  extends Declaration<Scope, Path, Query, Body, Reply> {
  access: readonly Principal[];
}

/** Something that belongs to no workspace. Its path is whole. */
export interface DeploymentOperation<
  Path = string,
  Query = unknown,
  Body = unknown,
  Reply = unknown,
> extends Declaration<Visit, Path, Query, Body, Reply> {
  /** A public operation proves its caller in some way of its own, or has nothing to hide. */
  access: "public" | "operator";
}

export type AnyOperation = Operation | DeploymentOperation;

/** An operation as it is written. */
interface Written<Path, Query, Body, Reply, Found>
  extends Omit<Operation<Path, Query, Body, Reply>, "run"> {
  /** Finds what the request is about, for `run`. Its refusal is the reply. */
  reach?(context: Scope & Input<Path, Query, Body>): Promise<Found | Refusal>;
  run(context: Scope & Input<Path, Query, Body>, found: Found): Promise<NoInfer<Reply> | Refusal>;
}

export function operation<const Path extends string, Query, Body, Reply, Found = undefined>({
  reach,
  run,
  ...declared
}: Written<Path, Query, Body, Reply, Found>): Operation<Path, Query, Body, Reply> {
  return {
    ...declared,
    async run(context) {
      const found = await reach?.(context);
      return isRefusal(found) ? found : run(context, found as Found);
    },
  };
}

export function deploymentOperation<const Path extends string, Query, Body, Reply>(
  declared: DeploymentOperation<Path, Query, Body, Reply>,
): DeploymentOperation<Path, Query, Body, Reply> {
  return declared;
}

export function isWorkspaceOperation(declared: AnyOperation): declared is Operation {
  return typeof declared.access !== "string";
}

export function fullPath(declared: AnyOperation): string {
  const prefix = isWorkspaceOperation(declared) ? "/v1/workspaces/{workspace}" : "";
  return prefix + declared.path;
}

export type App = Hono<{ Bindings: Env }>;

/** Operations under one heading of the API reference. */
export interface Chapter {
  title: string;
  operations: AnyOperation[];
}

/** The record of a change of settings, for the change's own batch. Its data holds no secret. */
export function audit(
  { db, workspace, caller, now }: Scope,
  name: string,
  subject: string,
  data: Record<string, unknown> = {},
): Statement {
  const event = { workspaceId: workspace.id, name, subject, actor: actorOf(caller), data };
  return storeAuditEvent(db, { ...event, createdAt: now });
}

/** Each with its path as the router writes it, a fixed segment ahead of a parameter that matches it. */
export function routesOf<Declared>(
  all: Declared[],
  pathOf: (declared: Declared) => string,
): [route: string, declared: Declared][] {
  return all
    .toSorted((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1))
    .map((declared) => [pathOf(declared).replaceAll(/\{(\w+)\}/g, ":$1"), declared]);
}
