import { forScans, type Group, onEdits, type Written } from "../entry.ts";

const noConflictMarkers: Written = {
  title: "Leave no conflict markers",
  startsOn: true,
  severity: "major",
  script: { bundled: "conflict-markers" },
  criteria:
    "No written line is a marker of a merge conflict. Fixtures, patches, and conflicts shown in a new fenced block or a test's string do not count.",
  guidance:
    "A marker means that two versions were both kept and neither was chosen. It breaks a build, or worse, ships inside a file that nothing compiles. After a merge, the file reads as if one person had written it.",
};

export const reviewReady: Group = {
  "describe-the-change": {
    title: "Describe the change",
    startsOn: true,
    kinds: ["pull_request"],
    reviewOn: onEdits,
    appliesWhen: { minChangedLines: 20 },
    reads: { description: "required" },
    script: { bundled: "missing-description" },
    criteria:
      "The description holds words of the author's own, besides a template's comments, headings and checklists.",
    guidance:
      "The diff shows what changed and never why. Without the why, a reviewer can check only that the code is tidy. A good description gives the reason in a sentence or two, and says how the change was tried.",
  },
  "description-matches-change": {
    title: "Keep the description true to the change",
    startsOn: true,
    reviewOn: onEdits,
    appliesWhen: { minChangedLines: 5 },
    reads: { description: "required", diff: "required" },
    criteria:
      "Not met when the title or description states something that the diff contradicts, or calls the change a refactor, a rename or documentation while the diff alters behaviour. Quote the changed line first, then the statement. A short description, or one that leaves out details, is not a problem.",
    guidance:
      "Reviewers decide how hard to look from the description, and it outlives them as the record. It goes stale as pushes arrive. A good one is reread after the last push, and names every change in behaviour.",
  },
  "keep-changes-small": {
    title: "Keep a change small enough to review",
    startsOn: true,
    script: { bundled: "oversized-change" },
    criteria:
      "The change writes at most 1,000 lines of shipped code. Tests, examples, prose, data, lines with no word, moved lines and generated files are not counted.",
    guidance:
      "Attention runs out long before a large diff does, so its second half is approved unread. Good large work arrives as steps that each stand alone: first the refactor, then the feature.",
  },
  "one-concern-per-change": {
    title: "Give a change one concern",
    startsOn: false,
    reviewOn: onEdits,
    appliesWhen: { minChangedLines: 60 },
    reads: { description: "required", diff: "required" },
    criteria:
      "Not met when the diff holds a change in behaviour that has nothing to do with the stated purpose and could be merged by itself. Quote a line of the unrelated part. Tests, documentation, small clean-ups in the same files, and groundwork that the purpose needs all belong.",
    guidance:
      "Two concerns in one change are reviewed together, released together and reverted together. A good change can be described without the word “also”.",
  },
  "no-conflict-markers": noConflictMarkers,
  "files-hold-no-conflict-markers": forScans(noConflictMarkers, "Files hold no conflict markers"),
  "no-build-output": {
    title: "Commit sources, not what tools make of them",
    startsOn: true,
    script: { bundled: "build-output" },
    criteria:
      "The change adds no installed packages, caches, compiled files, bundles or editor droppings. A folder of output whose tracked files the change also edits is taken to be committed on purpose.",
    guidance:
      "Output drifts from its source, buries real changes and stays in the history for good. In a good repository a fresh clone builds it, and .gitignore keeps it out.",
  },
  "no-debugger-statements": {
    title: "Take breakpoints out",
    startsOn: true,
    severity: "major",
    script: { bundled: "debugger-statements" },
    criteria:
      "No written line of code stops in a debugger or is a throwaway debugging macro. Printing and logging are not judged.",
    guidance:
      "A forgotten breakpoint hangs a server or a test run, far from whoever set it. Good practice is to read your own diff once before asking anyone else to.",
  },
};
