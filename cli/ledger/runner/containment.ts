import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { loginPath } from "../../platform/client/login.ts";
import { CliError } from "../../platform/terminal.ts";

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
export function refuseNearJudges(): void {
  const mend = "Run the runner as another user or with --container";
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
