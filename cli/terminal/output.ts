/** Outside text with its control characters removed, so that it cannot drive the terminal. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

export type Cell = string | number | boolean | null | undefined;

/** Rows under their headings, in aligned columns. */
export function printTable(rows: Record<string, Cell>[], whenEmpty: string): void {
  const headings = Object.keys(rows[0] ?? {});
  const lines = [
    headings.map((heading) => heading.toUpperCase()),
    ...rows.map((row) =>
      headings.map((heading) => printable(String(row[heading] ?? "-")).replaceAll(/\s+/g, " ")),
    ),
  ];
  const widths = headings.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), 0),
  );
  const text = lines.map((line) =>
    line
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  console.log(rows.length === 0 ? whenEmpty : text.join("\n"));
}
