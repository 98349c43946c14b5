import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { CliError } from "../../platform/terminal.ts";

/** A server that was just killed may hold its port a moment longer than its state. */
const tries = 10;
const pauseMs = 100;

async function listenError(host: string, port: number): Promise<NodeJS.ErrnoException | null> {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, host), "listening");
    await once(probe.close(), "close");
    return null;
  } catch (error) {
    return error as NodeJS.ErrnoException;
  }
}

export async function requireFreePort(host: string, port: number): Promise<void> {
  if (port > 65_535) throw new CliError(`--port ${port} is past the last port, 65535.`);

  for (let tried = 0; tried < tries; tried++) {
    const error = await listenError(host, port);
    if (!error) return;
    if (error.code !== "EADDRINUSE") {
      throw new CliError(`Cannot listen on ${host}, port ${port}: ${error.message}`);
    }
    await sleep(pauseMs);
  }
  throw new CliError(`Port ${port} is in use. Choose another with --port; 0 picks a free one.`);
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127\.[\d.]+|\[?::1\]?)$/.test(host);
}

export function publicOrigin(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new CliError(
    `"${text}" is not an address with no path, such as https://assay.example.com.`,
  );
}

/** A passkey is bound to a host name, and an IP address is not one. */
export function browserOrigin(url: string): string {
  return url.replace("//127.0.0.1:", "//localhost:");
}

const names = ["ASSAY_GITHUB_CLIENT_ID", "ASSAY_GITHUB_CLIENT_SECRET", "ASSAY_GITHUB_URL"];

/** The environment's settings for signing in with GitHub, to be passed on to the worker. */
export function gitHubSettings(): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => [name, process.env[name]]).filter(([, value]) => value),
  );
}
