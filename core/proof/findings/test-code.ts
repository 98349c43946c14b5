import { parse, type SyntaxNode } from "../../platform/syntax/tree.ts";
import { callOf, isComparison } from "../breaks/dialects/dialect.ts";

const isFunction = (node: SyntaxNode) =>
  /^(?:Function|Method)(?:Decl|Def|Expr|Item|Literal)|^(?:Arrow|Lambda|Closure)/.test(node.type);
const isBlock = (node?: SyntaxNode) => node?.is("Block", "Body") === true;

function descendants(node: SyntaxNode): SyntaxNode[] {
  return node.children.flatMap((child) => [child, ...descendants(child)]);
}

/** The call that a name stands for, if its function gives it a value just once. Otherwise the node. */
function originOf(node: SyntaxNode): SyntaxNode {
  const scope = /^\w+$/.test(node.text) ? node.closest(isFunction) : undefined;
  const binding = /^(?:Var(?:iable)?Decl|VarSpec|Assign|LetDeclaration)/;
  const uses = scope ? descendants(scope).filter(({ text }) => text === node.text) : [];
  const given = uses.filter(({ parent }) => binding.test(parent?.type ?? ""));
  const value = given.length === 1 ? given[0]?.parent?.last : undefined;
  const call = value && callOf(value);
  // A call with no argument, or with a variable for one, may read a state that the test changes.
  const settled =
    call?.arguments.length && !value?.last?.find(({ type }) => /Name$|^Identifier$/.test(type));
  return value && settled ? value : node;
}

/** The two things that an assertion or a comparison sets side by side. */
function operandsOf(node: SyntaxNode): SyntaxNode[] {
  if (isComparison(node)) return [node.first, node.last].filter((side) => side !== undefined);
  if (node.is("MacroInvocation"))
    return /^assert_eq/.test(node.text) ? (node.last?.children ?? []) : [];

  const call = callOf(node);
  if (!call || !/equal|^toBe$|same/i.test(call.name.text)) return [];
  const subject = call.receiver?.find((part) =>
    /^(?:expect|assertThat)$/.test(callOf(part)?.callee ?? ""),
  );
  const operands = [...((subject && callOf(subject)?.arguments) ?? []), ...call.arguments];
  return operands.filter(({ text }) => text !== "t");
}

/** A test file with blanks for the statements on these lines that compare a value with itself. */
export async function withoutTautologies(path: string, text: string, lines: number[]) {
  const tree = await parse(path, text);
  if (!tree) return text;
  const wanted = new Set(lines);

  let rest = text;
  for (const node of descendants(tree.root)) {
    const [one, other] = wanted.has(tree.lineAt(node.from)) ? operandsOf(node) : [];
    if (!one || !other || originOf(one).text !== originOf(other).text) continue;

    for (const part of [node, originOf(one), originOf(other)]) {
      const { from, to, text } = part.closest(({ parent }) => isBlock(parent)) ?? part;
      rest = rest.slice(0, from) + text.replaceAll(/[^\n]/g, " ") + rest.slice(to);
    }
  }
  return rest;
}

function isTestBody(block: SyntaxNode | undefined): boolean {
  const owner = isBlock(block) ? block?.parent : undefined;
  if (!owner || !isFunction(owner)) return false;

  const call = owner.parent?.parent && callOf(owner.parent.parent);
  if (call) return /^(?:it|test)$/.test(call.callee);
  const marked = owner.parent?.is("AttributeItem") ? owner.parent : owner;
  return /^(?:(?:async )?def test|func Test|#\[test\]|@Test\b)/.test(marked.text);
}

/** Whether a Go literal is a table that its test only walks, to the end whatever the rows hold. */
function isWalkedTable(rows: SyntaxNode): boolean {
  const test = rows.closest(isFunction);
  const holder = rows.parent?.parent;
  if (!rows.is("LiteralValue") || !holder || !test) return false;

  const name =
    holder.is("VarDecl", "VarSpec") && holder.children.length === 2 && holder.first?.text;
  const uses = descendants(test).filter((node) => node.is("VariableName") && node.text === name);
  const walks = holder.is("RangeClause") ? [holder] : uses.map(({ parent }) => parent);
  const leaves = (node: SyntaxNode) =>
    /^(?:Return|Break|Goto)/.test(node.type) && node.closest(isFunction) === test;
  return (
    walks.length > 0 && walks.every((walk) => walk?.is("RangeClause") && !walk.parent?.find(leaves))
  );
}

/** Whether what stands here cannot bear on what the file's tests checked without it. */
function isFurther(node: SyntaxNode, isAdded: (node: SyntaxNode) => boolean): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (node.is("Element")) return isWalkedTable(parent);
  if (node.is("ImportSpec")) return true;

  const later = parent.children.filter(({ from }) => from > node.from);
  // A declared function is hoisted above the old statements.
  return isTestBody(parent) && !isFunction(node) && later.every(isAdded);
}

/**
 * Whether the lines that were put inside a test file's old code only check more: statements at the
 * end of a test, and in Go, rows of a table. Elsewhere a row is a test of its own.
 */
export async function onlyChecksMore(
  path: string,
  text: string,
  lines: number[],
): Promise<boolean> {
  const tree = await parse(path, text);
  if (!tree || tree.errors.length > 0) return false;

  const addedAmong = ({ from, to }: SyntaxNode): "all" | "some" | "none" => {
    const [first, last] = [tree.lineAt(from), tree.lineAt(Math.max(from, to - 1))];
    const count = lines.filter((line) => line >= first && line <= last).length;
    return count === 0 ? "none" : count > last - first ? "all" : "some";
  };
  const isAdded = (node: SyntaxNode) => addedAmong(node) === "all";
  const explained = new Set<number>();
  const explain = ({ from, to }: { from: number; to: number }): void => {
    for (let line = tree.lineAt(from); line <= tree.lineAt(to - 1); line++) explained.add(line);
  };

  function visit(node: SyntaxNode): boolean {
    if (!isAdded(node)) return addedAmong(node) === "none" || node.children.every(visit);
    explain(node);
    return isFurther(node, isAdded) || isTestBody(node.find(isBlock));
  }
  if (!tree.root.children.every(visit)) return false;

  // A line of brackets alone, or one inside a string, is in no node of its own.
  for (const comment of tree.comments) explain(comment);
  const texts = text.split("\n");
  return lines.every((line) => explained.has(line) || !texts[line - 1]?.trim());
}
