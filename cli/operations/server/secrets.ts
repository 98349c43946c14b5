import { randomBytes } from "node:crypto";
import { sha256 } from "../../../core/platform/digest.ts";
import { CliError } from "../../platform/terminal.ts";

export type Secrets = Record<"ASSAY_SECRET_KEY" | "ASSAY_ADMIN_TOKEN_HASH", string>;

export function newAdminToken(): string {
  return `assay_admin_${randomBytes(24).toString("hex")}`;
}

export function newSecrets(adminToken: string): Secrets {
  return {
    ASSAY_SECRET_KEY: randomBytes(32).toString("hex"),
    ASSAY_ADMIN_TOKEN_HASH: sha256(adminToken),
  };
}

const shortestExposedToken = 20;

/** `ASSAY_ADMIN_TOKEN`. A server that other machines can reach takes only one that is hard to guess. */
export function givenAdminToken({ exposed }: { exposed: boolean }): string | undefined {
  const token = process.env.ASSAY_ADMIN_TOKEN?.trim();
  if (!token) return undefined;
  if (!/^[!-~]+$/.test(token)) {
    throw new CliError("ASSAY_ADMIN_TOKEN must be printable ASCII with no spaces.");
  }
  if (exposed && token.length < shortestExposedToken) {
    const rule = `at least ${shortestExposedToken} characters`;
    throw new CliError(`ASSAY_ADMIN_TOKEN needs ${rule} on a server that others can reach.`);
  }
  return token;
}
