import { parse, type Span, type SyntaxNode, type SyntaxTree } from "../../platform/syntax/tree.ts";
import { isArid, isIncidental } from "./arid.ts";
import { type BreakLanguage, switchNames, type Unwired, type Wired } from "./break.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { go } from "./dialects/go.ts";
import { java } from "./dialects/java.ts";
import { javascript } from "./dialects/javascript.ts";
import { python } from "./dialects/python.ts";
import { rust } from "./dialects/rust.ts";
import { type Fault, faultsAt, longestCopy, operators } from "./faults.ts";
import { splice } from "./splice.ts";

export const dialects: Record<BreakLanguage, Dialect> = { javascript, python, go, rust, java };

const breaksPerLine = 8;

export interface WireOptions {
  firstId: number;
  /** Points to leave out. Every other one keeps its id. */
  without?: Iterable<number>;
}

interface Sites {
  watched: { node: SyntaxNode; line: number; endLine: number }[];
  faults: Fault[];
  unwired: Unwired[];
  optional: { line: number; endLine: number }[];
}

/** Writes into a file a watch for each changed statement, and the breaks for its changed lines. */
export async function wire(
  path: string,
  text: string,
  changedLines: Iterable<number>,
  options: WireOptions,
): Promise<Wired | { reason: string }> {
  const tree = await parse(path, text);
  if (!tree) return { reason: "it is not JavaScript, TypeScript, Python, Go, Rust or Java" };

  const { language } = tree;
  const dialect = dialects[language];
  const changed = [...new Set(changedLines)].sort((a, b) => a - b);
  const { watched, faults, unwired, optional } = findSites(tree, dialect, changed);
  const without = new Set(options.without);
  const on = (id: number) => `${switchNames[language]}(${id})`;

  const numbered = <Site>(sites: Site[], firstId: number) =>
    sites
      .map((site, index) => ({ ...site, id: firstId + index }))
      .filter(({ id }) => !without.has(id));
  const watches = numbered(watched, options.firstId);
  const breaks = numbered(switchable(faults, tree, dialect), options.firstId + watched.length);

  const watching = watches.flatMap(({ id, node }) => {
    const wrap = dialect.watch(node, on(id));
    return wrap ? [{ around: node, wrap }] : [];
  });
  const skipping = breaks
    .filter(({ operator }) => operator === "statement")
    .map(({ id, host }) => ({ around: host, wrap: dialect.skip(on(id)) }));
  const choosing = breaks
    .filter(({ operator }) => operator !== "statement")
    .map(({ id, host, broken }) => ({ around: host, wrap: dialect.choose(on(id), broken, host) }));
  const outer = dialect.skipsWatch ? [...skipping, ...watching] : [...watching, ...skipping];

  return {
    path,
    language,
    text: splice(text, [...outer, ...choosing]),
    watches: watches.map(({ id, line, endLine }) => ({ id, path, line, endLine })),
    breaks: breaks.map(({ id, line, from, to, replacement, operator }) => ({
      id,
      path,
      line,
      start: from,
      end: to,
      replacement,
      operator,
    })),
    unwired,
    optional,
  };
}

