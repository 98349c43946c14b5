import * as z from "zod";
import { forgeFor } from "../../../adapters/forges/connections.ts";
import {
  type ChangeName,
  findSuppliedRange,
  readChange,
  suppliedDiff,
} from "../../../adapters/witness/change.ts";
import { loadWitnessedProject } from "../../../adapters/witness/doors.ts";
import { diffFromForge } from "../../../core/forges/diff.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import type { Diff, Hunk } from "../../../core/platform/diffs/diff.ts";
import { doorMoved } from "../../../core/witness/verdict.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachWitnessed } from "../reach.ts";
import { noAttempt } from "./door.ts";

const signs = { added: "+", removed: "-", context: " " };

function patchOf({ lines }: Hunk): string {
  const range = (side: "oldLine" | "newLine"): string => {
    const numbers = lines.flatMap((line) => line[side] ?? []);
    return `${numbers[0] ?? 0},${numbers.length}`;
  };
  const body = lines.map(({ kind, text }) => signs[kind] + text);
  return [`@@ -${range("oldLine")} +${range("newLine")} @@`, ...body].join("\n");
}

async function diffOf(
  { env, db, workspace }: Scope,
  projectId: string,
  name: ChangeName,
): Promise<Diff | Refusal> {
  const { head, pullRequest: number } = name;
  const forge = await forgeFor(env, db, projectId);
  if (isForgeFailure(forge)) {
    const place = { workspaceId: workspace.id, projectId, commitSha: head };
    const supplied =
      forge.failed === "unsupported" &&
      (await suppliedDiff(env, await findSuppliedRange(db, place)));
    return supplied || forgeRefusal(forge);
  }

  const change = await readChange(forge, name);
  if (isForgeFailure(change)) return forgeRefusal(change);
  const record = number === null ? null : await forge.work({ kind: "pull_request", number });
  if (isForgeFailure(record)) return forgeRefusal(record);
  return record && record.head !== head ? doorMoved : diffFromForge(change);
}

export const getDoorDiff = operation({
  name: "getDoorDiff",
  method: "GET",
  path: "/requirements/{requirement}/door/diff",
  summary: "Read the attempt's diff, with credentials masked",
  access: authors,
  reply: z.object({
    head: z.string(),
    complete: z.boolean(),
    files: z.array(
      z.object({
        path: z.string(),
        oldPath: z.string(),
        status: z.string(),
        patch: z.string().nullable(),
      }),
    ),
  }),
  reach: (context) => reachWitnessed(context, context.params.requirement),
  async run(context, found) {
    const { head, pullRequest = null, base = null } = found.requirement.attempt ?? {};
    if (!head) return noAttempt;

    const { projectId } = found.row;
    const { targetBranch } = await loadWitnessedProject(context.db, projectId);
    const diff = await diffOf(context, projectId, { head, pullRequest, base, targetBranch });
    if (isRefusal(diff)) return diff;

    const files = diff.files.map(({ path, oldPath, status, hunks, unread }) => ({
      path,
      oldPath,
      status,
      patch: unread && unread !== "empty" ? null : hunks.map(patchOf).join("\n"),
    }));
    return { head, complete: diff.listedAll, files };
  },
});
