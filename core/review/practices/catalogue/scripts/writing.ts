import type { Script } from "../../../examine/scripts/script.ts";
import { citePassage, doesNotApply, judged, lineScript } from "../reading/answers.ts";
import { isCode, isShipped, languageOf } from "../reading/paths.ts";
import { fencedLines } from "../reading/prose.ts";

const reminder = /\b(?:TO-?DO|FIX-?ME)\b/;
const tracked = /#\d+|\b[A-Z][A-Z\d]+-\d+|https?:\/\//;

export const untrackedReminders = lineScript({
  reads: ({ path }) => isCode(path),
  hint: reminder,
  find({ line, near }) {
    const inComment = line.commented && !line.code[line.text.search(reminder)]?.trim();
    const linked =
      tracked.test(line.text) || (near(1)?.commented && tracked.test(near(1)?.text ?? ""));
    return inComment && !linked
      ? "This reminder names no issue, so nothing will bring it back."
      : null;
  },
  suggestion: "Do it now, or file an issue and name it here.",
  whenMet: "No reminder lacks an issue.",
});

const changelog = /(?:^|\/)(?:change(?:log|s)|history|news|release[-_]?notes)\b|^\.changeset\//i;

export const changelogEntry: Script = ({ sources: { diff } }) => {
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

export const placeholderText: Script = ({ sources: { description } }) => {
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
