import type { Group } from "../entry.ts";

export const actingOnReview: Group = {
  "answer-every-thread": {
    title: "Answer every thread",
    startsOn: false,
    kinds: ["pull_request"],
    reviewOn: { events: ["merged"] },
    appliesWhen: { states: ["merged"] },
    reads: { discussion: "complete" },
    script: { bundled: "unanswered-threads" },
    criteria:
      "By the merge, each thread that a person opened is resolved or has the author's reply.",
    guidance:
      "Silence leaves a reviewer to guess whether they were heard, and next time they write less. A good reply is short: done, or why not.",
  },
  "do-what-you-agreed": {
    title: "Make the changes that you agreed to",
    startsOn: false,
    kinds: ["pull_request"],
    reviewOn: { events: ["merged"] },
    appliesWhen: { states: ["merged"] },
    reads: { discussion: "required", diff: "complete" },
    criteria:
      "Not met when the author said that a requested change was made or would be, and the diff still shows the code that was objected to. Quote that line first, then the promise. Declining with a reason, or deferring to a named issue, is fine. Does not apply when nothing was agreed.",
    guidance:
      "Reviewers approve on your word and seldom look again, so a forgotten promise ships. A good “done” is written after the push.",
  },
};
