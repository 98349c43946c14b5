import { onTestFinished } from "vitest";
import { assay } from "../../support/cli.ts";

/** Follows a running `assay serve`. It is ended when the test is. */
export async function whenServing(child) {
  let output = "";
  const waiting = new Set();
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
      for (const look of waiting) look();
    });
  }

  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => pattern.test(output) && resolve(pattern.exec(output));
      waiting.add(look);
      look();
      child.then(() => reject(new Error(`It ended without printing ${pattern}:\n${output}`)));
    });
  const end = (signal = "SIGTERM") => {
    child.kill(signal);
    return child;
  };
  onTestFinished(() => end());

  const [, url] = await printed(/serving at (\S+)\n/);
  const adminToken = /assay_admin_\w+/.exec(output)?.[0];
  return { url, port: new URL(url).port, adminToken, printed, end, output: () => output };
}

/** The real `assay serve` on a state folder. */
export function serve(state, { port = 0, args = [], env = {} } = {}) {
  const command = ["serve", "--state", state, "--port", String(port), ...args];
  return whenServing(assay(command, { env: { ASSAY_ADMIN_TOKEN: "", ...env } }));
}
