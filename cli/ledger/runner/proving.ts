import * as z from "zod";
import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import { parseJson } from "../../../core/platform/api/refusal.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { cite, shorten } from "../../../core/platform/wording.ts";
import { unprovedChecks } from "../../../core/proof/findings/finding.ts";
import { placeOf } from "../../../core/proof/findings/formats.ts";
import { savedProof } from "../../../core/proof/findings/saved.ts";
import { shellWords } from "../../platform/terminal.ts";
import { proveCommand } from "./brief.ts";
import type { Job } from "./job.ts";
import { launch } from "./launch.ts";

const outputCharacters = 8 * 1024 * 1024;
const findingsShown = 25;
const findingCharacters = 600;
/** Of the attempt's time that is left, so that most of it remains for the agent. */
const timeShare = { all: 1 / 3, breaks: 1 / 6 };
const breaksSeconds = 300;

const savedReview = z.object({
  observations: z.array(
    z.object({
      practice: z.string(),
      problems: z.array(
        z.object({
          severity: z.string(),
          message: z.string(),
          citations: z.array(
            z.object({ source: z.string(), path: z.string(), startLine: z.int() }),
          ),
        }),
      ),
    }),
  ),
});

/** Runs one of Assay's verbs as the agent is run, with no token. The repository's code can garble it. */
async function printedBy<Value>(
  { runner, site, say }: Job,
  words: string[],
  shape: z.ZodType<Value>,
  signal: AbortSignal,
): Promise<Value | null> {
  let [printed, lastSaid] = ["", ""];
  const onLine = (line: string, stream: string): void => {
    if (stream === "stderr") lastSaid = line;
    else if (printed.length < outputCharacters) printed += line;
  };
  const asked = Object.entries(runner.variables).filter(([name]) =>
    runner.options.env?.includes(name),
  );
  const command = `exec ${shellWords([...words, "--format", "json"])}`;
  await launch(site, command, Object.fromEntries(asked), { input: "", signal, onLine });

  const json = parseJson(printed);
  const value = "value" in json ? shape.safeParse(json.value).data : undefined;
  const why = signal.aborted ? "It was stopped." : shorten(mask(lastSaid), findingCharacters);
  if (value === undefined) say("unproved", `assay ${words[1]} gave no result. ${why}`.trim());
  return value ?? null;
}

/** The approved checks, and those that the agent has offered by now. */
async function checksOf({ runner, lease }: Job, signal: AbortSignal): Promise<string[]> {
  const { offers } = await runner.client
    .call<RequirementView>("GET", `/requirements/${lease.requirementId}`, undefined, { signal })
    .catch(() => ({ offers: [] }));
  return [...lease.packet.criteria, ...offers].flatMap(({ check }) => check ?? []);
}

async function proofFindings(job: Job, range: string, signal: AbortSignal): Promise<string[]> {
  const secondsLeft = (job.holding.deadline - Date.now()) / 1000;
  const budget = Math.ceil(Math.min(breaksSeconds, Math.max(1, secondsLeft * timeShare.breaks)));
  const words = [
    ...proveCommand(job.runner, await checksOf(job, signal)),
    "--budget",
    `${budget}`,
    range,
  ];
  const proof = await printedBy(job, words, savedProof, signal);
  if (!proof) return [];

  // With no test tool there is nothing for the agent to mend.
  if (proof.packages.length === 0 && proof.faults.length > 0) {
    job.say("unproved", "No test tool was found for the change. Name the command with --test.");
    return [];
  }
  // Where no test could run, an offer is left for CI. An approved check still asks for work.
  const approved = new Set(job.lease.packet.criteria.map(({ check }) => check));
  const unproved = unprovedChecks(proof).filter(
    ({ check }) => proof.packages.length > 0 || approved.has(check),
  );
  return [
    ...proof.faults,
    ...unproved.map(({ check, detail }) => `The check "${check}": ${detail}`),
    ...proof.findings.map((finding) => {
      const { message, diff } = finding;
      const broken = diff ? `\n  - ${diff.before}\n  + ${diff.after}` : "";
      return `${placeOf(finding)}: ${message}${broken}`;
    }),
  ];
}

/** Only problems in files: the commit's message is the runner's. */
async function reviewFindings(job: Job, range: string, signal: AbortSignal): Promise<string[]> {
  const review = await printedBy(job, ["assay", "review", range], savedReview, signal);
  return (review?.observations ?? []).flatMap(({ practice, problems }) =>
    problems.flatMap(({ severity, message, citations }) => {
      const place = citations.find(({ source }) => ["diff", "file", "checkout"].includes(source));
      return place && severity !== "trivial" ? `${cite(place)}: ${message} (${practice})` : [];
    }),
  );
}

/** What `assay review` and `assay prove` find in a range. It is help for the agent, and never evidence. */
export async function findingsIn(job: Job, range: string, stop: AbortSignal): Promise<string[]> {
  const allowedMs = Math.max(0, Math.floor((job.holding.deadline - Date.now()) * timeShare.all));
  const signal = AbortSignal.any([stop, AbortSignal.timeout(allowedMs)]);
  const reviewed = await reviewFindings(job, range, signal);
  const proved = signal.aborted ? [] : await proofFindings(job, range, signal);

  const all = [...reviewed, ...proved].map((line) => shorten(mask(line), findingCharacters));
  const more = all.length - findingsShown;
  return more > 0 ? [...all.slice(0, findingsShown), `And ${more} more.`] : all;
}
