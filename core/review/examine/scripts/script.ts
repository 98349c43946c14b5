import * as z from "zod";
import type { WorkRecord } from "../../../forges/record.ts";
import { type Candidate, candidate, type Lead, lead } from "../admission/candidate.ts";
import { type Checkout, searchQuery } from "../checkouts/checkout.ts";
import type { Sources } from "../sources/sources.ts";

/** The record without its text, which a script reads, masked, from the `description` source. */
export type WorkFacts = Omit<WorkRecord, "title" | "body" | "credentials" | "supplied">;

/** All that a script can reach, whether it is bundled or a workspace's own. */
export interface ScriptWork {
  /** Null for a file in a scan. */
  record: WorkFacts | null;
  /** Only the sources that the practice declares. An optional one may be missing. */
  sources: Partial<Sources>;
  /** Null unless the practice reads `checkout`, and it was captured. */
  checkout: Checkout | null;
}

/** A script answers by itself, or hands the model the places that it should judge. */
type ScriptAnswer = Candidate | { leads: Lead[] };

export type Script = (work: ScriptWork) => ScriptAnswer | Promise<ScriptAnswer>;

const handedLeads = z.object({ leads: z.array(lead).min(1) });

/** A failure is a non-result: the practice is withheld as `script_failed`, and no model steps in. */
export type ScriptResult =
  { candidate: z.output<typeof candidate> } | z.output<typeof handedLeads> | { failed: string };

export function readAnswer(answer: unknown): ScriptResult {
  const handsLeads = typeof answer === "object" && answer !== null && "leads" in answer;
  const parsed = handsLeads ? handedLeads.safeParse(answer) : candidate.safeParse(answer);
  if (parsed.success) return "leads" in parsed.data ? parsed.data : { candidate: parsed.data };

  const [issue] = parsed.error.issues;
  const where = issue?.path.join(".") || "its answer";
  return { failed: `The script returned no candidate and no leads (${where}: ${issue?.message}).` };
}

export function factsOf(record: WorkFacts & Partial<WorkRecord>): WorkFacts {
  const { title: _title, body: _body, credentials: _marks, supplied: _supplied, ...facts } = record;
  return facts;
}

/** A call that an isolated script made on `work.checkout`, as it wrote it. */
export type Lookup = unknown;

const path = z.string().min(1).max(1000);

const lookup = z.discriminatedUnion("method", [
  z.object({ method: z.literal("search"), argument: searchQuery }),
  z.object({ method: z.literal("readFile"), argument: path }),
  z.object({ method: z.literal("listFiles"), argument: searchQuery.shape.glob }),
]);

export async function answerLookup(
  checkout: Checkout,
  asked: Lookup,
): Promise<{ value: unknown } | { error: string }> {
  const parsed = lookup.safeParse(asked);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    return { error: `checkout ${issue?.path.join(".")}: ${issue?.message}` };
  }

  const call = parsed.data;
  if (call.method === "search") return { value: await checkout.search(call.argument) };
  if (call.method === "readFile") return { value: await checkout.readFile(call.argument) };
  return { value: await checkout.listFiles(call.argument) };
}
