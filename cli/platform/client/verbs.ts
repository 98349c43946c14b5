import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { Page } from "../../../core/platform/api/shapes.ts";
import { CliError, printable, printJson, readSecret } from "../terminal.ts";
import { ApiClient } from "./client.ts";
import { type ClientOptions, clientCommand, clientFor } from "./command.ts";
import { forgetLogin, loginPath, serverAddress, storeLogin } from "./login.ts";

async function onlyWorkspace(server: string, token: string): Promise<string> {
  const operator = new ApiClient({ server, token, workspace: "" });
  const { data } = await operator.get<Page<{ slug: string }>>("/v1/workspaces");
  const [only, another] = data;
  if (only && !another) return only.slug;
  throw new CliError(`Name one with --workspace: ${data.map(({ slug }) => slug).join(", ")}`);
}

async function login(address: string, options: { workspace?: string }): Promise<void> {
  const server = serverAddress(address);
  const token = process.env.ASSAY_TOKEN || (await readSecret("Token"));
  if (!/^\S+$/.test(token))
    throw new CliError("Give the token on standard input or in ASSAY_TOKEN.");
  if (!options.workspace && /^assay_(member|runner|reporter)_/.test(token)) {
    throw new CliError("Name the token's workspace with --workspace.");
  }

  const workspace = options.workspace ?? (await onlyWorkspace(server, token));
  const me = await new ApiClient({ server, token, workspace }).get<{ name: string }>("/me");
  storeLogin({ server, token, workspace });
  console.log(printable(`Signed in to ${workspace} as ${me.name}. Stored in ${loginPath()}.`));
}

function logout(): void {
  console.log(
    forgetLogin()
      ? `Removed ${loginPath()}. Its token works until it is revoked or replaced.`
      : "No login was stored.",
  );
  if (process.env.ASSAY_TOKEN) console.log("ASSAY_TOKEN is still set in this shell.");
}

async function callApi(
  method: string,
  path: string,
  body: string | undefined,
  options: ClientOptions,
): Promise<void> {
  const json = body === "-" ? await text(process.stdin) : body;
  const bytes = json === undefined ? undefined : new TextEncoder().encode(json);
  // The workspace's own address has no slash at its end, with a query or without.
  const rest = path.startsWith("/") ? path.slice(1) : path;
  const below = rest === "" || rest.startsWith("?") ? rest : `/${rest}`;
  const reply = await clientFor(options).call(method.toUpperCase(), below, bytes);
  if (reply !== null) printJson(reply);
}

export function clientVerbs(program: Command): void {
  program
    .command("login <server>")
    .description("store a server and a token, read from standard input or ASSAY_TOKEN")
    .option("--workspace <slug>", "the workspace to work in")
    .action(login);

  program.command("logout").description("forget the stored server and token").action(logout);

  clientCommand(program, "api <method> <path> [json]", "call any route of the workspace").action(
    callApi,
  );
}
