import type { Script } from "../../../examine/scripts/script.ts";
import { codePaths, type Group, onEdits, testPaths } from "../entry.ts";
import { citePassage, doesNotApply, judged } from "../reading/answers.ts";
import { fencedLines } from "../reading/lines.ts";
import { isCode, isShipped, languageOf } from "../reading/paths.ts";

const changelog = /(?:^|\/)(?:change(?:log|s)|history|news|release[-_]?notes)\b|^\.changeset\//i;

const changelogEntry: Script = ({ sources: { diff } }) => {
  const files = diff?.files ?? [];
  const code = files.find(({ path, skipped }) => !skipped && isCode(path) && isShipped(path));
  if (!code) return doesNotApply("No shipped code changed.");

  const noted = files.some(({ path }) => changelog.test(path) && !languageOf(path));
  const problem = {
    message: "Shipped code changed, and the change holds no changelog entry.",
    suggestion: "Add an entry, or label the change no-changelog.",
    duty: "Record the change for its users.",
    citations: [{ source: "diff", path: code.path }],
  };
  return judged(noted ? [] : [problem], "The change holds a changelog entry.");
};

const placeholder = /lorem ipsum|^[\s>*-]*(?:[\w ]{1,40}:\s*)?\[?(?:TBD|TO-?DO|X{3})\]?\.?\s*$/i;

const placeholderText: Script = ({ sources: { description } }) => {
  if (!description) return doesNotApply("There is no text to read.");

  const lines = description.body.text.split("\n");
  const fenced = fencedLines(lines);
  const problems = lines.flatMap((line, index) =>
    !fenced[index] && placeholder.test(line.trim())
      ? {
          message: "A placeholder stands where the text should be.",
          suggestion: "Write it, or list it as an open question with an owner.",
          citations: [citePassage("description", description.body, index + 1)],
        }
      : [],
  );
  return judged(problems, "No placeholder was left.");
};

const shippedCode = { paths: codePaths, ignorePaths: testPaths };

export const documentation: Group = {
  "docs-follow-behaviour": {
    title: "Change the documentation with the behaviour",
    startsOn: true,
    appliesWhen: {
      ignorePaths: testPaths,
      mentions: ["--", "env", "default", "option", "flag", "config", "setting", "route"],
      minChangedLines: 2,
    },
    reads: { diff: "required", checkout: "optional" },
    criteria:
      "Not met when the change renames, removes or alters a flag, setting, default or route that users rely on, and the repository's documentation still gives the old one. Search the checkout for the old name, and quote the changed line first, then the stale sentence. Does not apply when nothing that users see changes.",
    guidance:
      "People follow the manual, and blame themselves when it fails. A good change searches for the old name, and mends each page in the same commit.",
  },
  "announce-breaking-changes": {
    title: "Say when a change breaks its users",
    startsOn: true,
    reviewOn: onEdits,
    appliesWhen: { ...shippedCode, minChangedLines: 2 },
    reads: { description: "required", diff: "required" },
    severity: "major",
    criteria:
      "Not met when the diff removes or renames something that outside users plainly depend on (a route, a field of a reply, a command's flag, a setting, a published function), with no fallback, and neither the title nor the description mentions it. Quote the changed line. Does not apply to internal code, or when you cannot tell that it is public.",
    guidance:
      "The people who are broken are not in the review. A good description says what stops working, for whom, and how to move on.",
  },
  "keep-a-changelog": {
    title: "Record the change in the changelog",
    startsOn: false,
    kinds: ["pull_request"],
    appliesWhen: { exceptLabels: ["no-changelog"] },
    reads: { diff: "complete" },
    severity: "trivial",
    script: { bundled: "changelog-entry", run: changelogEntry },
    criteria: "A change to shipped code also changes a changelog, release notes or a changeset.",
    guidance:
      "At release time nobody remembers what mattered. A good entry is written with the change, in the words of someone who uses the product.",
  },
  "no-placeholder-text": {
    title: "Finish a document before sharing it",
    startsOn: true,
    kinds: ["document"],
    reviewOn: onEdits,
    reads: { description: "required" },
    script: { bundled: "placeholder-text", run: placeholderText },
    criteria: "No line outside a block of code is only a placeholder, or holds filler text.",
    guidance:
      "A placeholder is usually the hard part, and readers approve around it. A good document states what is undecided as a question, with who will answer it.",
  },
  "decisions-give-reasons": {
    title: "Give the reasons for a decision",
    startsOn: true,
    kinds: ["document"],
    reviewOn: onEdits,
    reads: { description: "complete" },
    criteria:
      "For a proposal or a record of a decision: not met when it chooses something and gives neither the problem that this solves nor any reason to prefer it. Quote the choice, and name the skipped duty. Does not apply to guides, references or notes.",
    guidance:
      "A decision with no reasons cannot be revisited when they stop holding. A good one gives the problem, the options that lost, and what the choice costs.",
  },
};
