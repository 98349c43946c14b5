import type { ProposedCitation, ProposedProblem } from "../../../../examine/admission/candidate.ts";
import type { Script } from "../../../../examine/scripts/script.ts";
import { doesNotApply, judged } from "../../reading/answers.ts";
import { citeLine, type Stretch, stretchesOf, wholeOf } from "../../reading/lines.ts";
import { isFixture } from "../../reading/paths.ts";

const workflowPath =
  /^\.(?:github|gitea|forgejo)\/(?:workflows|actions)\/.*\.ya?ml$|(?:^|\/)action\.ya?ml$/;

/** The written ones among these lines of the stretch, counted from 1. */
function citeWritten(stretch: Stretch, numbers: number[]): ProposedCitation[] {
  return numbers.flatMap((number) => {
    const line = stretch.lines[number - 1];
    return line?.added ? citeLine(stretch, line) : [];
  });
}

export const workflowInjection: Script = async ({ sources }) => {
  const workflows = stretchesOf(sources).filter(
    ({ path }) => workflowPath.test(path) && !isFixture(path),
  );
  if (workflows.length === 0) return doesNotApply("No workflow or action is among the files.");

  const { readWorkflow } = await import("./workflow-syntax.ts");
  const problems = new Map<string, ProposedProblem>();
  const unclear = new Set<string>();
  for (const stretch of new Set(workflows.map(wholeOf))) {
    const { pastings, unplaced } = readWorkflow(stretch.lines.map(({ text }) => text).join("\n"));
    for (const { lines, through } of pastings) {
      const [citation] = citeWritten(stretch, [...lines, ...through]);
      if (!citation) continue;
      problems.set(`${citation.startLine} ${stretch.path}`, {
        message:
          through.length > 0
            ? "Text that anyone can write goes through a variable that is pasted into a script before it runs."
            : "Text that anyone can write is pasted into a script before it runs.",
        suggestion:
          'Pass it in through `env`, and let the shell read the variable, as in "$TITLE".',
        citations: [citation],
      });
    }
    const isPartial = stretch.lines[0]?.number !== 1;
    if (isPartial && citeWritten(stretch, unplaced).length > 0) unclear.add(stretch.path);
  }

  if (problems.size > 0 || unclear.size === 0) {
    return judged(
      [...problems.values()],
      "No written expression pastes an event's text into a script. Steps' outputs are not followed.",
    );
  }
  return {
    outcome: "could_not_determine",
    summary: "A written line expands outside text, and the key that holds it was not captured.",
    openQuestions: [...unclear].map((path) => `Is that text part of a script in ${path}?`),
  };
};
