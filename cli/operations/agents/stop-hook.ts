import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { proofOfWork } from "../../ledger/attempts/proof.ts";
import { gitBytes, gitLine, repositoryTop } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import { type Checked, type CheckOrder, check } from "./checks.ts";

/** How often, in one turn, an agent is sent back to work. */
const roundsAtMost = 3;

const stopEvent = z.object({
  session_id: z.string().default(""),
  cwd: z.string().default("."),
  /** The agent is stopping again, after a hook sent it back. */
  stop_hook_active: z.boolean().default(false),
});

const lastStop = z.object({ session: z.string(), work: z.string(), rounds: z.int() });
type LastStop = z.infer<typeof lastStop>;

/** What both agents read from a hook. `systemMessage` is shown to the person. */
interface Answer {
  decision?: "block";
  reason?: string;
  systemMessage?: string;
}

function recall(file: string): LastStop | undefined {
  try {
    return lastStop.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    return undefined;
  }
}

function stateOfWork(folder: string): Promise<string> {
  const git = async (args: string[], input?: string): Promise<string> =>
    String(await gitBytes(folder, ["--no-optional-locks", ...args], input, Infinity)).trimEnd();
  // Before the first commit there is no state to compare, and only the count bounds the rounds.
  return proofOfWork(git).catch(() => crypto.randomUUID());
}

function textOf(checks: Checked[], outcome: Checked["outcome"]): string {
  return checks.flatMap((one) => (one.outcome === outcome ? one.text : [])).join("\n\n");
}

async function answer(event: z.infer<typeof stopEvent>, order: CheckOrder): Promise<Answer> {
  // A runner proves the work itself, and counts its own rounds.
  if (process.env.ASSAY_CLAIMS_FILE) return {};

  const repo = await repositoryTop(event.cwd);
  const file = resolve(repo, await gitLine(repo, "rev-parse", "--git-path", "assay-stop.json"));
  const [last, work] = [recall(file), await stateOfWork(repo)];
  if (last?.work === work) return {};

  // A count that is lost, or another session's, stands for the last round.
  const counted = last?.session === event.session_id ? last.rounds : roundsAtMost;
  const rounds = (event.stop_hook_active ? counted : 0) + 1;
  writeFileSync(file, JSON.stringify({ session: event.session_id, work, rounds }));

  const checks = [await check("review", { repo }), await check("prove", { ...order, repo })];
  const [findings, faults] = [textOf(checks, "findings"), textOf(checks, "could_not_run")];
  const unchecked = faults && `Assay could not check all of the work.\n\n${faults}`;
  if (findings && rounds <= roundsAtMost) {
    const reason = `Assay checked the work. Mend what it found, or say why a finding should stand.\n\n${findings}`;
    return { decision: "block", reason, systemMessage: unchecked || undefined };
  }
  const left = findings && `Assay's findings remain.\n\n${findings}`;
  return { systemMessage: [left, unchecked].filter(Boolean).join("\n\n") || undefined };
}

/** It never exits with 2, which both agents take as an order to go on, with no limit. */
export async function stopHook(order: CheckOrder): Promise<void> {
  try {
    const event = stopEvent.safeParse(await json(process.stdin).catch(() => undefined)).data;
    if (!event) throw new CliError("Standard input is not an agent's Stop event.");
    console.log(JSON.stringify(await answer(event, order)));
  } catch (error) {
    throw new CliError(`The work was not checked. ${(error as Error).message}`, 1);
  }
}
