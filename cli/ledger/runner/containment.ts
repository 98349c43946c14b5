import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { loginPath } from "../../platform/client/login.ts";
import { objectStores } from "../../platform/containment/checkout.ts";
import { type Contain, openContainment } from "../../platform/containment/containment.ts";
import { CliError } from "../../platform/terminal.ts";
import type { Clone } from "./clone.ts";
import type { RunnerOptions } from "./options.ts";
import type { Agent } from "./presets.ts";

const everydayVariables = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LC_[A-Z]+)$/;
const dockerVariables = /^(DOCKER_[A-Z_]+|XDG_RUNTIME_DIR)$/;

function holdsPersonsToken(path: string): boolean {
  try {
    return !/"token":\s*"assay_(runner|reporter)_/.test(readFileSync(path, "utf8"));
  } catch {
    return false;
  }
}

/** An uncontained agent can read whatever the runner can, and could then judge its own work. */
function refuseNearJudges(): void {
  const mend = "Leave out --uncontained";
  const logins = [loginPath(), join(homedir(), ".config", "assay", "login.json")];
  const readable = logins.find(holdsPersonsToken);
  if (readable) {
    throw new CliError(
      `The agent could read the login in ${readable}, and give verdicts with it. ${mend}, or delete that file and judge in the browser.`,
    );
  }
  const exposed = Object.entries(process.env).find(
    ([name, value]) =>
      value && (name === "ASSAY_ADMIN_TOKEN" || /^assay_(member|admin)_/.test(value)),
  );
  if (exposed) {
    throw new CliError(
      `The agent could read ${exposed[0]} from this process, and give verdicts with it. ${mend}, or unset it.`,
    );
  }
}

/** How the setup and the agent are held where there is no container. */
export interface Confinement {
  contain: Contain;
  read: string[];
  write: string[];
  hide: string[];
  /** Files of the user's home folder, of which the agent's gets copies. */
  copied: string[];
}

/** Null with a container, or where the user has chosen to go without. */
export async function containmentFor(options: RunnerOptions): Promise<Contain | null> {
  if (options.uncontained) refuseNearJudges();
  if (options.uncontained || options.container !== undefined) return null;

  const missing = [options.allowRead ?? [], options.allowWrite ?? []]
    .flat()
    .find((path) => !existsSync(path));
  if (missing) throw new CliError(`${resolve(missing)} is not there, so it cannot be allowed.`);
  const containment = await openContainment();
  if ("contain" in containment) return containment.contain;
  throw new CliError(
    `The agent cannot be contained. ${containment.unavailable} Or use --container, or --uncontained to let it reach all that you can.`,
  );
}

export function confinementOf(
  contain: Contain,
  { allowRead = [], allowWrite = [] }: RunnerOptions,
  { home }: Agent,
  { gitFolder }: Clone,
): Confinement {
  const inHome = (names: string[] = []): string[] => names.map((name) => join(homedir(), name));
  return {
    contain,
    read: [...inHome(home?.read), ...allowRead, ...objectStores(join(gitFolder, "objects"))],
    write: [...inHome(home?.written), ...allowWrite],
    hide: [gitFolder],
    copied: home?.copied ?? [],
  };
}

/** The values of the variables that were asked for. Assay's own credentials are never among them. */
export function passedVariables(required: string[], optional: string[]): Record<string, string> {
  for (const name of required) {
    const value = process.env[name];
    if (value === undefined)
      throw new CliError(`--env ${name.split("=")[0]}: give the name of a variable that is set.`);
    if (name.startsWith("ASSAY_") || value.startsWith("assay_")) {
      throw new CliError(`--env ${name}: the agent gets its attempt's token, and no other.`);
    }
  }
  return variablesWhere((name) => required.includes(name) || optional.includes(name));
}

function variablesWhere(wanted: (name: string) => boolean): Record<string, string> {
  const set = Object.entries(process.env).filter(
    ([name, value]) => value !== undefined && wanted(name),
  );
  return Object.fromEntries(set) as Record<string, string>;
}

/** What a shell needs, and with a container, what the Docker client needs. */
export function machineVariables(contained: boolean): Record<string, string> {
  return variablesWhere(
    (name) => everydayVariables.test(name) || (contained && dockerVariables.test(name)),
  );
}
