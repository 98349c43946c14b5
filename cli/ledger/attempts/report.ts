import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import type { Claim } from "../../../core/ledger/attempts/attempt.ts";
import type { AttemptProgress } from "../../../core/ledger/attempts/reports.ts";
import { type ClientOptions, clientFor } from "../../platform/client/command.ts";
import { CliError } from "../../platform/terminal.ts";
import { readText } from "../requirements/files.ts";
import { show } from "../requirements/print.ts";
import { proofOfWork } from "./proof.ts";

export interface ReportOptions extends ClientOptions {
  tokens?: number;
  spendUsd?: number;
}

/** Sends one of the attempt's own reports, and exits 1 if the attempt did not survive it. */
export async function report(
  route: string,
  body: object,
  options: ReportOptions,
  ends = false,
): Promise<void> {
  const attemptId = process.env.ASSAY_ATTEMPT;
  if (!attemptId)
    throw new CliError("ASSAY_ATTEMPT is not set. A runner, or `assay claim`, gives it.");

  const path = `/attempts/${encodeURIComponent(attemptId)}/${route}`;
  const { tokens, spendUsd } = options;
  const progress = await clientFor(options).post<AttemptProgress>(
    path,
    { ...body, tokens, spendUsd },
    { idempotencyKey: randomUUID() },
  );
  show(options, progress, ({ status, state, ending, leaseUntil }) => [
    status === "running"
      ? `Recorded. The lease runs until ${leaseUntil}.`
      : `The attempt has ${status}, and the requirement is ${state}. ${ending?.text ?? ""}`.trim(),
  ]);
  if (progress.ending && !ends) process.exitCode = 1;
}

/** With no proof given, only the same words over the same files count as a repeat. */
async function defaultProof(summary: string): Promise<string> {
  const { execa } = await import("execa");
  const git = async (args: string[], input?: string): Promise<string> =>
    (await execa("git", ["--no-optional-locks", ...args], { input })).stdout;
  return `${summary}\n${await proofOfWork(git).catch(() => "")}`;
}

export async function checkpoint(
  summary: string,
  options: ReportOptions & { next?: string; proof?: string },
): Promise<void> {
  const proof =
    options.proof === "-" ? readText("-") : (options.proof ?? (await defaultProof(summary)));
  await report("checkpoints", { summary, proof, nextStep: options.next }, options);
}

/** `kind`, or `kind: text`. For `files_changed` and `criteria_met` the text is a list. */
async function claimsOf(written: string[]): Promise<Claim[]> {
  const { claim, claimKind } = await import("../../../core/ledger/attempts/attempt.ts");
  return written.map((each) => {
    const [, kind = "", text] = /^([^:]*)(?::\s*(.+)?)?$/s.exec(each.trim()) ?? [];
    const listed = text?.split(",").map((entry) => entry.trim());
    const lists: Record<string, object> = {
      files_changed: { files: listed },
      criteria_met: { criteria: listed?.map(Number) },
    };
    const parsed = claim.safeParse({ kind: kind.trim(), ...(lists[kind.trim()] ?? { text }) });
    if (parsed.success) return parsed.data;
    throw new CliError(
      `"${each}" is not a claim. Use one of ${claimKind.options.join(", ")}, as in "criteria_met: 1, 2".`,
    );
  });
}

export async function finish(
  options: ReportOptions & {
    claim?: string[];
    head?: string;

    pullRequest?: number;
  },
): Promise<void> {
  const { head, pullRequest } = options;
  const claims = await claimsOf(options.claim ?? []);
  const file = process.env.ASSAY_CLAIMS_FILE;
  if (!file) return report("finish", { claims, head, pullRequest }, options);

  appendFileSync(file, claims.map((claim) => `${JSON.stringify(claim)}\n`).join(""));
  show(options, { claims }, () => [
    "Noted. When you exit, the runner pushes the work and finishes.",
  ]);
}
