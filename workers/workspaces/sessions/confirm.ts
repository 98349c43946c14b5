import { Buffer } from "node:buffer";
import { passkeysHeldBy } from "../../../adapters/workspaces/sessions.ts";
import type { Passkey } from "../../../adapters/workspaces/tables.ts";
import { operatorPersonId } from "../../../core/platform/access.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import {
  operatorHolder,
  type PasskeyAssertion,
  type PasskeyProof,
  seatHolder,
} from "../../../core/workspaces/sessions.ts";
import type { Scope } from "../../platform/operation.ts";
import { checkAssertion, loadWebAuthn, passkeyRefused, relyingParty } from "./passkeys.ts";

/** The passkeys that speak for the caller's seat. */
export async function passkeysOf({ db, env, workspace, caller }: Scope): Promise<Passkey[]> {
  if (caller.kind !== "member") return [];

  const holders = [seatHolder(workspace.id, caller.id)];
  if (caller.personId === operatorPersonId)
    holders.push(operatorHolder(env.ASSAY_ADMIN_TOKEN_HASH));
  return passkeysHeldBy(db, holders);
}

/** What a browser needs to have the caller's passkey sign a digest. */
export async function confirmationOptions(scope: Scope, digest: string): Promise<object | Refusal> {
  const held = await passkeysOf(scope);
  if (held.length === 0) return refuse("conflict", "no_passkey", "Add a passkey to your account.");

  return (await loadWebAuthn()).generateAuthenticationOptions({
    rpID: relyingParty(scope),
    challenge: Buffer.from(digest, "hex"),
    allowCredentials: held.map(({ id }) => ({ id })),
    userVerification: "required",
  });
}

/** Proves that one of the caller's own passkeys signed exactly this digest, given in hex. */
export async function confirmWithPasskey(
  scope: Scope,
  digest: string,
  assertion: PasskeyAssertion,
): Promise<PasskeyProof | Refusal> {
  const passkey = (await passkeysOf(scope)).find(({ id }) => id === assertion.id);
  if (!passkey) return passkeyRefused;

  const challenge = Buffer.from(digest, "hex").toString("base64url");
  const { authenticatorData, clientDataJSON: clientDataJson, signature } = assertion.response;
  const key = { credentialId: passkey.id, publicKey: passkey.publicKey };
  const refusal = await checkAssertion(scope, passkey, assertion, challenge);
  return refusal ?? { ...key, authenticatorData, clientDataJson, signature };
}
