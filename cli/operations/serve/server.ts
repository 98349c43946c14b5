import type { ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { basename, join } from "node:path";
import { sha256 } from "../../../core/platform/digest.ts";
import { consoleLimits } from "../../../core/platform/limits.ts";
import { hourMs } from "../../../core/platform/time.ts";
import { tether } from "../../platform/launch/tether.cjs";
import { printable } from "../../platform/terminal.ts";
import { type Runtime, startRuntime } from "../server/runtime.ts";
import { givenAdminToken, newAdminToken } from "../server/secrets.ts";
import {
  browserOrigin,
  gitHubSettings,
  isLoopback,
  publicOrigin,
  requireFreePort,
} from "./address.ts";
import { readDisk, requireRoom } from "./disk.ts";
import { dataFolder, ensureSecrets, holdState, writeSecrets } from "./state.ts";

/** Written straight to the records: after the first start, this process has no admin token. */
async function storeSignInLink(
  { miniflare }: Runtime,
  origin: string,
  adminTokenHash: string,
): Promise<string> {
  const secret = `assay_link_${randomBytes(24).toString("hex")}`;
  const expiresAt = Date.now() + consoleLimits.operatorLinkHours * hourMs;
  const db = await miniflare.getD1Database("RECORDS");
  await db
    .prepare("INSERT INTO sign_in_links (hash, admin_token_hash, expires_at) VALUES (?, ?, ?)")
    .bind(sha256(secret), adminTokenHash, expiresAt)
    .run();
  return `${origin}/join/${secret}`;
}

/** Keeps each workerd that miniflare starts from outliving this process. Miniflare tells no pid. */
function tetherWorkerd(): void {
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      if (basename(child.spawnfile).startsWith("workerd")) tether(child, "KILL");
    });
  });
}

const sweepEveryMs = 60_000;

export interface ServeOptions {
  port: number;
  host: string;
  state: string;
  publicUrl?: string;
  verbose?: boolean;
}

export interface LocalServer {
  /** Where this machine reaches the server. */
  url: string;

  /** Known on the first start, and whenever the environment names it. */
  admin: { token: string; made: boolean } | undefined;
  firstStart: boolean;
  /** A one-time link that signs a browser in as the operator. */
  signInLink(): Promise<string>;
  /** Makes the admin token last. Until then, a start that fails has cost nobody their token. */
  keepAdminToken(): void;
  stop(): Promise<void>;
}

/** An event that the worker logged and that reports no failure. */
function isRoutine(line: string): boolean {
  return line.startsWith('{"event":') && !line.includes('"error":');
}

function keepSweeping(runtime: Runtime): void {
  runtime
    .sweep()
    .catch((error) => console.error(JSON.stringify({ event: "sweep.failed", error: `${error}` })))
    .finally(() => setTimeout(keepSweeping, sweepEveryMs, runtime).unref());
}

/** Runs the worker on a state folder until this process ends. */
export async function startLocalServer(options: ServeOptions): Promise<LocalServer> {
  const { host, port } = options;
  const publicUrl = options.publicUrl ? publicOrigin(options.publicUrl) : undefined;
  const given = givenAdminToken({ exposed: publicUrl !== undefined || !isLoopback(host) });
  requireRoom(options.state);
  const state = holdState(options.state);
  process.on("exit", state.release);
  await requireFreePort(host, port);

  const stored = ensureSecrets(state);
  const firstStart = stored.ASSAY_ADMIN_TOKEN_HASH === undefined;
  const token = given ?? (firstStart ? newAdminToken() : undefined);
  const secrets = { ...stored, ...(token && { ASSAY_ADMIN_TOKEN_HASH: sha256(token) }) };

  // Held back, since a migration that fills the disk makes workerd print its stack.
  const early: string[] = [];
  let show = (line: string): unknown => early.push(line);

  tetherWorkerd();
  const runtime = await startRuntime({
    variables: {
      ...gitHubSettings(),
      ...secrets,
      ...(publicUrl && { ASSAY_PUBLIC_URL: publicUrl }),
    },
    dataFolder: join(state.folder, dataFolder),
    readDisk: () => readDisk(state.folder),
    host,
    port,
    onLog: (line) => {
      if (options.verbose || !isRoutine(line)) show(printable(line));
    },
  }).catch((error: unknown) => {
    requireRoom(state.folder, error);
    for (const line of early) console.error(line);
    throw error;
  });
  show = console.error;
  for (const line of early) show(line);
  keepSweeping(runtime);

  const origin = publicUrl ?? browserOrigin(runtime.url);
  return {
    url: runtime.url,
    admin: token ? { token, made: token !== given } : undefined,
    firstStart,
    signInLink: () => storeSignInLink(runtime, origin, String(secrets.ASSAY_ADMIN_TOKEN_HASH)),
    keepAdminToken: () => writeSecrets(state, secrets),
    stop: runtime.stop,
  };
}
