import { and, eq } from "drizzle-orm";
import { among, type Database } from "../database.ts";
import { attachedContexts } from "./tables.ts";

/** Which of these blobs of the `context` shelf must stay: some requirement has it attached. */
export async function sparedContext(
  db: Database,
  workspaceId: string,
  digests: string[],
): Promise<Set<string>> {
  const { digest } = attachedContexts;
  const attached = await db
    .selectDistinct({ digest })
    .from(attachedContexts)
    .where(and(eq(attachedContexts.workspaceId, workspaceId), among(digest, digests)));
  return new Set(attached.map((row) => row.digest));
}
