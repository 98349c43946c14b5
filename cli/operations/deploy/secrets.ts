import { CliError } from "../../platform/terminal.ts";
import { gitHubSettings, publicOrigin } from "../serve/address.ts";
import { givenAdminToken, newAdminToken, newSecrets } from "../server/secrets.ts";

export interface SecretOptions {
  publicUrl?: string;
  location?: string;
  newAdminToken?: boolean;
}

export interface SecretPlan {
  /** What to upload. Secrets that are not named here stay as they are. */
  upload: Record<string, string>;
  /** What was made just now, and so must be shown once. */
  made: [label: string, value: string][];
  makesKey: boolean;
}

/** A key that the worker holds is never replaced: everything that it encrypted would be lost. */
export function planSecrets(held: string[], options: SecretOptions): SecretPlan {
  const givenKey = process.env.ASSAY_SECRET_KEY || undefined;
  if (givenKey && !/^[0-9a-f]{64}$/.test(givenKey)) {
    throw new CliError("ASSAY_SECRET_KEY must be 64 lower-case hex digits.");
  }
  const givenToken = givenAdminToken({ exposed: true });
  const token = givenToken ?? newAdminToken();
  const fresh = newSecrets(token);

  const upload = gitHubSettings();
  const made: SecretPlan["made"] = [];
  if (options.publicUrl) upload.ASSAY_PUBLIC_URL = publicOrigin(options.publicUrl);
  if (options.location) upload.ASSAY_LOCATION_HINT = options.location;
  if (options.newAdminToken || !held.includes("ASSAY_ADMIN_TOKEN_HASH")) {
    upload.ASSAY_ADMIN_TOKEN_HASH = fresh.ASSAY_ADMIN_TOKEN_HASH;
    if (!givenToken) made.push(["Admin token", token]);
  }

  const lacksKey = !held.includes("ASSAY_SECRET_KEY");
  if (lacksKey) upload.ASSAY_SECRET_KEY = givenKey ?? fresh.ASSAY_SECRET_KEY;
  const makesKey = lacksKey && !givenKey;
  if (makesKey) made.push(["Secret key", fresh.ASSAY_SECRET_KEY]);
  return { upload, made, makesKey };
}
