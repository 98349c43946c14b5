import { apiUrlOfSite, detectForge, readAddress } from "../../adapters/forges/addresses.ts";
import type { CiSystem } from "../../adapters/forges/ci.ts";
import { ciSystems } from "../../adapters/forges/services/ci.ts";
import { gitLine } from "../platform/git.ts";
import { CliError } from "../platform/terminal.ts";

/** `origin`, or else the first. Null if the clone has no remote. */
export async function remoteOf(folder: string): Promise<string | null> {
  const names = (await gitLine(folder, "remote")).split("\n").filter(Boolean);
  return names.includes("origin") ? "origin" : (names[0] ?? null);
}

/** The forge that a clone's remote is on. */
export async function forgeOfClone(
  folder: string,
): Promise<{ system: CiSystem; site: string; apiUrl: string; path: string }> {
  const remote = await remoteOf(folder);
  const address = remote && readAddress(await gitLine(folder, "remote", "get-url", remote));
  if (!address) throw new CliError("The repository has no remote on a forge.");

  const forge = await detectForge(address.site);
  const system = ciSystems.find((one) => one.forge === forge);
  if (!system) throw new CliError(`It cannot be told which forge ${address.site} runs.`);
  return { ...address, system, apiUrl: apiUrlOfSite(system.forge, address.site) };
}
