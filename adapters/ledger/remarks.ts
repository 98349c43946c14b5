import { isForgeFailure } from "../../core/forges/failure.ts";
import type { Forge } from "../../core/forges/forge.ts";
import {
  fitToHandOn,
  noRemarks,
  openRemarks,
  type Remarks,
} from "../../core/ledger/packets/remarks.ts";
import { ledgerLimits } from "../../core/platform/limits.ts";
import { forgeFor } from "../forges/connections.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../platform/database.ts";

const forgeWaitMs = 8000;
const unread: Remarks = { said: [], complete: false };

async function remarksOn(forge: Forge, number: number): Promise<Remarks> {
  const name = { kind: "pull_request", number } as const;
  const [reviews, talk] = await Promise.all([
    forge.work(name).then((record) => (isForgeFailure(record) ? record : forge.reviews(record))),
    forge.comments(name, undefined, "with_resolution"),
  ]);
  const open = openRemarks(
    isForgeFailure(reviews) ? [] : reviews,
    isForgeFailure(talk) ? [] : talk.comments,
  );

  const speakers = [...new Map(open.map(({ by }) => [by.id, by])).values()];
  const asked = speakers.slice(0, ledgerLimits.remarks);
  const answers = await Promise.all(asked.map((account) => forge.canWrite(account)));
  const writers = new Set(asked.filter((_, at) => answers[at] === true).map(({ id }) => id));
  const said = open.filter(({ by }) => writers.has(by.id));

  const answered = ![reviews, ...answers].some(isForgeFailure) && !isForgeFailure(talk);
  const bounded = Math.max(speakers.length, said.length) > ledgerLimits.remarks;
  return {
    said: said.slice(0, ledgerLimits.remarks).map(fitToHandOn),
    complete: answered && talk.complete && !bounded,
  };
}

/** What people who may write have said on a pull request, and not resolved. It is read anew each time. */
export async function readRemarks(
  env: Env,
  db: Database,
  projectId: string,
  pullRequest: number | null,
): Promise<Remarks> {
  if (pullRequest === null) return noRemarks;
  const forge = await forgeFor(env, db, projectId);
  if (isForgeFailure(forge)) return forge.failed === "unsupported" ? noRemarks : unread;

  return Promise.race([
    remarksOn(forge, pullRequest),
    scheduler.wait(forgeWaitMs).then(() => unread),
  ]);
}
