import * as z from "zod";
import { digestOf } from "../../platform/digest.ts";

export const containerOrder = z.strictObject({
  image: z
    .string()
    .regex(/^[A-Za-z0-9][\w./:@-]{0,254}$/, "give an image's name, such as node:24")
    .default("node:24"),
  workdir: z
    .string()
    .regex(/^\/[^,"\p{Cc}]+$/u, "give an absolute path other than /, with no comma or quote")
    .max(1000),
  cpus: z.number().positive().max(256).default(2),
  memoryMb: z.int().min(64).max(1_048_576).default(4096),
  network: z.enum(["bridge", "none"]).default("bridge"),
});
export type ContainerOrder = z.infer<typeof containerOrder>;

export const containerSpec = z.object({
  image: z.string(),
  mounts: z.array(z.object({ source: z.string(), target: z.string(), readOnly: z.boolean() })),
  workingDirectory: z.string(),
  readOnlyRoot: z.literal(true),
  dropCapabilities: z.array(z.string()),
  noNewPrivileges: z.literal(true),
  network: z.string(),
  limits: z.object({ cpus: z.number(), memoryMb: z.int(), processes: z.int(), tmpMb: z.int() }),
  environment: z.array(z.string()).describe("Names only. Values come from the caller's own."),
  created: z.literal(false),
  executionAuthorized: z.literal(false),
  digest: z.string(),
});
type ContainerSpec = z.infer<typeof containerSpec>;

const containerWorkspace = "/workspace";

/** What an agent needs to report on its own attempt. */
const attemptVariables = ["ASSAY_URL", "ASSAY_WORKSPACE", "ASSAY_TOKEN", "ASSAY_ATTEMPT"];

export function containerSpecOf(
  { image, workdir, cpus, memoryMb, network }: ContainerOrder,
  more: Partial<Pick<ContainerSpec, "mounts" | "environment">> = {},
): ContainerSpec {
  const workspace = { source: workdir, target: containerWorkspace, readOnly: false };
  const content: Omit<ContainerSpec, "digest"> = {
    image,
    mounts: [workspace, ...(more.mounts ?? [])],
    workingDirectory: containerWorkspace,
    readOnlyRoot: true,
    dropCapabilities: ["ALL"],
    noNewPrivileges: true,
    network,
    limits: { cpus, memoryMb, processes: 1024, tmpMb: 1024 },
    environment: [...new Set([...attemptVariables, ...(more.environment ?? [])])].sort(),
    created: false,
    executionAuthorized: false,
  };
  return { ...content, digest: digestOf(content) };
}

/** The arguments of `docker`, up to the image. No value of a variable is among them. */
export function dockerArguments(spec: ContainerSpec, own: string[] = []): string[] {
  const { cpus, memoryMb, processes, tmpMb } = spec.limits;
  return [
    "run",
    "--rm",
    "--interactive",
    "--init",
    "--read-only",
    ...spec.dropCapabilities.map((name) => `--cap-drop=${name}`),
    "--security-opt=no-new-privileges",
    `--network=${spec.network}`,
    `--cpus=${cpus}`,
    `--memory=${memoryMb}m`,
    `--memory-swap=${memoryMb}m`,
    `--pids-limit=${processes}`,
    `--tmpfs=/tmp:rw,exec,nosuid,size=${tmpMb}m`,
    ...spec.mounts.map(
      ({ source, target, readOnly }) =>
        `--mount=type=bind,source=${source},target=${target}${readOnly ? ",readonly" : ""}`,
    ),
    `--workdir=${spec.workingDirectory}`,
    "--env=HOME=/tmp",
    ...spec.environment.map((name) => `--env=${name}`),
    ...own,
    spec.image,
  ];
}
