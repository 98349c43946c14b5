import { detectForge } from "../../../adapters/forges/addresses.ts";
import { openHost } from "../../../adapters/forges/open.ts";
import { serviceOf } from "../../../adapters/forges/services/index.ts";
import type { Connection } from "../../../adapters/workspaces/tables.ts";
import type { ForgeAccess } from "../../../core/forges/access.ts";
import { type ForgeFailure, forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { type Refusal, refuseField } from "../../../core/platform/api/refusal.ts";
import { forgeLimits } from "../../../core/platform/limits.ts";

type Proof = Partial<Pick<Connection, "accountId" | "accountLogin">>;

function notThere({ forge }: ForgeAccess, detail = ""): Refusal {
  const message = `Nothing at this address answers as ${serviceOf(forge).title}. ${detail}`;
  return refuseField("apiUrl", message.trim(), "forge_not_there");
}

function refusalOf(access: ForgeAccess, failure: ForgeFailure): Refusal {
  const { title } = serviceOf(access.forge);
  const field = access.app ? "app" : "token";
  const rejected = (message: string): Refusal => refuseField(field, message, "credential_rejected");
  if (failure.failed === "revoked") {
    return rejected(`${title} rejects it. It may be mistyped, expired, or for another forge.`);
  }
  if (failure.failed === "forbidden") {
    return rejected(`${title} does not let it read its own account. ${failure.detail}`);
  }
  return failure.failed === "rate_limited"
    ? forgeRefusal(failure)
    : notThere(access, failure.detail);
}

/** Asks the forge whether it is the one that was named, and whose credential this is. */
export async function proveAccess(access: ForgeAccess): Promise<Proof | Refusal> {
  const { forge, apiUrl, token, app } = access;
  const { hostedApi, apiPath } = serviceOf(forge).addresses;
  const site = apiUrl.endsWith(apiPath) ? apiUrl.slice(0, -apiPath.length) : apiUrl;
  const [found, self] = await Promise.all([
    apiUrl === hostedApi ? forge : detectForge(site),
    token || app ? openHost(access, { requestMs: forgeLimits.attendedMs }).self() : null,
  ]);

  if (found !== null && found !== forge) {
    return refuseField("forge", `That address is a ${serviceOf(found).title}.`, "wrong_forge");
  }
  if (isForgeFailure(self)) return refusalOf(access, self);
  if (self) return { accountId: self.id, accountLogin: self.login };
  return found ? {} : notThere(access);
}
