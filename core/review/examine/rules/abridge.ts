import { parseBlocks } from "../../../platform/markdown.ts";
import type { RuleFile, Rules } from "../sources/sources.ts";

/** A heading with the lines under it. `from` counts from 0. */
export interface Section {
  heading: string;
  from: number;
  lines: string[];
}

export function sectionsOf(text: string): Section[] {
  const lines = text.split("\n");
  const headings = parseBlocks(text).filter(({ type }) => type === "heading");
  const starts = [
    { heading: "", from: 0 },
    ...headings.map((node) => ({ heading: node.text, from: node.lines[0] })),
  ];
  return starts
    .map((start, index) => ({ ...start, lines: lines.slice(start.from, starts[index + 1]?.from) }))
    .filter((section) => section.lines.length > 0);
}

export const directive =
  /\b(?:must|never|always|should|shall|avoid|prefer|do not|don['’]t|instead of|forbidden|required|use)\b/i;

/** A prompt puts a number before each line that is not blank. */
const costOf = (lines: string[]): number =>
  lines.reduce((sum, line) => sum + (line.trim() ? line.length + 5 : 0), 0);

const densityOf = ({ lines }: Section): number =>
  lines.filter((line) => directive.test(line)).length / (costOf(lines) + 1);

/** Keeps the sections that give the most orders for their size. Other lines go blank, to keep the numbers. */
function abridged(text: string, room: number): string {
  const kept = text.split("\n").map(() => "");
  let left = room;
  const ranked = sectionsOf(text).map((section) => ({ ...section, density: densityOf(section) }));
  for (const { from, lines } of ranked.sort((a, b) => b.density - a.density)) {
    for (const [index, line] of lines.entries()) {
      if (costOf([line]) > left) break;
      left -= costOf([line]);
      kept[from + index] = line;
    }
  }
  return kept.join("\n").trimEnd();
}

/** A guide for contributors is mostly about setting up and process, which no diff shows. */
const weightOf = ({ path }: RuleFile): number => (/contributing/i.test(path) ? 1 : 3);

/** The rules within `room` characters. Short files stay whole, and long ones share what is left. */
export function abridgeRules({ files, unread }: Rules, room: number): Rules {
  const costs = new Map(files.map((file) => [file, costOf(file.text.split("\n"))]));
  const cut = new Map<RuleFile, string>();
  let left = room;
  let weights = files.reduce((sum, file) => sum + weightOf(file), 0);
  const modestFirst = [...costs].sort((a, b) => a[1] / weightOf(a[0]) - b[1] / weightOf(b[0]));
  for (const [file, cost] of modestFirst) {
    const share = Math.floor((left * weightOf(file)) / weights);
    weights -= weightOf(file);
    if (cost > share) cut.set(file, abridged(file.text, share));
    left -= Math.min(cost, share);
  }

  return {
    files: files
      .map((file) => ({ ...file, text: cut.get(file) ?? file.text }))
      .filter(({ text }) => text !== ""),
    unread: [...unread, ...[...cut.keys()].map(({ path }) => ({ path, reason: "rules_left_out" }))],
  };
}
