import { setTimeout as sleep } from "node:timers/promises";
import { isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import type { AuthoringForge } from "../../../core/forges/forge.ts";
import type { Packet } from "../../../core/ledger/packets/packet.ts";
import { CliError } from "../../platform/terminal.ts";

const tries = 4;
const firstWaitMs = 1000;
const longestWaitMs = 60_000;

/** Inside a fence, the words of an issue mention nobody and close nothing. */
function bodyOf({ reference, objective, criteria, base }: Packet): string {
  const words = [objective, "", ...criteria.map(({ text }, index) => `${index + 1}. ${text}`)]
    .join("\n")
    .slice(0, 20_000);
  const fence = "`".repeat(
    Math.max(2, ...(words.match(/`+/g) ?? []).map(({ length }) => length)) + 1,
  );
  const stacked = base ? `\nStacked on ${base.head}, which merges first.\n` : "";
  return `Assay: ${reference}\n${stacked}\n${fence}text\n${words}\n${fence}\n`;
}

/** The branch's open pull request, opened if there is none. Each try looks first, so none opens twice. */
export async function ensurePullRequest(
  forge: AuthoringForge,
  packet: Packet,
  baseRef: string,
): Promise<number | null> {
  const order = {
    headRef: packet.branch,
    baseRef,
    title: `${packet.reference}: ${packet.title}`.slice(0, 250),
    body: bodyOf(packet),
  };
  for (let tried = 1; ; tried += 1) {
    const answer =
      (await forge.findPullRequest(packet.branch)) ?? (await forge.createPullRequest(order));
    if (!isForgeFailure(answer)) return answer.number;
    if (!isPassing(answer) || tried === tries) throw new CliError(answer.detail);
    await sleep(Math.min(answer.retryAfterMs ?? firstWaitMs * tried, longestWaitMs));
  }
}
