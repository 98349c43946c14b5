import type { ApiClient } from "../../platform/client/client.ts";
import { ParentMissing, readCommits, readMessage, repositoryTop } from "./git.ts";
import { reportText } from "./report.ts";
import { headingOf, submitChange } from "./submit.ts";

/** Reviews a checkout's latest commit on a running server, and prints the review. */
export async function reviewLatestCommit(api: ApiClient, folder: string): Promise<void> {
  const top = await repositoryTop(folder);
  const change = await readCommits(top, "HEAD").catch((error: unknown) => {
    if (error instanceof ParentMissing) return readMessage(top);
    throw error;
  });
  console.log(reportText(headingOf(change), await submitChange(api, change, false)));
}
