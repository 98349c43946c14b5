import type { Script } from "../../../examine/scripts/script.ts";
import type { Passage } from "../../../examine/sources/sources.ts";
import type { Group } from "../entry.ts";
import { citePassage, doesNotApply, judged } from "../reading/answers.ts";

function citeFirstWords(remark: Passage) {
  const line = remark.text.split("\n").findIndex((text) => text.trim()) + 1;
  return citePassage("discussion", remark, line);
}

const unansweredThreads: Script = ({ record, sources: { discussion } }) => {
  const author = record?.author?.login;
  const threads = (discussion?.threads ?? []).filter(
    ({ remarks: [first] }) => first?.text.trim() && !first.bot && first.author !== author,
  );
  if (threads.length === 0) return doesNotApply("No reviewer opened a thread.");

  const silent = threads.filter(({ remarks }) => !remarks.some((one) => one.author === author));
  const problems = silent.flatMap(({ resolved, remarks: [first] }) =>
    first && resolved === false
      ? {
          message: "This thread was neither answered nor resolved.",
          suggestion: "Reply with what you did, or why you did not.",
          duty: "Answer each thread.",
          citations: [citeFirstWords(first)],
        }
      : [],
  );
  if (problems.length === 0 && silent.some(({ resolved }) => resolved === null)) {
    const summary = "The forge does not say whether the threads with no reply were resolved.";
    return { outcome: "could_not_determine", summary, openQuestions: ["Were they resolved?"] };
  }
  return judged(problems, "Every thread was answered or resolved.");
};

export const actingOnReview: Group = {
  "answer-every-thread": {
    title: "Answer every thread",
    startsOn: false,
    kinds: ["pull_request"],
    reviewOn: { events: ["merged"] },
    appliesWhen: { states: ["merged"] },
    reads: { discussion: "complete" },
    script: { bundled: "unanswered-threads", run: unansweredThreads },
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
