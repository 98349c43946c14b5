import type { DiffFile, DiffLine } from "../../../platform/diffs/diff.ts";
import type { Lines } from "../../../platform/syntax/outline.ts";
import { hunkBreak, numberedLine } from "../prompts/blocks.ts";

const unchanged = (text: string, newLine: number): DiffLine => ({
  kind: "context",
  text,
  oldLine: null,
  newLine,
});

/** The lines of a file at the head, with those that the change removed where they stood. */
export function rowsOf({ hunks, text }: Pick<DiffFile, "hunks" | "text">): DiffLine[] {
  const whole = text ? text.replace(/\n$/, "").split("\n") : [];
  const between = (after: number, upTo?: number): DiffLine[] =>
    whole.slice(after, upTo).map((line, index) => unchanged(line, after + index + 1));

  let reached = 0;
  let grownBy = 0;
  const rows = hunks.flatMap(({ lines }) => {
    const kept = lines.filter(({ newLine }) => newLine !== null);
    const first = kept[0]?.newLine ?? (lines[0]?.oldLine ?? 1) + grownBy;
    const above = between(reached, first - 1);
    reached = first - 1 + kept.length;
    grownBy += kept.length - lines.filter(({ oldLine }) => oldLine !== null).length;
    return [...above, ...lines];
  });
  return [...rows, ...between(reached)];
}

/** One file, and which of its rows a prompt is to show. */
export class Page {
  readonly rows: DiffLine[];
  readonly #rowOfLine = new Map<number | null, number>();
  readonly #shown = new Set<number>();

  constructor(rows: DiffLine[]) {
    this.rows = rows;
    for (const [index, { newLine }] of rows.entries()) this.#rowOfLine.set(newLine, index);
  }

  /** The rows of these lines, and the removed ones among them, that are not yet shown. */
  unshown(stretches: Lines[]): number[] {
    const rows = new Set<number>();
    for (const { first, last } of stretches) {
      const from = this.#rowOfLine.get(Math.max(1, first)) ?? Infinity;
      const to = this.#rowOfLine.get(last) ?? this.rows.length - 1;
      for (let row = from; row <= to; row++) rows.add(row);
    }
    return this.without([...rows]);
  }

  /** Those of these rows that are not yet shown. */
  without(rows: number[]): number[] {
    return rows.filter((row) => !this.#shown.has(row));
  }

  /** The most characters that showing them can add, with a break for each gap. */
  costOf(rows: number[]): number {
    return rows.reduce((sum, row, index) => {
      const gap = rows[index - 1] === row - 1 ? 0 : hunkBreak.length + 1;
      return sum + gap + this.#linesAt(row).join("\n").length + 1;
    }, 0);
  }

  show(rows: number[]): void {
    for (const row of rows) this.#shown.add(row);
  }

  lines(): string[] {
    const shown = [...this.#shown].sort((a, b) => a - b);
    return shown.flatMap((row, index) =>
      index === 0 || shown[index - 1] === row - 1
        ? this.#linesAt(row)
        : [hunkBreak, ...this.#linesAt(row)],
    );
  }

  #linesAt(row: number): string[] {
    const line = this.rows[row];
    return line ? numberedLine(line) : [];
  }
}
