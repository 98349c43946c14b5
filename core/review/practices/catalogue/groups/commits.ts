import type { Group } from "../entry.ts";

export const commits: Group = {
  "finish-your-commits": {
    title: "Fold in unfinished commits",
    startsOn: true,
    reviewOn: { events: ["opened", "reopened", "ready"] },
    reads: { commits: "required" },
    severity: "trivial",
    script: { bundled: "unfinished-commits" },
    criteria: "No commit's subject marks it as a fixup, a squash or work in progress.",
    guidance:
      "Such commits are notes to yourself, and once merged they are steps that do not build. They help while a review is under way, so pushes are not judged. A branch that is ready has had `git rebase --autosquash` run on it.",
  },
  "subjects-name-the-change": {
    title: "Name the change in its subject",
    startsOn: false,
    reads: { commits: "required" },
    severity: "trivial",
    script: { bundled: "empty-subjects" },
    criteria: "No subject is made only of words such as “fix”, “update” or “more changes”.",
    guidance:
      "The subject is all that a log, a blame or a bisect shows. A good one tells this commit from its neighbours. Leave this off if you squash every pull request.",
  },
  "conventional-commits": {
    title: "Give each commit a type",
    startsOn: false,
    reads: { commits: "required" },
    severity: "trivial",
    script: { bundled: "conventional-subjects" },
    criteria: "Each subject, merges and reverts aside, has the form “type(scope): description”.",
    guidance:
      "Where release notes and version numbers are worked out from subjects, a commit with no type is left out of both. A good one reads “fix(upload): retry after a timeout”.",
  },
  "commits-say-why": {
    title: "Say why in the commit",
    startsOn: false,
    appliesWhen: { minChangedLines: 30 },
    reads: { commits: "required", diff: "required" },
    severity: "trivial",
    criteria:
      "Not met when the diff makes a choice that a maintainer would question (a workaround, a changed limit, a removed check) and no commit message, comment or linked issue gives a reason. Quote the changed line. A change whose reason is plain needs no body.",
    guidance:
      "Years later, the message is the only witness left. A good one names what was wrong before, and why this way was chosen over the obvious one.",
  },
};
