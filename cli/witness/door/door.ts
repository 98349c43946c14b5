import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import { stateInWords } from "../../../core/platform/glossary.ts";
import { rungLines } from "../../../core/proof/ladder.ts";
import { disclosed } from "../../../core/witness/constats/disclosure.ts";
import type { DoorReview, DoorView } from "../../../core/witness/door/door.ts";
import { requirementPath } from "../../ledger/requirements/requirement.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { clientFor, show, showList } from "../../platform/client/command.ts";
import { stateFolder } from "../../platform/client/login.ts";
import { type ProjectOptions, withQuery } from "../../platform/client/project.ts";
import { CliError, printable, printJson } from "../../platform/terminal.ts";

export interface Door extends DoorView, Pick<RequirementView, "reference" | "title" | "state"> {
  project: string;
  mayJudge: boolean;
}

interface DoorDiff {
  head: string;
  complete: boolean;
  files: { path: string; oldPath: string; status: string; patch: string | null }[];
}

const glanceMs = 1000;
const underWay = ["approved", "building", "implemented"];

function noteOf(requirementId: string): string {
  return join(stateFolder(), "doors", encodeURIComponent(requirementId));
}

/** The digest of the door that this person was last shown here. */
export function digestShown(requirementId: string): string | null {
  const note = noteOf(requirementId);
  return existsSync(note) ? readFileSync(note, "utf8") : null;
}

function noteShown({ requirementId, digest }: Door): void {
  mkdirSync(dirname(noteOf(requirementId)), { recursive: true, mode: 0o700 });
  writeFileSync(noteOf(requirementId), digest);
}

/** Others' words stay on one line each, below a heading, so that none can pass for a part of ours. */
function section(heading: string, lines: string[]): string[] {
  const flat = lines.map((line) => `  ${line.replaceAll(/[\n\u2028\u2029]/g, " ")}`);
  return lines.length > 0 ? ["", heading, ...flat] : [];
}

function reviewLines({ status, observations, withheld }: DoorReview): string[] {
  const problems = observations.flatMap(({ practice, problems }) =>
    problems.map(({ severity, path, line, message }) =>
      [severity, path && `${path}${line ? `:${line}` : ""}`, `${message} (${practice})`]
        .filter(Boolean)
        .join("  "),
    ),
  );
  return [
    status === null
      ? "No review has covered this commit."
      : `It is ${status}. Problems: ${problems.length}.`,
    ...problems,
    ...withheld.map(({ practice, reason }) => `${practice} gave no answer: ${reason}`),
  ];
}

function diffLines({ files, complete }: DoorDiff): string[] {
  return [
    ...files.flatMap(({ path, oldPath, status, patch }) => [
      `${status}: ${oldPath === path ? "" : `${oldPath} to `}${path}`,
      ...(patch?.split("\n") ?? ["Its change cannot be shown."]),
    ]),
    ...(complete ? [] : ["The forge did not list every file."]),
  ];
}

/** In the order that a judge should read it. */
function doorLines(door: Door, diff: DoorDiff | null): (string | null)[] {
  const { reference, pullRequest, review } = door;
  const criteria = door.ladder.flatMap((one) => [
    `${one.criterion}. ${one.text}${one.check ? ` (check: ${one.check})` : ""}`,
    `   ${one.summary}`,
    ...(one.check === null ? [] : rungLines(one).map((line) => `   ${line}`)),
    ...one.flags.map(({ detail }) => `     Note: ${detail}`),
  ]);
  const claims = door.claims.map(({ kind, text, standing, detail }) =>
    `${kind}${text ? ` "${text}"` : ""}: ${standing.replace("_", " ")}. ${detail}`.trim(),
  );
  const evidence = door.evidence
    .filter(({ kind }) => kind !== "criterion_check")
    .map(({ kind, result, summary, data }) => {
      const note = kind === "manual_review" && disclosed(door.disclosures, String(data.note));
      return `${result.padEnd(7)} ${summary} ${note || ""}`.trim();
    });
  const into = pullRequest?.target ? `, into ${pullRequest.target}` : "";

  return [
    `${reference} of ${door.project} is ${stateInWords(door.state)}: ${door.title}`,
    pullRequest && `Pull request ${pullRequest.url ?? pullRequest.number}${into}`,
    door.head && `Commit ${door.head}`,
    ...section("Disagreements", door.disagreements),
    ...section("Missing", door.missing),
    ...section("Criteria", criteria),
    ...section("What the agent claims", claims),
    ...section("Review", review ? reviewLines(review) : []),
    ...section("Evidence", evidence),
    ...section("The change", diff ? diffLines(diff) : []),
  ];
}

/** Prints a door for a person. If it is open, their next verdict is on this very door. */
export function showDoor(door: Door, diff: DoorDiff | null = null): void {
  show({}, door, () => doorLines(door, diff));
  if (door.state === "validating") noteShown(door);
}

function nextStep({ reference, state, mayJudge, passkeyRequired }: Door): string {
  if (state !== "validating") return "It is not awaiting verdict.";
  if (!mayJudge) return "You are not a judge of this project. An admin runs `assay members judge`.";
  if (passkeyRequired) return "This project's verdicts take a passkey, in the console.";
  return `Next: assay accept ${reference} "why" --merge, or assay refuse ${reference} "why" --retry`;
}

async function untilOpen(client: ApiClient, path: string): Promise<void> {
  for (let told = ""; ; await sleep(glanceMs)) {
    const { reference, state, waiting, failure } = await client.get<
      RequirementView & { waiting: { code: string; detail: string }[] }
    >(path);
    const standing = `${reference} is ${stateInWords(state)}.`;
    if (state === "validating") return;
    if (!underWay.includes(state))
      throw new CliError(
        `${standing} It will not await verdict as it stands. ${failure?.summary ?? ""}`.trim(),
        1,
      );

    const why = waiting.filter(({ code }) => code !== "not_approved").map(({ detail }) => detail);
    const news = [standing, ...why].join(" ");
    if (news !== told) console.error(printable(`Waiting. ${news}`));
    told = news;
  }
}

function listDoors(options: ProjectOptions): Promise<void> {
  return showList<Door>(
    options,
    withQuery("/doors", { project: options.project }),
    ({ project, reference, title, ladder, disagreements }) => ({
      project,
      requirement: reference,
      proven: `${ladder.filter(({ reading }) => reading === "passed_proven").length} of ${ladder.length}`,
      disagreements: disagreements.length,
      title,
    }),
    "Nothing waits for a judge.",
  );
}

export async function readDoor(
  name: string | undefined,
  options: ProjectOptions & { wait?: boolean; diff?: boolean },
): Promise<void> {
  if (name === undefined) {
    if (options.wait || options.diff) throw new CliError("--wait and --diff need a requirement.");
    return listDoors(options);
  }

  const client = clientFor(options);
  const path = requirementPath(name, options);
  if (options.wait) await untilOpen(client, path);
  const door = await client.get<Door>(`${path}/door`);
  const diff = options.diff ? await client.get<DoorDiff>(`${path}/door/diff`) : null;
  if (diff && diff.head !== door.head) throw new CliError("A push came just now. Run this again.");

  // A program that polls has shown the door to nobody, so it must not stand in for a reading.
  if (options.json) return printJson(diff ? { ...door, diff } : door);
  showDoor(door, diff);
  console.log(`\n${nextStep(door)}`);
}
