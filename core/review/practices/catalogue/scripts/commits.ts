import type { Script } from "../../../examine/scripts/script.ts";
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

export const unfinishedCommits = subjectScript({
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

export const emptySubjects = subjectScript({
  breaks: (subject) => subject.replaceAll(emptyWords, "") === "",
  message: "This subject does not say what the commit changes.",
  suggestion: "Name what changes, as in “Retry uploads that time out”.",
  whenMet: "Every subject names its change.",
});

export const conventionalSubjects = subjectScript({
  breaks: (subject) => !/^[a-z]+(?:\([^()]+\))?!?: \S|^Revert "/i.test(subject),
  message: "This subject is not in the form “type(scope): description”.",
  suggestion: "Begin it with a type, such as “fix:” or “feat:”.",
  whenMet: "Every subject has a type.",
});
