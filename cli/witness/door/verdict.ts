import type { ConstatView, PublicKey } from "../../../core/witness/constats/constat.ts";
import { verifyConstat } from "../../../core/witness/constats/verify.ts";
import type { VerdictView } from "../../../core/witness/verdict.ts";
import { requirementPath } from "../../ledger/requirements/requirement.ts";
import { type ApiClient, ApiError } from "../../platform/client/client.ts";
import { clientFor } from "../../platform/client/command.ts";
import { type ProjectOptions, projectPath } from "../../platform/client/project.ts";
import { CliError, confirmed, printable, printJson } from "../../platform/terminal.ts";
import { forgeToMerge, type MergeOptions, mergeNow, releaseLine, releaseOf } from "../release.ts";
import { type Door, digestShown, showDoor } from "./door.ts";

interface VerdictOptions extends ProjectOptions {
  door?: string;
}

function sayer({ json }: VerdictOptions): (line: string) => void {
  return (line) => void (json || console.log(printable(line)));
}

/** Never the digest of the moment, unless that door is put before the person first. */
async function digestSeen(door: Door, options: VerdictOptions, act: string): Promise<string> {
  const seen = options.door ?? digestShown(door.requirementId);
  if (door.state === "implemented")
    throw new CliError(
      `No verdict was given: ${door.reference} is not awaiting verdict until its evidence is in. Wait for it with \`assay door ${door.reference} --wait\`.`,
    );
  // The server says why a door that is shut takes no verdict.
  if (seen || door.state !== "validating") return seen ?? door.digest;

  if (!process.stdin.isTTY || options.json) {
    throw new CliError(
      `Read the evidence first, with \`assay door ${door.reference}\`. A program gives its digest with --door.`,
    );
  }
  showDoor(door);
  if (await confirmed(`\n${act} ${door.reference}?`)) return door.digest;
  throw new CliError("No verdict was given.", 1);
}

function give(client: ApiClient, door: Door, order: object): Promise<VerdictView> {
  return client
    .post<VerdictView>(`/requirements/${door.requirementId}/verdicts`, order)
    .catch((error: unknown) => {
      if (!(error instanceof ApiError && error.problem.code === "door_moved")) throw error;
      throw new CliError(
        `No verdict was given: the commit or the evidence has changed since you read it. Read it again with \`assay door ${door.reference}\`. (door_moved)`,
        1,
      );
    });
}

/** Checks the signature as `assay verify` does, and that it is over the commit that was judged. */
async function checkSeal(client: ApiClient, project: string, verdict: VerdictView) {
  const number = verdict.constat?.number;
  const [constat, { keys }] = await Promise.all([
    client.get<ConstatView>(projectPath(project, `/constats/${number}`)),
    client.get<{ keys: PublicKey[] }>("/keys"),
  ]);
  const checked = verifyConstat(constat, keys);
  if ("problem" in checked)
    throw new CliError(`Constat ${number} does not verify: ${checked.problem}.`, 1);
  if (checked.statement.predicate.attempt.commit !== verdict.head)
    throw new CliError(`Constat ${number} names another commit than the one you judged.`, 1);
  return `Constat ${number} is sealed, and verifies with key ${checked.keyId}.`;
}

export async function accept(
  name: string,
  reason: string,
  options: VerdictOptions & MergeOptions & { merge?: boolean },
): Promise<void> {
  const [client, say] = [clientFor(options), sayer(options)];
  const door = await client.get<Door>(requirementPath(name, options, "/door"));
  // A verdict cannot be taken back, so whatever would stop the merge is found before it.
  const forge = options.merge ? await forgeToMerge(client, door.project) : null;
  const doorDigest = await digestSeen(door, options, "Accept");
  const verdict = await give(client, door, { decision: "accept", reason, doorDigest });

  say(`${door.reference} is ${verdict.notDone ? "not done, agreed" : "accepted"}.`);
  if (verdict.warning) say(verdict.warning);
  let release = null;
  try {
    say(await checkSeal(client, door.project, verdict));
    release = await releaseOf(client, door.project, door.requirementId);
    if (forge) release = await mergeNow(client, door.project, forge, release, options);
    say(releaseLine(release));
  } finally {
    if (options.json) printJson({ ...verdict, release });
  }
}

export async function refuse(
  name: string,
  reason: string,
  options: VerdictOptions & { retry?: boolean },
): Promise<void> {
  const [client, say] = [clientFor(options), sayer(options)];
  const door = await client.get<Door>(requirementPath(name, options, "/door"));
  const doorDigest = await digestSeen(door, options, "Refuse");
  const { retry } = options;
  const verdict = await give(client, door, { decision: "refuse", reason, doorDigest, retry });

  if (options.json) printJson(verdict);
  const { reference } = door;
  say(
    retry
      ? `${reference} is refused, and offered again with your reason.`
      : `${reference} is refused. To offer it again: assay requirement retry ${reference} "why"`,
  );
  if (verdict.warning) say(verdict.warning);
}
