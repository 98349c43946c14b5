import type { Script } from "../../../examine/scripts/script.ts";
import type { Group, Written } from "../entry.ts";
import { citePassage, doesNotApply, judged } from "../reading/answers.ts";

const unexplainedRejection: Script = ({ sources: { review } }) => {
  if (review?.opinion.verdict !== "changes_requested") {
    return doesNotApply("The review requests no changes.");
  }

  const hasWords = review.opinion.text.split("\n").slice(1).join("").trim() !== "";
  const problem = {
    message: "Changes are requested, with no word on which.",
    suggestion: "Say what must change for you to approve.",
    duty: "Say what must change.",
    citations: [citePassage("review", review.opinion)],
  };
  return judged(hasWords || review.notes.length > 0 ? [] : [problem], "It says what to change.");
};

const onReviews = {
  startsOn: false,
  kinds: ["pull_request_review"],
  about: "reviewer",
  reviewOn: { events: ["submitted"], drafts: true },
  reads: { review: "required" },
} satisfies Partial<Written>;

export const reviewingOthers: Group = {
  "explain-requested-changes": {
    ...onReviews,
    title: "Say which changes you request",
    startsOn: true,
    reads: { review: "complete" },
    script: { bundled: "unexplained-rejection", run: unexplainedRejection },
    criteria: "A review that requests changes has some text, or a note on a line.",
    guidance:
      "A bare refusal stops the work and gives it nowhere to go. A good one says what would earn your approval.",
  },
  "make-comments-actionable": {
    ...onReviews,
    title: "Write comments that can be acted on",
    criteria:
      "Not met when a comment objects (“wrong”, “I don't like this”) and gives neither a reason nor a direction. Quote it. Questions, praise, suggested code and short comments whose meaning is plain are fine.",
    guidance:
      "A comment that must be asked about costs a round of review. A good one says what you see, why it matters, and whether it blocks the merge.",
  },
  "review-the-work-not-the-person": {
    ...onReviews,
    title: "Review the work, not the person",
    severity: "major",
    criteria:
      "Not met when a comment insults, mocks or belittles the author, or passes judgement on their ability. Quote it. Blunt criticism of the code is fine, and so is brevity.",
    guidance:
      "People who expect scorn send their work late and in bulk. A good comment is as direct about the code as it likes, and assumes that its author had a reason.",
  },
  "review-promptly": {
    ...onReviews,
    title: "Answer a request for review within a working day",
    reviewedBy: "nobody",
    criteria: "The author hears within a working day, if only to learn when the review will come.",
    guidance:
      "Waiting work goes stale, and its author starts something else. A good reviewer looks between tasks, or hands the review on. Nothing measures this, since timing people invites hasty approvals.",
  },
};
