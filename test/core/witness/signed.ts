import { generateKeyPairSync } from "node:crypto";
import { keyIdOf, sealEnvelope } from "../../../core/witness/constats/dsse.ts";
import { constatStatementOf } from "../../../core/witness/constats/statement.ts";
import { ConstatDocument } from "../../../workers/witness/constats/pages/document.tsx";

const pair = generateKeyPairSync("ed25519");
export const key = pair.publicKey.export({ format: "jwk" });

export function sign(statement) {
  return sealEnvelope(statement, { keyId: keyIdOf(key), privateKey: pair.privateKey });
}

export function statementOf(dossier) {
  const words = {
    title: "Ask",
    objective: "Do.",
    body: "",
    criteria: [],
    scopeKeys: [],
    kind: "code",
    dependencies: [],
  };
  return constatStatementOf({
    project: { id: "prj", slug: "shop", repository: null },
    requirement: { id: "req", number: 1, words, envelope: {}, attempt: null },
    dossier,
    judge: { id: "mem", signIn: "link" },
    nameDigest: "name",
    verdict: { id: "vrd", reasonDigest: "reason", confirmation: null },
    now: 0,
  });
}

/** The HTML that the console shows for a constat. */
export function pageOf(statement) {
  const of = { statement, disclosures: [], evidence: [], digest: "digest", keyId: "key" };
  return String(ConstatDocument({ of, at: "/", contentOf: () => "/" }));
}
