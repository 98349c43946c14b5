import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { type Claim, claim } from "../../../core/ledger/attempts/attempt.ts";
import {
  type ContainerOrder,
  containerSpecOf,
  dockerArguments,
} from "../../../core/ledger/packets/container.ts";
import { parseJson } from "../../../core/platform/api/refusal.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import type { Contained, Policy } from "../../platform/containment/containment.ts";
import { type GroupOrder, runGroup } from "../../platform/group.ts";
import { launcher } from "../../platform/launch/build.js";
import { shellWords } from "../../platform/terminal.ts";
import { agentsGitFolder } from "./agent-repository.ts";
import type { Clone } from "./clone.ts";
import { type Confinement, machineVariables } from "./containment.ts";

const containedDesk = "/assay";
const claimsFileBytes = 1024 * 1024;

/** Where and how one attempt's commands run. `folder` holds its worktree, and its desk beside that. */
export interface Site {
  attemptId: string;
  folder: string;
  container: Omit<ContainerOrder, "workdir"> | null;
  confinement: Confinement | null;
}

export function siteOf(
  { clone, container, confinement }: Pick<Site, "container" | "confinement"> & { clone: Clone },
  attemptId: string,
): Site {
  return { attemptId, folder: join(clone.workFolder, attemptId), container, confinement };
}

function policyOf(folder: string, { read, write, hide }: Confinement): Omit<Policy, "network"> {
  return {
    cwd: join(folder, "tree"),
    scratch: join(folder, "scratch"),
    read: [...read, join(folder, "bin")],
    write: [...write, join(folder, "tree"), join(folder, "desk"), agentsGitFolder(folder)],
    hide,
  };
}

/** Contains a command of the runner's own that reads what the agent wrote. */
export function offline({
  folder,
  confinement,
}: Site): ((argv: string[]) => Promise<Contained>) | null {
  if (!confinement) return null;
  return (argv) => confinement.contain({ ...policyOf(folder, confinement), network: false }, argv);
}

/** What stands at the path is removed first, since the agent can leave a link there. */
function putOnDesk({ folder }: Site, name: string, text: string): void {
  const desk = join(folder, "desk");
  if (!lstatSync(desk).isDirectory()) throw new Error("The agent's desk has been replaced.");
  rmSync(join(desk, name), { force: true, recursive: true });
  writeFileSync(join(desk, name), text, { flag: "wx" });
}

export function writePrompt(site: Site, prompt: string): void {
  putOnDesk(site, "prompt.md", prompt);
}

export function writeClaims(site: Site, claims: Claim[]): void {
  putOnDesk(site, "claims.jsonl", claims.map((each) => `${JSON.stringify(each)}\n`).join(""));
}

/** The desk holds the prompt, the agent's claims, and an `assay` that is this very one. */
export function layDesk({ folder, confinement }: Site): void {
  mkdirSync(join(folder, "desk"), { recursive: true });
  mkdirSync(join(folder, "bin"), { recursive: true });
  const assay = shellWords([process.execPath, launcher]);
  writeFileSync(join(folder, "bin", "assay"), `#!/bin/sh\nexec ${assay} "$@"\n`, { mode: 0o700 });
  for (const name of confinement?.copied ?? []) {
    const file = join(homedir(), name);
    if (existsSync(file)) cpSync(file, join(folder, "scratch/home", name), { dereference: true });
  }
}

export function readClaims({ folder }: Site): { claims: Claim[]; unread: number } {
  const path = join(folder, "desk", "claims.jsonl");
  const file = lstatSync(path, { throwIfNoEntry: false });
  if (!file) return { claims: [], unread: 0 };
  if (!file.isFile() || file.size > claimsFileBytes) return { claims: [], unread: 1 };

  const lines = [...new Set(readFileSync(path, "utf8").split("\n"))].filter((line) => line.trim());
  const claims = lines.flatMap((line) => {
    const json = parseJson(line);
    return ("value" in json && claim.safeParse(json.value).data) || [];
  });
  const kept = claims.slice(-ledgerLimits.claims);
  return { claims: kept, unread: lines.length - kept.length };
}

export function invocation(
  { attemptId, folder, container }: Site,
  command: string,
  given: Record<string, string>,
): Pick<GroupOrder, "argv" | "cwd" | "env"> {
  const cwd = join(folder, "tree");
  const desk = container ? containedDesk : join(folder, "desk");
  const variables = {
    ...given,
    ASSAY_PROMPT_FILE: `${desk}/prompt.md`,
    ASSAY_CLAIMS_FILE: `${desk}/claims.jsonl`,
  };
  const env = { ...machineVariables(container !== null), ...variables };
  const shell = ["/bin/sh", "-c", command];
  if (!container) {
    const PATH = [join(folder, "bin"), process.env.PATH].join(delimiter);
    return { argv: shell, cwd, env: { ...env, PATH } };
  }

  const mounts = [{ source: join(folder, "desk"), target: containedDesk, readOnly: false }];
  const spec = containerSpecOf(
    { ...container, workdir: cwd },
    { mounts, environment: Object.keys(variables) },
  );
  const own = [
    `--name=assay-${attemptId}`,
    `--user=${process.getuid?.()}:${process.getgid?.()}`,
    "--entrypoint=",
  ];
  return { argv: ["docker", ...dockerArguments(spec, own), ...shell], cwd, env };
}

/** Runs the setup or the agent. Null means success. */
export async function launch(
  site: Site,
  command: string,
  variables: Record<string, string>,
  order: Pick<GroupOrder, "input" | "signal" | "onLine">,
): Promise<string | null> {
  const { folder, confinement } = site;
  const plain = invocation(site, command, variables);
  const started = confinement
    ? await confinement.contain(
        { ...policyOf(folder, confinement), network: true, variables: plain.env, grace: true },
        plain.argv,
      )
    : plain;
  if (order.signal.aborted) return null;
  const failure = await runGroup({ ...started, ...order });
  // Killing the Docker client leaves its container running.
  if (site.container && order.signal.aborted) {
    await execa("docker", ["rm", "--force", `assay-${site.attemptId}`], {
      reject: false,
      timeout: 30_000,
    });
  }
  return failure;
}
