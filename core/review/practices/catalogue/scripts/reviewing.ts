import type { Script } from "../../../examine/scripts/script.ts";
import type { Opinion, Passage } from "../../../examine/sources/sources.ts";
import { citePassage, doesNotApply, judged } from "../reading/answers.ts";

export const unexplainedRejection: Script = ({ sources: { review } }) => {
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

function citeFirstWords(remark: Passage) {
  const line = remark.text.split("\n").findIndex((text) => text.trim()) + 1;
  return citePassage("discussion", remark, line);
}

export const unansweredThreads: Script = ({ record, sources: { discussion } }) => {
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

export const mergedOnRed: Script = ({ sources: { checks = [] } }) => {
  if (checks.length === 0) return doesNotApply("No check reported.");

  const problems = checks
    .filter(({ state }) => state === "failed")
    .map((check) => ({
      message: "This check failed on the commit that was merged.",
      suggestion: "Mend the failure, or remove a check that nobody heeds.",
      duty: "Merge only what passes its checks.",
      citations: [citePassage("checks", check)],
    }));
  return judged(problems, "No check failed.");
};

/** Each person's last word. A comment leaves their earlier verdict standing. */
function standingVerdicts(reviews: Opinion[], author: string | undefined): Opinion[] {
  const verdicts = reviews.filter(
    (review) => review.verdict !== "commented" && !review.bot && review.author !== author,
  );
  return [...new Map(verdicts.map((review) => [review.author, review])).values()];
}

export const mergedUnapproved: Script = ({ record, sources: { description, discussion } }) => {
  if (!description || !discussion) return doesNotApply("There are no reviews to read.");

  const verdicts = standingVerdicts(discussion.reviews, record?.author?.login);
  const objections = verdicts
    .filter(({ verdict }) => verdict === "changes_requested")
    .map((review) => ({
      message: "This request for changes still stood at the merge.",
      suggestion: "Ask the reviewer to look again, or dismiss the review with a reason.",
      duty: "Settle objections before merging.",
      citations: [citePassage("discussion", review)],
    }));

  // Merging someone else's work is itself a second person's approval.
  const mergedByAnother = record?.merger && record.merger.id !== record.author?.id;
  const approved = mergedByAnother || verdicts.some(({ verdict }) => verdict === "approved");
  const alone = {
    message: "The author merged this with nobody else's approval.",
    suggestion: "Ask for a review now, and before the merge next time.",
    duty: "Get a second person's approval.",
    citations: [citePassage("description", description.title)],
  };
  const problems = objections.length > 0 || approved ? objections : [alone];
  return judged(problems, "A second person approved, and no objection stood.");
};
