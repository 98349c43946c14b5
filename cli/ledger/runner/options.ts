import type { ProjectOptions } from "../../platform/client/project.ts";
import type { presets } from "./presets.ts";

export interface RunnerOptions extends ProjectOptions {
  agent?: string;
  preset?: keyof typeof presets;
  setup?: string;
  test?: string;
  proveRounds: number;
  env?: string[];
  repo: string;
  remote: string;
  base?: string;
  workDir?: string;
  lanes?: number;
  lease: number;
  name?: string;
  kinds?: string[];
  contextBytes?: number;
  costClass: string;
  allowRead?: string[];
  allowWrite?: string[];
  uncontained?: boolean;
  container?: string;
  cpus?: number;
  memoryMb?: number;
  network?: string;
  once?: boolean;
  dryRun?: boolean;
  release?: boolean;
  mergeMethod: "merge" | "squash" | "rebase";
}
