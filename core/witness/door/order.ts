/** Puts each entry after those that it waits for, and otherwise keeps the order given. */
export function inDependencyOrder<Entry extends { requirementId: string; waitsFor: string[] }>(
  entries: Entry[],
): Entry[] {
  const waiting = new Map(entries.map((entry) => [entry.requirementId, entry]));
  const ordered: Entry[] = [];

  function place(id: string): void {
    const entry = waiting.get(id);
    if (!entry) return;
    waiting.delete(id);
    for (const dependency of entry.waitsFor) place(dependency);
    ordered.push(entry);
  }

  for (const { requirementId } of entries) place(requirementId);
  return ordered;
}
