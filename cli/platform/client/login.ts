import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { CliError } from "../terminal.ts";

export interface Login {
  server: string;
  token: string;
  workspace: string;
}

export function loginPath(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "assay", "login.json");
}

export function storeLogin(login: Login): void {
  mkdirSync(dirname(loginPath()), { recursive: true, mode: 0o700 });
  writeFileSync(loginPath(), `${JSON.stringify(login, null, 2)}\n`, { mode: 0o600 });
}

/** False if there was none. */
export function forgetLogin(): boolean {
  const stored = existsSync(loginPath());
  rmSync(loginPath(), { force: true });
  return stored;
}

/** Where the command keeps what it remembers between runs. */
export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "assay");
}

function storedLogin(): Partial<Login> {
  if (!existsSync(loginPath())) return {};
  try {
    return JSON.parse(readFileSync(loginPath(), "utf8"));
  } catch {
    throw new CliError(`${loginPath()} cannot be read. Run \`assay login\` again.`);
  }
}

export function hasToken(): boolean {
  return Boolean(process.env.ASSAY_TOKEN || storedLogin().token);
}

export function serverAddress(text: string): string {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) {
    throw new CliError(`"${text}" is not a server address, such as https://assay.example.com.`);
  }
  return new URL(text).origin;
}

/** `ASSAY_URL`, `ASSAY_TOKEN` and `ASSAY_WORKSPACE` come first; a stored token goes only to its own server. */
export function currentLogin(workspaceOption?: string): Login {
  const { ASSAY_URL, ASSAY_TOKEN, ASSAY_WORKSPACE } = process.env;
  const named = ASSAY_URL ? serverAddress(ASSAY_URL) : undefined;
  const complete = named && ASSAY_TOKEN && (workspaceOption || ASSAY_WORKSPACE);
  const file = complete ? {} : storedLogin();
  const stored = named && named !== file.server ? {} : file;

  const server = named ?? stored.server;
  const token = ASSAY_TOKEN || stored.token;
  const workspace = workspaceOption || ASSAY_WORKSPACE || stored.workspace;
  if (server && token && workspace) return { server, token, workspace };
  throw new CliError("Run `assay login`, or set ASSAY_URL, ASSAY_TOKEN and ASSAY_WORKSPACE.");
}
