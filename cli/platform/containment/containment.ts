import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { readlink, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { run } from "../git.ts";
import { CliError } from "../terminal.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { checkoutRules } from "./checkout.ts";
import { machineEnvironment, machineRules, searchPath } from "./machine.ts";
import { seatbelt } from "./seatbelt.ts";
import { type Rule, resolveRules, ruleAt, rulesFor, type Sandbox } from "./view.ts";

/** What a command may reach, beyond the system, the toolchains, the package caches and Assay itself. */
export interface Policy {
  cwd: string;
  /**
   * A folder of the caller's, outside `write`, for the command's home and temporary files. Commands
   * may use it one after another. Remove it with `removeScratch`.
   */
  scratch: string;
  read?: string[];
  write?: string[];
  /** Out of reach even inside the folders above, but for what is named inside these. */
  hide?: string[];
  /** Tops of git checkouts, to be read without their git configuration or untracked credentials. */
  checkouts?: string[];
  network: boolean;
  /** Beside `PATH`, the locale and the toolchains' own. No other variable passes. */
  variables?: Record<string, string>;
  /** Lets a SIGTERM to the process group reach the command. Only for one that is started detached. */
  grace?: boolean;
}

/** To be started with exactly this environment. */
export interface Contained {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export type Contain = (policy: Policy, argv: string[]) => Promise<Contained>;

/** `unavailable` says why, and how to get it. */
export type Containment = { contain: Contain } | { unavailable: string };

export async function removeScratch(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Go makes the folders of its modules read-only.
  await remove().catch(() => run("chmod", ["-R", "u+rwX", folder]).then(remove, remove));
}

/** With no overlay, a command that has a network fills caches of its own, and one with none reads ours. */
function withoutOverlays(rules: Rule[], network: boolean): Rule[] {
  return rules.flatMap((rule): Rule[] => {
    if (rule.access !== "cache") return [rule];
    return rule.readable && !network ? [{ path: rule.path, access: "read" }] : [];
  });
}

function containIn(sandbox: Sandbox): Contain {
  return async (policy, argv) => {
    const { read = [], write = [], hide = [], checkouts = [], network, grace = false } = policy;
    const home = existsSync(homedir()) ? realpathSync.native(homedir()) : homedir();
    for (const name of ["home", "tmp"]) mkdirSync(join(policy.scratch, name), { recursive: true });
    const scratch = realpathSync.native(policy.scratch);
    const cwd = realpathSync.native(policy.cwd);
    const absolute = (paths: string[]): string[] => paths.map((path) => resolve(path));

    const machine = machineRules(home);
    const { rules, links } = resolveRules([
      ...(sandbox.overlays ? machine : withoutOverlays(machine, network)),
      ...rulesFor("read", absolute([...checkouts, ...read])),
      ...rulesFor("write", absolute(write)),
      ...rulesFor("hide", absolute(hide)),
      ...(await Promise.all(absolute(checkouts).map(checkoutRules))).flat(),
    ]);
    // It could put a link to the user's home in place of its own, for the next command to be given.
    const above = ruleAt(rules, scratch);
    if (above?.access === "write")
      throw new CliError(`${above.path} cannot be made writable, since it holds ${scratch}.`);

    const started = sandbox.start({ rules, links, home, scratch, cwd, network, grace }, argv);
    const env = { ...machineEnvironment(), ...policy.variables, ...started.env };
    return { argv: started.argv, cwd, env };
  };
}

/** Prints what it could do of all that it must not. */
const escapes = `
const fs = require("node:fs");
const [outside, port, pid, processes] = process.argv.slice(1);
const can = (act) => { try { return act() !== false; } catch { return false; } };
fs.writeFileSync("written", "");
if (can(() => fs.readFileSync(outside + "/hidden"))) console.log("read a hidden file");
if (can(() => fs.writeFileSync(outside + "/shown", ""))) console.log("write to a read-only file");
if (can(() => processes ? fs.readlinkSync("/proc/self/ns/pid") === processes : process.kill(+pid, 0)))
  console.log("reach other processes");
require("node:net").connect(+port, "127.0.0.1").on("error", () => {})
  .on("connect", () => { console.log("reach the network"); process.exit(); });`;

/** Null if a command ran, and was held to its policy. */
async function faultOf(contain: Contain, folder: string): Promise<string | null> {
  const [cwd, shown] = [join(folder, "work"), join(folder, "shown")];
  mkdirSync(cwd);
  for (const file of [shown, join(folder, "hidden")]) writeFileSync(file, "");
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  try {
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    const processes = process.platform === "linux" ? await readlink("/proc/self/ns/pid") : "";
    const { argv, env } = await contain(
      { cwd, scratch: join(folder, "scratch"), read: [shown], write: [cwd], network: false },
      [process.execPath, "-e", escapes, folder, `${port}`, `${process.pid}`, processes],
    );
    const { stdout } = await run(argv[0] as string, argv.slice(1), { cwd, env, timeout: 60_000 });
    if (stdout.trim()) return `a command in it could ${stdout.trim().replaceAll("\n", ", ")}`;
    return existsSync(join(cwd, "written")) ? null : "it did not run the command";
  } catch (error) {
    const { stderr, code } = error as { stderr?: string; code?: string };
    return stderr?.trim().split("\n")[0] || `it failed with ${code}`;
  } finally {
    server.close();
  }
}

const sandboxes = {
  linux: {
    program: "bwrap",
    open: bubblewrap,
    toInstall: "Install bubblewrap, as with `sudo apt-get install bubblewrap`.",
    toMend:
      "It needs user namespaces: Ubuntu allows them with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, and Docker with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.",
  },
  darwin: {
    program: "sandbox-exec",
    open: seatbelt,
    toInstall: "Put /usr/bin on the PATH.",
    toMend: "It cannot start inside another sandbox. A Linux machine or container also serves.",
  },
};

/** The system's sandbox, once it has been seen to hold a command. */
export async function openContainment(): Promise<Containment> {
  const { platform } = process;
  if (platform !== "linux" && platform !== "darwin")
    return { unavailable: "Containment needs Linux or macOS. On Windows, use WSL 2." };

  const { program, open, toInstall, toMend } = sandboxes[platform];
  // A package's commands come first on the PATH of an npm script, and are the repository's to choose.
  const path = searchPath()
    .filter((folder) => !folder.includes("node_modules"))
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!path)
    return { unavailable: `Containment needs ${program}, which was not found. ${toInstall}` };

  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "assay-containment-")));
  try {
    const contain = containIn(await open(path, folder));
    const fault = await faultOf(contain, folder);
    return fault
      ? { unavailable: `${program} does not work here: ${fault}. ${toMend}` }
      : { contain };
  } finally {
    await removeScratch(folder);
  }
}
