// The faulty worker, with a route that claims a named requirement for a named lane without looking
// first. A worker whose read has gone stale does the same, and only D1's constraints can stop it.
import { commandsOf } from "../../adapters/platform/objects.ts";
import { requirementAddress } from "../../core/ledger/requirements/requirement.ts";
import { undeclaredProfile } from "../../core/ledger/runners.ts";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { visitOf } from "../../workers/platform/callers.ts";
import { once } from "../../workers/platform/invoke.ts";
import { problemResponse } from "../../workers/platform/problem.ts";
import worker from "./worker/entry.ts";

export * from "./worker/entry.ts";

async function claimBlindly(request, env) {
  const { lane, ...place } = await request.json();
  const id = request.headers.get("idempotency-key");
  const receipt = { id, workspaceId: place.workspaceId, requestDigest: id };
  const by = { kind: "runner", id: "blind" };
  const order = { lane, leaseSeconds: 900, profile: undeclaredProfile, profileName: null, by };

  const send = commandsOf(env, requirementAddress(place));
  const reply = await once(visitOf(env, request), receipt, () => send("claim", order, receipt));
  return isRefusal(reply) ? problemResponse(reply) : Response.json(reply);
}

export default {
  ...worker,
  fetch: (request, env, ctx) =>
    request.url.endsWith("/blind-claim")
      ? claimBlindly(request, env).catch(() => new Response(null, { status: 503 }))
      : worker.fetch(request, env, ctx),
};
