import { type OccasionReason, occasionReasons } from "../../../forges/record.ts";
import { inertCode, inertLink, inertProse, inertText } from "../../../outbox/inert.ts";
import { feedbackLimits } from "../../../platform/limits.ts";
import { counted, figure } from "../../../platform/wording.ts";
import { explain } from "../../examine/admission/reasons.ts";
import { hasEnded, type ListedPractice, type ReviewStatus } from "../../examine/review.ts";
import { labelOf } from "../dispute.ts";
import { type QuietProblem, type QuietReason, quietReasons, stateOf } from "../feedback.ts";
import { placeName, quoteBlock, type Shown } from "../wording.ts";
import type { WorkAnswer } from "./answer.ts";
import type { Asking, ReplyRefusal } from "./command.ts";

/** No line of it begins with a command, so it can set off no other Assay. */
export const helpBody = `Start a line with one of these, on the work or in a note's thread:

- \`/assay review\` reviews what has changed, and \`/assay review force\` all of it.
- \`/assay summary\` says what the work does.
- \`/assay why\` explains a note, in its thread or as \`/assay why A2\`. Elsewhere it explains the newest review.
- \`/assay wrong REASON\` disputes a note, in its thread or as \`/assay wrong A2 REASON\`.
- \`/assay\` and a question gets an answer that quotes the code.`;

export const tooLongBody = `That is too long. A question may have ${figure(feedbackLimits.questionCharacters)} characters.`;

export const notForThisWork = "Assay does not discuss this work, by the workspace's settings.";

export const refusalBodies: Record<ReplyRefusal, string> = {
  cannot_write: "Only people who can write to this repository can give Assay commands.",
  cannot_dispute:
    "Only the work's author, and people who can write to this repository, can dispute a note.",
  rate_limited: `This work has had ${feedbackLimits.repliesPerHour} answers within the hour. Ask again later: until then, commands get no answer.`,
  unanswered: "Assay could not deal with this in time. Please ask again.",
  dispute_rejected: "This note was disputed before, and an admin decided that it stands.",
  no_note_named:
    "That names no note of Assay's. Reply in the note's thread, or give its label from the summary, such as A2.",
};

/** Outside a thread, a reply links to what it answers. It names nobody, so erasure need not find it. */
export function replyBody({ threadId, url }: Asking, body: string): string {
  return threadId ? body : `${body}\n\n<sub>${inertLink("In reply to a command above", url)}</sub>`;
}

/** What a reader must know of an answer beside its points. Plain text. */
export function caveatsOf({ points, unproved, unshown, missed }: WorkAnswer): string[] {
  if (missed?.reason === "no_model") return ["No model is set, so Assay cannot say more."];
  if (missed) return [explain(missed.reason).sentence];
  return [
    points.length === 0 && "Assay found no answer that it can support with a quote.",
    points.length > 0 && unproved > 0 && `Left out as unproved: ${counted(unproved, "statement")}.`,
    unshown > 0 &&
      `The change is large, and ${counted(unshown, "file")} did not fit in what was read.`,
  ].filter((caveat) => caveat !== false);
}

export function sizeOfChange({ files, subjects }: WorkAnswer): string {
  const sum = (side: "additions" | "deletions") =>
    figure(files.reduce((all, file) => all + file[side], 0));
  const commits = subjects.length > 0 ? ` in ${counted(subjects.length, "commit")}` : "";
  return `${counted(files.length, "file")} changed${commits}, +${sum("additions")} −${sum("deletions")}.`;
}

export function answerBody(answer: WorkAnswer): string {
  const points = answer.points.flatMap(({ text, citations }) => [
    inertProse(text),
    ...citations.flatMap((citation) => [
      inertCode(placeName(citation)),
      ...quoteBlock(citation.quote),
    ]),
  ]);
  return [...points, ...caveatsOf(answer)].join("\n\n");
}

export const subjectsListed = 10;

/** With no points, the commits' own subjects are the summary. */
export function changeSummaryBody(answer: WorkAnswer): string {
  const { points, subjects, files } = answer;
  const lines = points.map(({ text, citations }) => {
    const places = new Set(citations.map((citation) => inertCode(placeName(citation))));
    return `- ${inertProse(text)} (${[...places].join(", ")})`;
  });
  const list =
    lines.length > 0
      ? lines
      : subjects.slice(0, subjectsListed).map((one) => `- ${inertProse(one)}`);
  return [
    "**Summary**",
    list.join("\n"),
    files.length > 0 && sizeOfChange(answer),
    ...caveatsOf(answer),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export interface NoteGrounds {
  title: string;
  guidance: string;
  measuredBy: "script" | "model" | undefined;
}

export function whyNoteBody(piece: Shown, { title, guidance, measuredBy }: NoteGrounds): string {
  const label = labelOf(piece.number);
  const state = stateOf(piece);
  if (state === "retracted") return `${label} was withdrawn, since it was incorrect.`;

  const finder = measuredBy
    ? ` A ${measuredBy} found it, and its quote was checked against the work.`
    : "";
  return [
    `**${label}** comes from the practice “${inertText(title)}”.${finder}`,
    guidance && `**Why it matters:** ${inertProse(guidance)}`,
    `<details><summary>What it rests on</summary>\n\n${piece.text}\n\n</details>`,
    state === "open"
      ? `If it is mistaken, say \`/assay wrong ${label} REASON\`.`
      : `It is now ${state}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** What came of an event or a request. */
export interface Disposal {
  reason: OccasionReason | null;
  review: { version: string; status: ReviewStatus; practices: ListedPractice[] } | null;
  /** The problems that its review kept off the work. */
  quiet: QuietProblem[];
  /** Notes that are open, or on their way. */
  open: number;
  url: string;
}

/** The others are either said already, or nobody's business but the developer's and the admins'. */
const countedInPublic: QuietReason[] = [
  "trivial",
  "note_limit",
  "resolved",
  "disputed",
  "standing_exception",
];
const posted: QuietReason[] = ["already_said", "repeated"];

function countsBy(sentences: string[], what: string, outcome: string): string[] {
  return [...Map.groupBy(sentences, String)].map(
    ([sentence, { length }]) => `- ${counted(length, what)} ${outcome}. ${sentence}`,
  );
}

export function disposalBody({ reason, review, quiet, open, url }: Disposal): string {
  const link = `${inertLink("See the full review", url)}.`;
  if (!review)
    return `No review has started. ${reason ? occasionReasons[reason] : "Ask with `/assay review`."}`;

  const named = /^[0-9a-f]{40,64}$/.test(review.version)
    ? ` of ${inertCode(review.version.slice(0, 7))}`
    : "";
  if (!hasEnded(review.status)) return `The review${named} has not ended yet. ${link}`;

  const withheld = review.practices.filter(({ status }) => status === "withheld");
  const examined = counted(review.practices.length - withheld.length, "practice");
  const reasons = quiet.map((one) => one.reason).filter((one) => !posted.includes(one));
  const lines = [
    ...countsBy(
      withheld.map((entry) => explain(entry.reason ?? "").sentence),
      "practice",
      "had no answer",
    ),
    ...countsBy(
      reasons.filter((one) => countedInPublic.includes(one)).map((one) => quietReasons[one]),
      "problem",
      "got no note",
    ),
  ];
  return [
    `The review${named} has ended, with ${examined} examined. The work has ${counted(open, "open note")}.`,
    lines.join("\n"),
    `A draft, closed work and the workspace's settings can keep feedback off the work. ${link}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
