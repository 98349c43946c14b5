import { inertLink, inertText } from "../../outbox/inert.ts";
import type { CriterionLadder, Rung } from "../../proof/ladder.ts";
import type { Dossier } from "./door.ts";

const answers: Record<Rung["answer"], string> = {
  yes: "yes",
  no: "**no**",
  not_known: "not known",
};

function row({ criterion, text, summary, rungs }: CriterionLadder): string {
  const cells = [
    `${criterion}. ${inertText(text, 200)}`,
    ...rungs.map(({ answer }) => answers[answer]),
    summary,
  ];
  return `| ${cells.join(" | ")} |`;
}

function list(heading: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  return [`**${heading}**`, lines.map((line) => `- ${inertText(line, 500)}`).join("\n")];
}

/** How the criteria stand, in one line. */
export function headline({
  ladder,
  disagreements,
}: Pick<Dossier, "ladder" | "disagreements">): string {
  const counts = new Map<string, number>();
  for (const { summary } of ladder) counts.set(summary, (counts.get(summary) ?? 0) + 1);
  const standing = [...counts]
    .map(([summary, count]) => `${count} of ${ladder.length} ${summary}`)
    .join("; ");
  return `${disagreements.length > 0 ? "The evidence disagrees with the attempt. " : ""}Criteria: ${standing}.`;
}

/** The Markdown of the check run and of the comment. */
export function publicationOf(dossier: Dossier, title: string, doorUrl: string): string {
  const table = [
    "| Criterion | Named | Passed | Failed before | Touches the change | Notices a break | Reading |",
    "| --- | --- | --- | --- | --- | --- | --- |",
    ...dossier.ladder.map(row),
  ];
  const flags = dossier.ladder.flatMap((criterion) => criterion.flags.map(({ detail }) => detail));
  const parts = [
    `### ${inertText(title)}`,
    ...list("Where the evidence disagrees", dossier.disagreements),
    table.join("\n"),
    ...list("Weigh this too", [...new Set(flags)]),
    ...list("Missing", dossier.missing),
    `At ${dossier.head?.slice(0, 12)}. ${inertLink("See the evidence", doorUrl)}`,
  ];
  return parts.join("\n\n");
}
