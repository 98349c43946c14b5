import { createPrivateKey } from "node:crypto";
import * as z from "zod";
import type { AppCredentials } from "../../../../core/forges/access.ts";
import { digestOf } from "../../../../core/platform/digest.ts";
import { minuteMs } from "../../../../core/platform/time.ts";
import { type ClientSetup, ForgeClient, segment } from "../../http/client.ts";
import { absentAsNull, fail } from "../../http/errors.ts";
import { id, moment } from "../../shapes.ts";

/** The key in the form that WebCrypto takes, or null if this is no RSA private key. */
export function pkcs8Of(pem: string): string | null {
  try {
    const key = createPrivateKey(pem.trim().replaceAll("\\n", "\n"));
    if (key.asymmetricKeyType !== "rsa") return null;
    return key.export({ type: "pkcs8", format: "pem" }).toString();
  } catch {
    return null;
  }
}

/** Backdated by a minute, and short of GitHub's ten, to allow for clocks that disagree. */
async function appToken({ id, privateKey }: AppCredentials): Promise<string> {
  const pem = pkcs8Of(privateKey) ?? fail("revoked", "The app's private key cannot be read.");
  // Loaded late, since the CLI never speaks as an app.
  const { importPKCS8, SignJWT } = await import("jose");
  const now = Math.floor(Date.now() / 1000);
  return new SignJWT({ iss: id, iat: now - 60, exp: now + 480 })
    .setProtectedHeader({ alg: "RS256", typ: "JWT" })
    .sign(await importPKCS8(pem, "RS256"));
}

/** A client that speaks as the app itself, and not as one of its installations. */
export function appClient(setup: Omit<ClientSetup, "token">, app: AppCredentials): ForgeClient {
  return new ForgeClient({ ...setup, token: () => appToken(app) });
}

const grant = z.object({
  token: z.string(),
  expires_at: moment,
  permissions: z.record(z.string(), z.string()).default({}),
});
type Grant = z.infer<typeof grant>;

const renewAheadMs = 5 * minuteMs;

/** Held in memory alone, under a digest of the key that earned them. */
const grants = new Map<string, Grant>();

/** What was found for projects that do not know their installation yet. */
const installations = new Map<string, string>();

/** One installation of an app, found when first needed, and again if it has been replaced. */
export class Installation {
  readonly #asApp: ForgeClient;
  readonly #secretDigest: string;
  readonly #owners: () => string[];
  #id: string | null;
  #finding: Promise<Grant> | null = null;

  /** `owners` gives the API paths, such as `/repos/o/r`, whose installation this would be. */
  constructor(
    setup: Omit<ClientSetup, "token">,
    app: AppCredentials,
    knownId: string | null,
    owners: () => string[],
  ) {
    this.#asApp = appClient(setup, app);
    this.#secretDigest = digestOf([setup.apiUrl, app]);
    this.#id = knownId;
    this.#owners = owners;
  }

  get id(): string | null {
    return this.#id;
  }

  /** Calls that are made together wait for one token. */
  grant(): Promise<Grant> {
    this.#finding ??= this.#find().finally(() => {
      this.#finding = null;
    });
    return this.#finding;
  }

  async #find(): Promise<Grant> {
    const place = `${this.#secretDigest} ${this.#owners()}`;
    this.#id ??= installations.get(place) ?? null;
    const held = this.#id === null ? null : await this.#grantOf(this.#id);
    if (held) return held;

    for (const owner of this.#owners()) {
      const path = `${owner}/installation`;
      const found = await this.#asApp.get(z.object({ id }), path).catch(absentAsNull);
      const granted = found && (await this.#grantOf(found.id));
      if (!found || !granted) continue;
      this.#id = found.id;
      installations.set(place, found.id);
      return granted;
    }
    return fail("revoked", "The app is not installed there. Install it on the repository.");
  }

  /** True if there was a token to forget. */
  forget(): boolean {
    return grants.delete(`${this.#secretDigest} ${this.#id}`);
  }

  async #grantOf(installationId: string): Promise<Grant | null> {
    for (const [key, { expires_at }] of grants) {
      if (expires_at - renewAheadMs < Date.now()) grants.delete(key);
    }

    const key = `${this.#secretDigest} ${installationId}`;
    const path = `/app/installations/${segment(installationId)}/access_tokens`;
    const granted =
      grants.get(key) ?? (await this.#asApp.write(grant, "POST", path, {}).catch(absentAsNull));
    if (granted) grants.set(key, granted);
    return granted;
  }
}
