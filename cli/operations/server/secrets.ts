import { randomBytes } from "node:crypto";
import { sha256 } from "../../../core/platform/digest.ts";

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
