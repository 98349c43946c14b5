import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isoCBOR } from "@simplewebauthn/server/helpers";

const digest = (data) => createHash("sha256").update(data).digest();
const encoded = (bytes) => Buffer.from(bytes).toString("base64url");
const flag = { present: 1, verified: 4, holdsKey: 64 };

/** A passkey in software, which answers as a browser at `origin` would. */
export function authenticator(origin) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const rawId = randomBytes(16);
  const credential = { id: encoded(rawId), rawId: encoded(rawId), type: "public-key" };
  const head = (flags) =>
    Buffer.concat([digest(new URL(origin).hostname), Buffer.from([flags, 0, 0, 0, 0])]);

  return {
    create({ challenge }) {
      const { x, y } = publicKey.export({ format: "jwk" });
      const point = [x, y].map((part) => Buffer.from(part, "base64url"));
      const key = isoCBOR.encode(
        new Map([
          [1, 2],
          [3, -7],
          [-1, 1],
          [-2, point[0]],
          [-3, point[1]],
        ]),
      );
      const flags = flag.present | flag.verified | flag.holdsKey;
      const authData = Buffer.concat([
        head(flags),
        Buffer.alloc(16),
        Buffer.from([0, 16]),
        rawId,
        key,
      ]);
      const attestation = new Map(Object.entries({ fmt: "none", attStmt: new Map(), authData }));
      const response = {
        attestationObject: encoded(isoCBOR.encode(attestation)),
        clientDataJSON: encoded(JSON.stringify({ type: "webauthn.create", challenge, origin })),
      };
      return JSON.stringify({ ...credential, response });
    },
    get({ challenge }, { at = origin, verified = true } = {}) {
      const client = JSON.stringify({ type: "webauthn.get", challenge, origin: at });
      const data = head(flag.present | (verified ? flag.verified : 0));
      const response = {
        authenticatorData: encoded(data),
        clientDataJSON: encoded(client),
        signature: encoded(sign("sha256", Buffer.concat([data, digest(client)]), privateKey)),
      };
      return JSON.stringify({ ...credential, response });
    },
  };
}

export async function optionsFrom(browser, path, fields) {
  return JSON.parse((await browser.post(path, "options", fields)).text);
}

/** Adds a new passkey to the seat that the browser holds in a workspace. */
export async function enrol(browser, workspace) {
  const key = authenticator(workspace.server.url);
  const path = `/w/${workspace.slug}/account`;
  const passkey = key.create(await optionsFrom(browser, path, { name: "Key" }));
  const { status, text } = await browser.post(path, "add", { name: "Key", passkey });
  if (status !== 303) throw new Error(`the passkey was not added: ${status} ${text}`);
  return key;
}
