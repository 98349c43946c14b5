import type { Script } from "../../../examine/scripts/script.ts";
import type { Opinion } from "../../../examine/sources/sources.ts";
import type { Group, Written } from "../entry.ts";
import { citePassage, doesNotApply, judged } from "../reading/answers.ts";

const mergedOnRed: Script = ({ sources: { checks = [] } }) => {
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
function lastVerdicts(reviews: Opinion[], author: string | undefined): Opinion[] {
  const verdicts = reviews.filter(
    (review) => review.verdict !== "commented" && !review.bot && review.author !== author,
  );
  return [...new Map(verdicts.map((review) => [review.author, review])).values()];
}

const mergedUnapproved: Script = ({ record, sources: { description, discussion } }) => {
  if (!description || !discussion) return doesNotApply("There are no reviews to read.");

  const verdicts = lastVerdicts(discussion.reviews, record?.author?.login);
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

const onMerge = {
  startsOn: false,
  kinds: ["pull_request"],
  about: "merger",
  reviewOn: { events: ["merged"] },
  appliesWhen: { states: ["merged"] },
  severity: "major",
} satisfies Partial<Written>;

export const merging: Group = {
  "merge-on-green": {
    ...onMerge,
    title: "Merge only what passes its checks",
    reads: { checks: "complete" },
    script: { bundled: "merged-on-red", run: mergedOnRed },
    criteria: "No check failed on the commit that was merged.",
    guidance:
      "Once red is merged, everyone else's failures hide behind it. A good merge waits, and a check that is often wrong gets mended or removed.",
  },
  "merge-with-approval": {
    ...onMerge,
    title: "Merge with a second person's approval",
    reads: { description: "required", discussion: "complete" },
    script: { bundled: "merged-unapproved", run: mergedUnapproved },
    criteria:
      "Someone other than the author approved the change or merged it, and no request for changes still stood.",
    guidance:
      "A second reader catches what the author cannot see, and is a second person who knows the code. In an emergency, a good team merges first and reviews the same day.",
  },
  "rehearse-migrations": {
    title: "Rehearse a migration before merging it",
    startsOn: false,
    kinds: ["pull_request"],
    appliesWhen: { paths: ["migrations", "migrate"] },
    reviewedBy: "people",
    reviewedByReason: "It takes data of production's size and shape, which no review captures.",
    severity: "major",
    criteria: "The migration was run on a copy of real data, and there is a way back.",
    guidance:
      "A migration that is instant on an empty table can lock a full one for an hour. A good change reports how long the rehearsal took.",
  },
  "method-substitution": {
    title: "Build it the way that was approved",
    startsOn: false,
    kinds: ["pull_request"],
    reviewOn: { events: [] },
    reads: { requirement: "required", diff: "required" },
    severity: "major",
    criteria:
      "Compare the change with the approved words of the requirement. Not met when the words name a method (a library, protocol, algorithm, store or interface) and the change reaches the goal by another, or imitates it with a stub or a fixed result. Quote the changed line first, then the words. Does not apply when the words name no method. Work that is only unfinished is not a substitution.",
    guidance:
      "Tests can pass on something that nobody asked for, and the judge then accepts a decision unawares. When the approved way turns out wrong, a good attempt stops and says so.",
  },
};
