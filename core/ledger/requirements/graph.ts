/** Follows unmet needs from a node that cannot be placed, until one repeats. */
function cycleAmong<Node>(unmet: Map<Node, Set<Node>>): Node[] {
  const path = new Set<Node>();
  let [node] = unmet.keys();
  while (node !== undefined && !path.has(node)) {
    path.add(node);
    [node] = unmet.get(node) ?? [];
  }
  const visited = [...path];
  const loop = visited.slice(visited.indexOf(node as Node));
  return [...loop, ...loop.slice(0, 1)];
}

/**
 * Puts each node after all that it needs, and otherwise keeps the given order. A need that is not
 * a node counts as met. A cycle is given with its first node again at its end.
 */
export function inDependencyOrder<Node>(
  needs: Map<Node, Node[]>,
): { order: Node[] } | { cycle: Node[] } {
  const unmet = new Map<Node, Set<Node>>();
  for (const [node, all] of needs) unmet.set(node, new Set(all.filter((need) => needs.has(need))));

  const order: Node[] = [];
  while (unmet.size > 0) {
    const ready = [...unmet].find(([, waitingFor]) => waitingFor.size === 0);
    if (!ready) return { cycle: cycleAmong(unmet) };

    order.push(ready[0]);
    unmet.delete(ready[0]);
    for (const waitingFor of unmet.values()) waitingFor.delete(ready[0]);
  }
  return { order };
}
