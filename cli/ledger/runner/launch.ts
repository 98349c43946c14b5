import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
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
import { type GroupOrder, runGroup } from "../../platform/group.ts";
import { launcher } from "../../platform/launch/build.js";
import { shellWords } from "../../platform/terminal.ts";
import { machineVariables } from "./containment.ts";

const containedDesk = "/assay";
const claimsFileBytes = 1024 * 1024;

/** Where and how one attempt's commands run. `folder` holds its worktree, and its desk beside that. */
export interface Site {
  attemptId: string;
  folder: string;
  container: Omit<ContainerOrder, "workdir"> | null;
}

/** The desk holds the prompt, the agent's claims, and an `assay` that is this very one. */
export function layDesk({ folder }: Site, prompt: string): void {
  mkdirSync(join(folder, "desk"), { recursive: true });
  mkdirSync(join(folder, "bin"), { recursive: true });
  writeFileSync(join(folder, "desk", "prompt.md"), prompt);
  const assay = shellWords([process.execPath, launcher]);
  writeFileSync(join(folder, "bin", "assay"), `#!/bin/sh\nexec ${assay} "$@"\n`, { mode: 0o700 });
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
  const started = invocation(site, command, variables);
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
