import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { sha256 } from "../../../core/platform/digest.ts";
import { CliError } from "../../platform/terminal.ts";
import { newAdminToken, type Secrets } from "../server/secrets.ts";

export const secretsFile = "secrets.json";
export const dataFolder = "data";
const lockFile = "lock";

/** Long enough for a server that was just told to end. */
const lockWaitMs = 2000;
const sqliteBusy = 5;

/** The admin token's hash is stored only once its owner has the token. */
type StoredSecrets = Pick<Secrets, "ASSAY_SECRET_KEY"> & Partial<Secrets>;

/** A state folder that this process alone may use, until it releases it or ends. */
interface State {
  folder: string;
  release(): void;
}

/** The lock is SQLite's, so the system drops it with its holder and none is ever stale. */
export function holdState(path: string): State {
  const folder = resolve(path);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const lock = new DatabaseSync(join(folder, lockFile), { timeout: lockWaitMs });
    lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return { folder, release: () => lock.close() };
  } catch (error) {
    if ((error as { errcode?: number }).errcode === sqliteBusy) {
      throw new CliError(
        `${folder} is in use by a running Assay. Stop it, or use another --state.`,
      );
    }
    throw new CliError(`${folder} cannot hold Assay's state: ${(error as Error).message}`);
  }
}

export function holdExistingState(path: string): State {
  if (existsSync(join(path, secretsFile))) return holdState(path);
  throw new CliError(`${resolve(path)} holds no Assay state. Name its folder with --state.`);
}

export function writeSecrets({ folder }: State, secrets: StoredSecrets): void {
  const draft = join(folder, `${secretsFile}.new`);
  writeFileSync(draft, `${JSON.stringify(secrets, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(draft, join(folder, secretsFile));
}

export function readSecrets({ folder }: Pick<State, "folder">): StoredSecrets {
  const path = join(folder, secretsFile);
  try {
    const secrets: StoredSecrets = JSON.parse(readFileSync(path, "utf8"));
    if (/^[0-9a-f]{64}$/.test(secrets.ASSAY_SECRET_KEY)) return secrets;
  } catch {
    // A file that is missing and one that is damaged have the same remedy.
  }
  throw new CliError(
    `${path} is missing or damaged. Restore it: the data is encrypted by its key.`,
  );
}

/** The folder's secrets. They are made only for a folder with no data that an older key locks. */
export function ensureSecrets(state: State): StoredSecrets {
  const data = join(state.folder, dataFolder);
  if (!existsSync(data) && !existsSync(join(state.folder, secretsFile))) {
    writeSecrets(state, { ASSAY_SECRET_KEY: randomBytes(32).toString("hex") });
  }
  const secrets = readSecrets(state);
  mkdirSync(data, { recursive: true });
  chmodSync(data, 0o700);
  return secrets;
}

export function replaceAdminToken(options: { state: string }): void {
  const state = holdExistingState(options.state);
  const token = newAdminToken();
  writeSecrets(state, { ...readSecrets(state), ASSAY_ADMIN_TOKEN_HASH: sha256(token) });
  state.release();

  console.error("The old admin token no longer works. The new one, shown only now:");
  console.log(token);
}
