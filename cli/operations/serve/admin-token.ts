import { sha256 } from "../../../core/platform/digest.ts";
import { CliError } from "../../platform/terminal.ts";
import { newAdminToken } from "../server/secrets.ts";
import { holdExistingState, readSecrets, writeSecrets } from "./state.ts";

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

export function replaceAdminToken(options: { state: string }): void {
  const state = holdExistingState(options.state);
  const token = newAdminToken();
  writeSecrets(state, { ...readSecrets(state), ASSAY_ADMIN_TOKEN_HASH: sha256(token) });
  state.release();

  console.error("The old admin token no longer works. The new one, shown only now:");
  console.log(token);
}
