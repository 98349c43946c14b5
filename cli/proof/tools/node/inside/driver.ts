import { createRequire } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";
import { type Answer, type Channel, channelOver, type Question, type Setup } from "./messages.ts";

export type Host = Channel<Answer, Question>;

const exit = process.exit.bind(process);
const kill = process.kill.bind(process);

export const setup: Setup = JSON.parse(process.argv.splice(2)[0] ?? "");

/** Finds packages as the package under test does. */
export const requireThere = createRequire(join(process.cwd(), "package.json"));

/** Runs a driver, which ends with all that it started when Assay goes away. */
export function drive(serve: (host: Host) => Promise<unknown>): void {
  const socket = new Socket({ fd: 3 });
  socket.on("close", () => (process.platform === "win32" ? exit(1) : kill(0, "SIGKILL")));

  const host: Host = channelOver(socket);
  serve(host).catch((error) => host.send({ fault: String(error?.message ?? error) }));
}
