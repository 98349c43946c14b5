import type { Group, Written } from "../entry.ts";
import { missingDescription } from "./review-ready.ts";

const onIssues = {
  startsOn: false,
  kinds: ["issue"],
  reviewOn: { events: ["opened", "reopened", "edited"] },
  reads: { description: "required" },
} satisfies Partial<Written>;

export const writingIssues: Group = {
  "describe-the-issue": {
    ...onIssues,
    title: "Give an issue more than a title",
    severity: "trivial",
    script: { bundled: "missing-description", run: missingDescription },
    criteria: "The issue holds words of the author's own, besides its template.",
    guidance:
      "A title reminds its author for a week, and tells nobody else. A good issue can be picked up by someone who was not in the room.",
  },
  "make-bugs-reproducible": {
    ...onIssues,
    title: "Say how to see the bug",
    criteria:
      "For a report of a fault: not met when a maintainer could not tell what was done, or what happened instead of what was expected. Quote the vague statement, and name the one missing fact that matters most. A trace or a failing example that shows both is enough. Does not apply to requests or questions.",
    guidance:
      "Each missing fact costs a day of asking and waiting. A good report gives the steps, the version, what was expected and what happened.",
  },
  "say-when-it-is-done": {
    ...onIssues,
    title: "Say what done looks like",
    criteria:
      "For a request for work: not met when two people could build different things and both believe that they had finished, because it gives no outcome that can be observed. Quote the ask. Does not apply to reports of faults, questions or discussions.",
    guidance:
      "Work with no finish line is either cut short or never ends. A good request names a result that someone else could check.",
  },
  "close-with-an-outcome": {
    ...onIssues,
    title: "Close an issue with its outcome",
    about: "assignee",
    reviewOn: { events: ["closed"] },
    appliesWhen: { states: ["closed"] },
    reads: { description: "required", discussion: "complete" },
    severity: "trivial",
    criteria:
      "Not met when the issue is closed while its reporter's last question stands unanswered, and no comment says what became of it. Quote the question. With no comments at all it may have been closed by a change, so the outcome cannot be determined.",
    guidance:
      "The next person with this problem will land here. A good last comment says whether it was fixed, declined or moved, and where.",
  },
};
