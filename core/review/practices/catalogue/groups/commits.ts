import type { Script } from "../../../examine/scripts/script.ts";
import type { Group } from "../entry.ts";
import { citePassage, doesNotApply, judged } from "../reading/answers.ts";

interface SubjectRule {
  breaks(subject: string): boolean;
  message: string;
  suggestion: string;
  whenMet: string;
}

/** Git writes a merge's subject, so merges are passed over. */
function subjectScript({ breaks, message, suggestion, whenMet }: SubjectRule): Script {
  return ({ sources }) => {
    const commits = (sources.commits ?? []).filter(({ parents, text }) => parents < 2 && text);
    if (commits.length === 0) return doesNotApply("There is no commit message to read.");

    const problems = commits
      .filter(({ text }) => breaks(text.split("\n", 1).join().trim()))
      .map((commit) => ({ message, suggestion, citations: [citePassage("commits", commit)] }));
    return judged(problems, whenMet);
  };
}

const unfinishedCommits = subjectScript({
  breaks: (subject) =>
    /^(?:fixup|squash|amend)! |^(?:\[wip\]|wip\s*(?:[:!.]|$)|\W?do not (?:merge|commit)\W*(?::|$))/i.test(
      subject,
    ) || /^WIP (?!limit)/.test(subject),
  message: "This commit is marked as unfinished.",
  suggestion: "Fold it into the commit that it belongs to, or give it a subject of its own.",
  whenMet: "No commit is marked as unfinished.",
});

const emptyWords =
  /\b(?:fix(?:e[sd])?|updat(?:e[sd]?)|changes?|stuff|things|misc|minor|small|more|some|tmp|temp|oops|again|it|bugs?|code|files?|commit|asdf|work)\b|[^\p{L}\d]/giu;

const emptySubjects = subjectScript({
  breaks: (subject) => subject.replaceAll(emptyWords, "") === "",
  message: "This subject does not say what the commit changes.",
  suggestion: "Name what changes, as in “Retry uploads that time out”.",
  whenMet: "Every subject names its change.",
});

const conventionalSubjects = subjectScript({
  breaks: (subject) => !/^[a-z]+(?:\([^()]+\))?!?: \S|^Revert "/i.test(subject),
  message: "This subject is not in the form “type(scope): description”.",
  suggestion: "Begin it with a type, such as “fix:” or “feat:”.",
  whenMet: "Every subject has a type.",
});

export const commits: Group = {
  "finish-your-commits": {
    title: "Fold in unfinished commits",
    startsOn: true,
    reviewOn: { events: ["opened", "reopened", "ready"] },
    reads: { commits: "required" },
    severity: "trivial",
    script: { bundled: "unfinished-commits", run: unfinishedCommits },
    criteria: "No commit's subject marks it as a fixup, a squash or work in progress.",
    guidance:
      "Such commits are notes to yourself, and once merged they are steps that do not build. They help while a review is under way, so pushes are not judged. A branch that is ready has had `git rebase --autosquash` run on it.",
  },
  "subjects-name-the-change": {
    title: "Name the change in its subject",
    startsOn: false,
    reads: { commits: "required" },
    severity: "trivial",
    script: { bundled: "empty-subjects", run: emptySubjects },
    criteria: "No subject is made only of words such as “fix”, “update” or “more changes”.",
    guidance:
      "The subject is all that a log, a blame or a bisect shows. A good one tells this commit from its neighbours. Leave this off if you squash every pull request.",
  },
  "conventional-commits": {
    title: "Give each commit a type",
    startsOn: false,
    reads: { commits: "required" },
    severity: "trivial",
    script: { bundled: "conventional-subjects", run: conventionalSubjects },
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
