import { join } from "node:path";
import { sha256 } from "../../core/digests/digest.ts";
import { type Runtime, startRuntime } from "../server/runtime.ts";
import { newAdminToken } from "../server/secrets.ts";
import { browserOrigin, isLoopback, publicOrigin, requireFreePort } from "./address.ts";
import { givenAdminToken } from "./admin-token.ts";
import { gitHubSettings } from "./settings.ts";
import { storeSignInLink } from "./sign-in.ts";
import { dataFolder, ensureSecrets, holdState, writeSecrets } from "./state.ts";
import { tetherWorkerd } from "./workerd.ts";

const sweepEveryMs = 60_000;

export interface ServeOptions {
  port: number;
  host: string;
  state: string;
  publicUrl?: string;
}

export interface LocalServer {
  runtime: Runtime;
  /** Where this machine reaches the server, and where a person's browser does. */
  url: string;
  origin: string;
  /** Known on the first start, and whenever the environment names it. */
  admin: { token: string; made: boolean } | undefined;
  firstStart: boolean;
  /** A one-time link that signs a browser in as the operator. */
  signInLink(): Promise<string>;
  /** Makes the admin token last. Until then, a start that fails has cost nobody their token. */
  keepAdminToken(): void;
}

function keepSweeping(runtime: Runtime): void {
  runtime
    .sweep()
    .catch((error) => console.error(JSON.stringify({ event: "sweep.failed", error: `${error}` })))
    .finally(() => setTimeout(keepSweeping, sweepEveryMs, runtime).unref());
}

/** Runs the worker on a state folder until this process ends. */
export async function startLocalServer(
  options: ServeOptions,
  onLog: (line: string) => void,
): Promise<LocalServer> {
  const { host, port } = options;
  const publicUrl = options.publicUrl ? publicOrigin(options.publicUrl) : undefined;
  const given = givenAdminToken({ exposed: publicUrl !== undefined || !isLoopback(host) });
  const state = holdState(options.state);
  process.on("exit", state.release);
  await requireFreePort(host, port);

  const stored = ensureSecrets(state);
  const firstStart = stored.ASSAY_ADMIN_TOKEN_HASH === undefined;
  const token = given ?? (firstStart ? newAdminToken() : undefined);
  const secrets = { ...stored, ...(token && { ASSAY_ADMIN_TOKEN_HASH: sha256(token) }) };

  tetherWorkerd();
  const runtime = await startRuntime({
    variables: {
      ...gitHubSettings(),
      ...secrets,
      ...(publicUrl && { ASSAY_PUBLIC_URL: publicUrl }),
    },
    dataFolder: join(state.folder, dataFolder),
    host,
    port,
    onLog,
  });
  keepSweeping(runtime);

  const origin = publicUrl ?? browserOrigin(runtime.url);
  return {
    runtime,
    url: runtime.url,
    origin,
    admin: token ? { token, made: token !== given } : undefined,
    firstStart,
    signInLink: () => storeSignInLink(runtime, origin, String(secrets.ASSAY_ADMIN_TOKEN_HASH)),
    keepAdminToken: () => writeSecrets(state, secrets),
  };
}
