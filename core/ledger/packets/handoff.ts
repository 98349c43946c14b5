import * as z from "zod";
import { isRefusal, type Refusal } from "../../platform/api/refusal.ts";
import { digestOf } from "../../platform/digest.ts";
import type { Requirement } from "../requirements/requirement.ts";
import { frozenDigest, referenceOf } from "../requirements/words.ts";
import { containerSpec } from "./container.ts";
import { dagNode, dagOf } from "./dag.ts";
import { packet } from "./packet.ts";

export const manifest = z.object({
  requirementId: z.string(),
  provenance: z.string(),
  steps: z.array(dagNode),
  executionAuthorized: z.literal(false),
  digest: z.string(),
});
export type Manifest = z.infer<typeof manifest>;

/** All that something else needs to run a requirement. It is prepared, and permits nothing. */
export const handoff = z.object({
  manifest,
  containerSpec,
  packet,
  executionAuthorized: z.literal(false),
});
export type Handoff = z.infer<typeof handoff>;

export function manifestOf(requirement: Requirement): Manifest | Refusal {
  const steps = dagOf(requirement.words);
  if (isRefusal(steps)) return steps;

  const { id, number, version } = requirement;
  const provenance = `${referenceOf(number)} version ${version} sha256:${frozenDigest(requirement)}`;
  const content = { requirementId: id, provenance, steps, executionAuthorized: false as const };
  return { ...content, digest: digestOf(content) };
}
