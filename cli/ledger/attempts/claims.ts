import { appendFileSync } from "node:fs";
import type { Claim } from "../../../core/ledger/attempts/attempt.ts";

/** Leaves an agent's claims for its runner, and gives what to tell the agent. */
export function noteClaims(file: string, claims: Claim[]): string {
  appendFileSync(file, claims.map((claim) => `${JSON.stringify(claim)}\n`).join(""));
  return "Noted. When you exit, the runner pushes the work and finishes.";
}
