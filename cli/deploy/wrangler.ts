import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { root } from "../launch/build.js";
import { CliError } from "../terminal/error.ts";

const quiet = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
};

/** With no input, Wrangler asks nothing and never writes ids into `wrangler.toml`. */
function start(args: string[], output: "inherit" | "pipe", env: Record<string, string> = {}) {
  const manifest = createRequire(join(root, "package.json")).resolve("wrangler/package.json");
  return execa(process.execPath, [join(dirname(manifest), "bin/wrangler.js"), ...args], {
    cwd: root,
    env: { ...quiet, ...env },
    stdio: ["ignore", output, output],
    reject: false,
  });
}

function failure(args: string[], said = ""): CliError {
  const command = `wrangler ${args.slice(0, 2).join(" ")}`;
  return new CliError(`${said}\n\`${command}\` failed. Mend that, and deploy again.`.trim());
}

export async function runWrangler(args: string[], env?: Record<string, string>): Promise<void> {
  if ((await start(args, "inherit", env)).failed) throw failure(args);
}

/** A list that Wrangler prints as JSON. Only the failure that `absent` matches reads as empty. */
export async function listFromWrangler<Row>(args: string[], absent?: RegExp): Promise<Row[]> {
  const { failed, stdout, stderr } = await start(args, "pipe");
  if (!failed) return JSON.parse(String(stdout));
  if (absent?.test(String(stderr))) return [];
  throw failure(args, `${stdout}${stderr}`);
}