function findSites(tree: SyntaxTree, dialect: Dialect, changed: number[]): Sites {
  const sites: Sites = { watched: [], faults: [], unwired: [], optional: [] };
  const isChanged = new Set(changed);
  const linesOf = ({ from, to }: Span) => ({
    line: tree.lineAt(from),
    endLine: tree.lineAt(Math.max(from, to - 1)),
  });
  const firstChanged = ({ line, endLine }: { line: number; endLine: number }) => {
    for (let at = line; at <= endLine; at++) if (isChanged.has(at)) return at;
    return undefined;
  };

  function leaveOut(lines: { line: number; endLine: number }, reason: string) {
    const line = firstChanged(lines);
    if (line === undefined || sites.unwired.some((other) => other.line === line)) return;
    sites.unwired.push({ line, endLine: lines.endLine, reason });
  }

  // The parser's recovery is a guess, so the whole statement around an error is left alone.
  const isMember = (node: SyntaxNode) => node.parent?.is(...dialect.blocks, "ClassBody");
  const spoiled = tree.errors.map((error) => error.closest(isMember) ?? error);
  for (const node of spoiled.filter((node) => !node.is("ImportDeclaration"))) {
    leaveOut(linesOf(node), "its syntax could not be read");
  }
  const unread = spoiled.map(linesOf);
  const isUnread = (at: number) => unread.some(({ line, endLine }) => line <= at && at <= endLine);

  /** A statement's own lines stop where a block or a statement inside it starts. */
  function ownEndLine(node: SyntaxNode): number | undefined {
    const isBlock = (part: SyntaxNode) => part.is(...dialect.blocks);
    const inner = node.find(
      (part) => isBlock(part) || (part !== node && part.type.endsWith("Statement")),
    );
    if (!inner) return undefined;
    return Math.max(tree.lineAt(node.from), tree.lineAt(inner.from) - (isBlock(inner) ? 0 : 1));
  }

  function visit(node: SyntaxNode, breakable: boolean) {
    const lines = linesOf(node);
    if (firstChanged(lines) === undefined) return;
    if (dialect.inert(node) || isArid(node, dialect)) return;
    const obstacle = dialect.unwirable?.(node);
    if (obstacle) return leaveOut(lines, obstacle);

    if (dialect.isOptional?.(node)) sites.optional.push(lines);

    const read = !isUnread(lines.line) && !isUnread(lines.endLine);
    if (read && dialect.watch(node, "")) {
      const endLine = ownEndLine(node) ?? lines.endLine;
      const line = firstChanged({ line: lines.line, endLine });
      if (line !== undefined) sites.watched.push({ node, line, endLine });
    }

    const matters = breakable && !isIncidental(node);
    if (read && matters) {
      const faults = faultsAt(node, dialect);
      sites.faults.push(...faults.filter((fault) => isChanged.has(tree.lineAt(fault.from))));
    }
    for (const child of node.children) visit(child, matters);
  }

  visit(tree.root, true);
  return sites;
}

/** The best faults of each line that can be put behind the switch, with the code to choose. */
function switchable(faults: Fault[], tree: SyntaxTree, dialect: Dialect) {
  const seen = new Set<string>();
  const hosted = faults.flatMap((fault) => {
    const removes = fault.operator === "statement";
    const host = removes ? fault.node : dialect.host(fault.node);
    const broken = removes ? "" : host && brokenCopy(host, fault, tree, dialect);
    const key = `${fault.from} ${fault.to} ${fault.replacement}`;
    if (!host || broken === undefined || seen.has(key)) return [];

    seen.add(key);
    return [{ ...fault, host, broken, line: tree.lineAt(fault.from) }];
  });

  const rank = (fault: Fault) => operators.indexOf(fault.operator);
  hosted.sort((a, b) => a.line - b.line || rank(a) - rank(b));
  return [...Map.groupBy(hosted, ({ line }) => line).values()].flatMap((onLine) =>
    onLine.filter((fault) => !isImplied(fault, onLine)).slice(0, breaksPerLine),
  );
}

/** A test that notices a fault inside a value would notice the loss of the whole value. */
const isImplied = (fault: Fault, others: Fault[]) =>
  fault.operator === "value" &&
  others.some((other) => other !== fault && other.from >= fault.from && other.to <= fault.to);

/** The host with the fault made, on one line and without comments, if it can be written so. */
function brokenCopy(host: SyntaxNode, fault: Fault, tree: SyntaxTree, dialect: Dialect) {
  const kept = [
    { from: host.from, to: fault.from },
    { from: fault.to, to: host.to },
  ];
  if (host.to - host.from - (fault.to - fault.from) > longestCopy) return undefined;

  const needsLines = (node: SyntaxNode) =>
    (node.from < fault.from || node.to > fault.to) &&
    (node.is(...dialect.blocks) || /Body|ObjectType|String|TextBlock|JSX/.test(node.type)) &&
    node.text.includes("\n");
  if (host.find(needsLines)) return undefined;

  const [before, after] = kept.map(({ from, to }) => {
    let text = "";
    for (const comment of tree.comments.filter((span) => span.from >= from && span.to <= to)) {
      text += `${host.source.slice(from, comment.from)} `;
      from = comment.to;
    }
    return (text + host.source.slice(from, to)).replace(/\\?\r?\n[ \t]*/g, " ");
  });
  return `${before}${fault.replacement}${after}`;
}
