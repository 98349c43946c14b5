import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { constatView } from "../../../core/witness/constats/constat.ts";
import { disclose } from "../../../core/witness/constats/disclosure.ts";
import { keyIdOf, sealEnvelope } from "../../../core/witness/constats/dsse.ts";
import { chainHeadOf, constatStatementOf } from "../../../core/witness/constats/statement.ts";
import { verifyBundle, verifyConstat } from "../../../core/witness/constats/verify.ts";

const pair = generateKeyPairSync("ed25519");
const keys = [pair.publicKey.export({ format: "jwk" })];
const signer = { keyId: keyIdOf(keys[0]), privateKey: pair.privateKey };
const project = { id: "prj", slug: "shop", repository: null };

function constatAfter(previous, title = "Ask") {
  const [name, reason] = [disclose("a", "Some judge"), disclose("b", "It works.")];
  const words = {
    title,
    objective: "Do.",
    body: "",
    criteria: [],
    scopeKeys: [],
    kind: "code",
    dependencies: [],
  };
  const statement = constatStatementOf({
    project,
    previous,
    now: 0,
    nameDigest: name.digest,
    judge: { id: "mem", signIn: "link" },
    requirement: { id: "req", number: 1, words, envelope: {}, attempt: null },
    dossier: {
      attemptId: "att",
      head: null,
      digest: "d",
      disagreements: [],
      missing: [],
      claims: [],
      evidence: [],
      ladder: [],
    },
    verdict: { id: "vrd", reasonDigest: reason.digest, confirmation: null },
  });
  return {
    number: statement.predicate.number,
    ...sealEnvelope(statement, signer),
    disclosures: [name, reason],
  };
}

function verifies(text) {
  try {
    return !("problem" in verifyConstat(constatView.parse(JSON.parse(text)), keys));
  } catch {
    return false;
  }
}

test("a saved constat with any one byte changed fails", () => {
  const saved = JSON.stringify(constatAfter(undefined));
  expect(verifies(saved)).toBe(true);

  for (let at = 0; at < saved.length; at += 1) {
    const changed =
      saved.slice(0, at) + String.fromCharCode(saved.charCodeAt(at) ^ 1) + saved.slice(at + 1);
    expect(verifies(changed), `byte ${at}`).toBe(false);
  }
});

test("erasing the disclosures leaves a constat sound, and another's cannot be passed off", () => {
  const constat = constatAfter(undefined);
  expect(verifyConstat({ ...constat, disclosures: [] }, keys)).toHaveProperty("statement");
  expect(
    verifyConstat({ ...constat, disclosures: [disclose("c", "Someone else")] }, keys),
  ).toHaveProperty("problem");
});

test("a chain with a gap or a substitute fails, and its head is no constat", () => {
  const first = constatAfter(undefined);
  const second = constatAfter(first);
  const { envelope: head } = sealEnvelope(chainHeadOf(project, second, 0), signer);
  const problemIn = (...constats) =>
    verifyBundle({ head, constats, evidence: [] }, keys, () => null).problem;

  expect(problemIn(first, second)).toBeUndefined();
  expect(problemIn(second)).toBe("constat 1 is missing");
  expect(problemIn(constatAfter(undefined, "Another"), second)).toContain("does not follow");
  expect(verifyConstat({ envelope: head }, keys).problem).toContain("another kind");
});
