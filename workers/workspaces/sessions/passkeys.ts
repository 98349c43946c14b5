import { Buffer } from "node:buffer";
import {
  deletePasskey,
  findPasskey,
  holdsPasskey,
  notePasskeyUse,
  passkeysHeldBy,
} from "../../../adapters/workspaces/sessions.ts";
import { type Passkey, passkeys } from "../../../adapters/workspaces/tables.ts";
import { operatorPersonId, type SeatHolder } from "../../../core/platform/access.ts";
import { notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { digestOf } from "../../../core/platform/digest.ts";
import { consoleLimits } from "../../../core/platform/limits.ts";
import {
  operatorHolder,
  type PasskeyAssertion,
  type PasskeyAttestation,
  type PasskeyProof,
  seatHolder,
  stillHolds,
} from "../../../core/workspaces/sessions.ts";
import { type BrowserVisit, isOperator, type Seat } from "../../console/seats.ts";
import { audit, type Scope, type Visit } from "../../platform/operation.ts";
import { issueTicket, openSession, readTicket } from "./session.ts";

/** Loaded on first use: its certificate parsers would add to every start of the worker. */
const loadWebAuthn = () => import("@simplewebauthn/server");

function relyingParty({ origin }: Visit): string {
  return new URL(origin).hostname;
}

const passkeyRefused = refuse(
  "forbidden",
  "passkey_refused",
  "The passkey's answer did not check out. Try again.",
);

/** Checks a signature over the challenge, made with a fingerprint, face or PIN at our origin. */
async function checkAssertion(
  visit: Visit,
  passkey: Passkey,
  assertion: PasskeyAssertion,
  expectedChallenge: string | ((challenge: string) => Promise<boolean>),
): Promise<Refusal | null> {
  const { verifyAuthenticationResponse } = await loadWebAuthn();
  const checked = await verifyAuthenticationResponse({
    response: { ...assertion, clientExtensionResults: {} },
    expectedChallenge,
    expectedOrigin: visit.origin,
    expectedRPID: relyingParty(visit),
    credential: { ...passkey, publicKey: Buffer.from(passkey.publicKey, "base64url") },
    requireUserVerification: true,
  }).catch(() => undefined);
  if (!checked?.verified) return passkeyRefused;

  const used = { counter: checked.authenticationInfo.newCounter, usedAt: visit.now };
  await notePasskeyUse(visit.db, passkey.id, used);
  return null;
}

type SeatScope = Scope & { seat: Seat };

const enrolling = (holder: SeatHolder): string => `enrol ${digestOf(holder).slice(0, 16)}`;

async function isOurs(visit: Visit, purpose: string, challenge: string): Promise<boolean> {
  const ticket = Buffer.from(challenge, "base64url").toString();
  return (await readTicket(visit, purpose, ticket)) === true;
}

export async function listPasskeys({ db, seat }: SeatScope): Promise<Passkey[]> {
  return passkeysHeldBy(db, [seat.holder]);
}

export async function enrolmentOptions(scope: SeatScope): Promise<object | Refusal> {
  const { seat, caller, workspace } = scope;
  const held = await listPasskeys(scope);
  if (held.length >= consoleLimits.passkeys) {
    return refuse("conflict", "too_many_passkeys", `You have ${held.length}. Remove one first.`);
  }

  const userName = isOperator(seat) ? "Operator" : `${caller.name} (${workspace.slug})`;
  return (await loadWebAuthn()).generateRegistrationOptions({
    rpName: "Assay",
    rpID: relyingParty(scope),
    userName,
    userDisplayName: userName,
    userID: Buffer.from(digestOf(seat.holder), "hex"),
    challenge: await issueTicket(scope, enrolling(seat.holder), true),
    excludeCredentials: held.map(({ id }) => ({ id })),
    authenticatorSelection: { residentKey: "required", userVerification: "required" },
  });
}

export async function addPasskey(
  scope: SeatScope,
  name: string,
  attestation: PasskeyAttestation,
): Promise<Refusal | null> {
  const { db, seat, caller, now } = scope;
  const { verifyRegistrationResponse } = await loadWebAuthn();
  const checked = await verifyRegistrationResponse({
    response: { ...attestation, clientExtensionResults: {} },
    expectedChallenge: (challenge) => isOurs(scope, enrolling(seat.holder), challenge),
    expectedOrigin: scope.origin,
    expectedRPID: relyingParty(scope),
    requireUserVerification: true,
  }).catch(() => undefined);
  if (!checked?.verified) return passkeyRefused;

  const { id, counter, publicKey } = checked.registrationInfo.credential;
  if (await findPasskey(db, id)) {
    return refuse("conflict", "passkey_known", "This passkey has been added already.");
  }
  const key = { id, name, counter, publicKey: Buffer.from(publicKey).toString("base64url") };
  await db.batch([
    db.insert(passkeys).values({ ...seat.holder, ...key, createdAt: now }),
    audit(scope, "passkey.added", caller.id, { signIn: seat.signIn }),
  ]);
  return null;
}

export async function removePasskey(scope: SeatScope, id: string): Promise<Refusal | null> {
  const { db, seat, caller } = scope;
  if (!(await holdsPasskey(db, seat.holder, id))) return notFound("passkey", id);

  await db.batch([deletePasskey(db, seat.holder, id), audit(scope, "passkey.removed", caller.id)]);
  return null;
}

export async function signInOptions(visit: Visit): Promise<object> {
  return (await loadWebAuthn()).generateAuthenticationOptions({
    rpID: relyingParty(visit),
    challenge: await issueTicket(visit, "sign in", true),
    userVerification: "required",
  });
}

export async function signInWithPasskey(
  visit: BrowserVisit,
  assertion: PasskeyAssertion,
): Promise<Refusal | null> {
  const passkey = await findPasskey(visit.db, assertion.id);
  if (!passkey || !stillHolds(passkey, visit.env.ASSAY_ADMIN_TOKEN_HASH)) {
    return refuse(
      "forbidden",
      "passkey_unknown",
      "This passkey is not known here. Ask for a link.",
    );
  }

  let proof = "";
  const refusal = await checkAssertion(visit, passkey, assertion, (challenge) => {
    proof = challenge;
    return isOurs(visit, "sign in", challenge);
  });
  return refusal ?? openSession(visit, { holders: [passkey], signIn: "passkey", proof });
}

/** The passkeys that speak for the caller's seat. */
async function passkeysOf({ db, env, workspace, caller }: Scope): Promise<Passkey[]> {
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
