import type { ApiClient } from "../client/client.ts";
import { readCommits, repositoryTop } from "./git.ts";
import { reportText } from "./report.ts";
import { headingOf, submitChange } from "./submit.ts";

/** Reviews a checkout's latest commit on a running server, and prints the review. */
export async function reviewLatestCommit(api: ApiClient, folder: string): Promise<void> {
  const change = await readCommits(await repositoryTop(folder), "HEAD");
  console.log(reportText(headingOf(change), await submitChange(api, change, false)));
}
