import type { ForgeService } from "../service.ts";
import { gitea } from "./gitea/index.ts";
import { github } from "./github/index.ts";
import { gitlab } from "./gitlab/index.ts";

/** Every forge that Assay knows. One whose API follows another's comes after that one. */
export const forgeServices: ForgeService[] = [github, gitlab, gitea];

export const forgeNames = forgeServices.map(({ name }) => name);

export function serviceOf(name: string): ForgeService {
  const service = forgeServices.find((one) => one.name === name);
  if (!service) throw new Error(`This version of Assay knows no forge named "${name}".`);
  return service;
}
