import type { Env } from "../../adapters/platform/bindings.ts";
import { bytesPerStoredByte, readingRoom } from "../../adapters/platform/room.ts";
import { isRefusal, parseJson, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { digestOf } from "../../core/platform/digest.ts";
import { apiLimits } from "../../core/platform/limits.ts";
import { bodyTooLarge, readBody } from "./body.ts";
import { requireOperator, tokenScope, visitOf } from "./callers.ts";
import { checkAccess, invoke, invokeOnDeployment, once, type RawInput } from "./invoke.ts";
import { type AnyOperation, isWorkspaceOperation, type Visit } from "./operation.ts";
import { problemResponse } from "./problem.ts";

interface Admitted {
  /** Whose idempotency keys these are. Null for a stranger, whose keys would be anyone's. */
  callerId: string | null;
  workspaceId: string | null;
  run(raw: RawInput): Promise<unknown>;
}

/** Decides access before the body is read, so that a stranger costs no more than a lookup. */
async function admit(
  declared: AnyOperation,
  visit: Visit,
  request: Request,
  workspace: string,
): Promise<Admitted | Refusal> {
  if (!isWorkspaceOperation(declared)) {
    const run = (raw: RawInput): Promise<unknown> => invokeOnDeployment(declared, visit, raw);
    if (declared.access === "public") return { callerId: null, workspaceId: null, run };
    const refusal = await requireOperator(visit, request);
    return refusal ?? { callerId: "operator", workspaceId: null, run };
  }

  const scope = await tokenScope(visit, workspace, request);
  if (isRefusal(scope)) return scope;
  const run = (raw: RawInput): Promise<unknown> => invoke(declared, scope, raw);
  const admitted = { callerId: scope.caller.id, workspaceId: scope.workspace.id, run };
  return checkAccess(declared, scope) ?? admitted;
}

const bodyTooDeep = refuse(
  "invalid",
  "body_too_deep",
  `body: is nested past the limit of ${apiLimits.bodyDepth} levels.`,
);

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((member) => nestsWithin(member, levels - 1));
}

async function readJson(
  declared: AnyOperation,
  request: Request,
): Promise<{ value: unknown } | Refusal> {
  if (declared.upload === "application/octet-stream") return { value: undefined };

  const maxBytes = declared.maxBodyBytes ?? apiLimits.bodyBytes;
  if (Number(request.headers.get("content-length")) > maxBytes) return bodyTooLarge(maxBytes);
  if (!declared.body) return { value: undefined };

  const bytes = await readBody(request, maxBytes);
  if (isRefusal(bytes)) return bytes;
  const text = new TextDecoder().decode(bytes);
  const json = text.trim() === "" ? { value: undefined } : parseJson(text);
  return isRefusal(json) || nestsWithin(json.value, apiLimits.bodyDepth) ? json : bodyTooDeep;
}

/** A loop over pages sends `?cursor=` with nothing in it for the first. */
function queryOf(request: Request): Record<string, string> {
  const { searchParams } = new URL(request.url);
  searchParams.delete("cursor", "");
  return Object.fromEntries(searchParams);
}

async function answer(
  declared: AnyOperation,
  visit: Visit,
  request: Request,
  params: Record<string, string>,
): Promise<unknown> {
  const admitted = await admit(declared, visit, request, params.workspace ?? "");
  if (isRefusal(admitted)) return admitted;

  const leave = await roomForBody(declared, request, admitted.workspaceId ?? "");
  return answerAdmitted(declared, visit, request, params, admitted).finally(leave);
}

/** A sender who stalls must not keep the room from others. */
const longestHoldMs = 30_000;

/** Large bodies wait their turn unread, so that several at once cannot fill the isolate. */
async function roomForBody(
  declared: AnyOperation,
  request: Request,
  owner: string,
): Promise<() => void> {
  const { maxBodyBytes = 0, upload } = declared;
  const bytes = Number(request.headers.get("content-length") ?? maxBodyBytes);
  const streamed = upload && upload !== "application/octet-stream";
  if (streamed || !(bytes > apiLimits.bodyBytes && bytes <= maxBodyBytes)) return () => {};

  const parts = { [crypto.randomUUID()]: bytes * bytesPerStoredByte.whileRead };
  const leave = await readingRoom.enter(owner, parts);
  const timer = setTimeout(leave, longestHoldMs);
  return () => {
    clearTimeout(timer);
    leave();
  };
}

async function answerAdmitted(
  declared: AnyOperation,
  visit: Visit,
  request: Request,
  params: Record<string, string>,
  admitted: Exclude<Awaited<ReturnType<typeof admit>>, Refusal>,
): Promise<unknown> {
  const json = await readJson(declared, request);
  if (isRefusal(json)) return json;

  const query = queryOf(request);
  const raw = { params, query, body: json.value, request };
  const key = request.headers.get("idempotency-key");
  // An upload is stored under its content's digest. A key could only replay another file's reply.
  const keyed = declared.method === "POST" && !declared.upload;
  if (!key || !keyed || !admitted.callerId) return admitted.run(raw);
  if (key.length > apiLimits.idempotencyKeyCharacters) {
    const detail = `Idempotency-Key: at most ${apiLimits.idempotencyKeyCharacters} characters.`;
    return refuse("invalid", "invalid_request", detail);
  }

  const receipt = {
    id: digestOf([admitted.callerId, declared.name, params, key]),
    workspaceId: admitted.workspaceId,
    requestDigest: digestOf([query, json.value ?? {}]),
  };
  return once(visit, receipt, () => admitted.run({ ...raw, receipt }));
}

/** One operation over HTTP. */
export async function serveOperation(
  declared: AnyOperation,
  env: Env,
  request: Request,
  params: Record<string, string>,
): Promise<Response> {
  const reply = await answer(declared, visitOf(env, request), request, params);
  if (isRefusal(reply)) return problemResponse(reply);
  if (reply instanceof Response) return reply;
  if (reply === null) return new Response(null, { status: 204 });

  const headers = { "cache-control": "no-store", "x-content-type-options": "nosniff" };
  return Response.json(reply, { status: declared.status ?? 200, headers });
}
