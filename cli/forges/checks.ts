import type { Diagnosis } from "../../core/forges/diagnosis.ts";
import { type ApiClient, ApiError } from "../platform/client/client.ts";
import { printable } from "../platform/terminal.ts";

export interface Finding extends Diagnosis {
  /** What was checked: a project, a model, the server. */
  subject: string;
}

/** A refusal is one more finding, and the other checks go on. A server that is down ends them. */
export async function findings(
  subject: string,
  check: string,
  find: () => Promise<Diagnosis[]>,
): Promise<Finding[]> {
  const found = await find().catch((error: unknown): Diagnosis[] => {
    if (!(error instanceof ApiError) || error.problem.status === 0) throw error;
    return [{ check, state: "problem", detail: error.problem.detail }];
  });
  return found.map((one) => ({ subject, ...one }));
}

export function checkProject(api: ApiClient, slug: string): Promise<Finding[]> {
  return findings(`project ${slug}`, "forge", async () => {
    const path = `/projects/${encodeURIComponent(slug)}/diagnosis`;
    return (await api.get<{ checks: Diagnosis[] }>(path)).checks;
  });
}

export function printFindings(all: Finding[]): void {
  const width = Math.max(...all.map(({ check }) => check.length));
  for (const subject of new Set(all.map((one) => one.subject))) {
    console.log(printable(subject));
    for (const { state, check, detail } of all.filter((one) => one.subject === subject)) {
      console.log(printable(`  ${state.padEnd(7)}  ${check.padEnd(width)}  ${detail}`));
    }
  }
}

export function hasProblem(all: Finding[]): boolean {
  return all.some(({ state }) => state === "problem");
}
