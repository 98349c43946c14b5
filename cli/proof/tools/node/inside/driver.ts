import { createRequire } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { type Answer, type Channel, channelOver, type Question, type Setup } from "./messages.ts";

export type Request = Exclude<Question, { move: unknown }>;
export type Host = Channel<Answer, Request>;

// Nearly all that a tool allocates as it loads stays alive, so collecting it often is waste.
setFlagsFromString("--semi-space-growth-factor=16");

const exit = process.exit.bind(process);
const kill = process.kill.bind(process);

export const setup: Setup = JSON.parse(process.argv.splice(2)[0] ?? "");

/** Finds packages as the package under test does. */
export const requireThere = createRequire(join(process.cwd(), "package.json"));

/**
 * Runs a driver, which ends with all that it started when Assay goes away. `serve` opens the tool,
 * and closes it when the questions end. It is called again for each copy that the driver moves to.
 */
export function drive(serve: (host: Host) => Promise<unknown>): void {
  const socket = new Socket({ fd: 3 });
  socket.on("close", () => (process.platform === "win32" ? exit(1) : kill(0, "SIGKILL")));

  const channel = channelOver<Answer, Question>(socket);
  let move: Setup | null | undefined;

  const host: Host = {
    send: channel.send,
    async next() {
      const question = move === undefined ? await channel.next() : undefined;
      if (!question || !("move" in question)) return question;
      move = question.move;
      return undefined;
    },
  };

  async function serveEach(): Promise<void> {
    for (;;) {
      await serve(host);
      if (!move) return channel.send({ closed: true });

      Object.assign(setup, move);
      process.chdir(setup.cwd);
      process.env.PATH = setup.path;
      move = undefined;
    }
  }
  serveEach().catch((error) => host.send({ fault: String(error?.message ?? error) }));
}
