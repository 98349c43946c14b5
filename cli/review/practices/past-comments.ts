import pLimit from "p-limit";
import {
  apiUrlOfSite,
  detectForge,
  readAddress,
  withoutPage,
} from "../../../adapters/forges/addresses.ts";
import { openForge } from "../../../adapters/forges/open.ts";
import { forgeNames } from "../../../adapters/forges/services/index.ts";
import { type ForgeFailure, isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge, WorkPage } from "../../../core/forges/forge.ts";
import type { Account, WorkRecord } from "../../../core/forges/record.ts";
import { markerPrefix } from "../../../core/forges/talk.ts";
import { type Saying, sayingText } from "../../../core/review/practices/drafts.ts";
import { CliError } from "../../platform/terminal.ts";

/** "LGTM" and "Done" say nothing of a team's standards. */
const shortestComment = 15;

function unlessFailed<Value>(answer: Value | ForgeFailure): Value {
  if (!isForgeFailure(answer)) return answer;
  const hint = process.env.ASSAY_FORGE_TOKEN ? "" : " ASSAY_FORGE_TOKEN is not set.";
  throw new CliError(`The past comments could not be read: ${answer.detail}${hint}`);
}

export async function forgeAt(url: string, named: string | undefined): Promise<Forge> {
  const address = readAddress(url);
  if (!address) throw new CliError(`--comments: "${url}" is not a repository's address.`);
  const forge = named ?? (await detectForge(address.site));
  if (!forge || !forgeNames.includes(forge)) {
    throw new CliError(`Say which forge ${address.site} is, with --forge ${forgeNames.join("|")}.`);
  }
  const token = process.env.ASSAY_FORGE_TOKEN || null;
  const access = { forge, apiUrl: apiUrlOfSite(forge, address.site), token };
  return openForge(access, { id: null, path: withoutPage(forge, address.path) });
}

async function newestPulls(forge: Forge, count: number): Promise<WorkRecord[]> {
  const pulls: WorkRecord[] = [];
  for (let page: number | null = 1; page !== null && pulls.length < count; ) {
    const query = { kind: "pull_request", state: "all", page } as const;
    const listed: WorkPage = unlessFailed(await forge.listWork(query));
    pulls.push(...listed.records);
    page = listed.nextPage;
  }
  return pulls.slice(0, count);
}

/** What reviewers said on the newest pull requests: not authors, bots, strangers or Assay itself. */
export async function pastComments(forge: Forge, pullRequests: number): Promise<Saying[]> {
  const writers = new Map<string, Promise<boolean | ForgeFailure>>();
  // A token that may not ask who can write cannot tell strangers apart. A person reads the drafts.
  const isStranger = async (author: Account): Promise<boolean> => {
    if (!writers.has(author.id)) writers.set(author.id, forge.canWrite(author));
    return (await writers.get(author.id)) === false;
  };

  const said = await pLimit(4).map(await newestPulls(forge, pullRequests), async (pull) => {
    const number = pull.number ?? 0;
    const { comments } = unlessFailed(await forge.comments({ kind: "pull_request", number }));
    const sayings: Saying[] = [];
    for (const { author, body, url, path } of comments) {
      const text = sayingText(body);
      const noise =
        text.length < shortestComment || text.startsWith("/") || body.includes(markerPrefix);
      if (noise || !author || author.bot || author.id === pull.author?.id) continue;
      if (await isStranger(author)) continue;
      const place = url ?? pull.url ?? `pull request ${number}`;
      sayings.push({ place, text, comment: { pullRequest: number, path } });
    }
    return sayings;
  });
  return said.flat();
}
