import type { SyntaxNode } from "../../../platform/syntax/tree.ts";

/** What is written before a node and after it. Neither holds a line break. */
export type Wrap = [before: string, after: string];

export interface Call {
  /** All that stands before the arguments, such as `console.log`. */
  callee: string;
  name: SyntaxNode;
  receiver: SyntaxNode | undefined;
  arguments: SyntaxNode[];
}

/** What the walk must know of a language. `on` is always the text of a call to the switch. */
export interface Dialect {
  true: string;
  false: string;
  /** Whether `a || b` may give something other than a boolean. */
  truthy: boolean;
  /** Nodes whose children are statements. */
  blocks: string[];
  functions: string[];
  strings: string[];
  numbers: string[];
  /** Methods and functions, each with its opposite, or with "" if the call can be left out. */
  methods: Record<string, string>;

  /** Types, imports, patterns and the like, in which nothing runs or can be switched. */
  inert(node: SyntaxNode): boolean;
  /** Why this code, which does run, cannot call the switch. */
  unwirable?(node: SyntaxNode): string | undefined;
  /** Whether a feature, a tag or a platform decides if this code is built at all. */
  isOptional?(node: SyntaxNode): boolean;
  /** The same of a whole file, where another file decides it. `read` gives "" for one not there. */
  isOptionalFile?(path: string, read: (path: string) => Promise<string>): Promise<boolean>;
  isCondition(node: SyntaxNode): boolean;
  watch(node: SyntaxNode, on: string): Wrap | undefined;
  /** The statement's replacement, if it can be left out and the rest still compiles. */
  removal(node: SyntaxNode): string | undefined;
  skip(on: string): Wrap;
  skipsWatch?: boolean;
  /** A plain value to stand for this one, if it is returned or is a whole collection. */
  blank(node: SyntaxNode): string | undefined;
  /** The node, at or above this one, that can be chosen between at run time. */
  host(node: SyntaxNode): SyntaxNode | undefined;
  choose(on: string, broken: string, host: SyntaxNode): Wrap;
}

export const isParenthesized = (node?: SyntaxNode) =>
  node?.type.startsWith("ParenthesizedExpr") === true;

/** The parent, past any parentheses. */
export const userOf = (node: SyntaxNode) => node.parent?.closest((up) => !isParenthesized(up));

export const isBinary = (node: SyntaxNode) => node.type.startsWith("BinaryExp");

/** A binary operation's operator. Otherwise "". */
export function operatorOf(node: SyntaxNode | undefined): string {
  if (!node || !isBinary(node)) return "";
  const tokens = node.children.slice(1, -1);
  return tokens.map((token) => token.text).join(" ");
}

export const isAnd = (node?: SyntaxNode) => ["&&", "and"].includes(operatorOf(node));
export const isLogical = (node?: SyntaxNode) =>
  isAnd(node) || ["||", "or"].includes(operatorOf(node));
export const isComparison = (node?: SyntaxNode) =>
  /^(?:[<>]=?|[=!]==?|in|not in|is|is not|instanceof)$/.test(operatorOf(node));
export const isNegation = (node?: SyntaxNode) =>
  node?.type.startsWith("UnaryExp") === true && ["!", "not"].includes(node.first?.text ?? "");

export function callOf(node: SyntaxNode): Call | undefined {
  const { first, last } = node;
  if (!first || !last?.is("ArgList", "Arguments", "ArgumentList")) return undefined;

  const path = node.is("MethodInvocation") ? node.children.slice(0, -1) : first.children;
  const member = node.is("MethodInvocation") || /^(?:Member|Selector|Field)Expr/.test(first.type);
  return {
    callee: node.source.slice(Math.max(node.from, last.from - 80), last.from),
    name: (member && path.at(-1)) || first,
    receiver: member && path.length > 1 ? path[0] : undefined,
    arguments: last.children,
  };
}

/** A table of methods in which each of a pair is the other's opposite. */
export function methods(opposites: string, omissible: string): Record<string, string> {
  const pairs = opposites.split(" ").map((pair) => pair.split("/"));
  return Object.fromEntries([
    ...pairs,
    ...pairs.map((pair) => pair.toReversed()),
    ...omissible.split(" ").map((name) => [name, ""]),
  ]);
}

/** The condition of an `if`, a loop or a `?:`, as JavaScript and Java write them. */
export function isBracketedCondition(node: SyntaxNode): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (parent.is("ConditionalExpression", "TernaryExpression")) return node === parent.first;
  if (parent.is("ForSpec")) return isComparison(node) || isLogical(node);
  return (
    isParenthesized(parent) &&
    parent.parent?.is("IfStatement", "WhileStatement", "DoStatement") === true
  );
}

/** A watch for a statement in a block, or for one that is a whole branch or loop body. */
export function watchInBraces(node: SyntaxNode, on: string, blocks: string[]): Wrap | undefined {
  if (node.parent?.is("LabeledStatement")) return undefined;
  return node.parent?.is(...blocks) ? [`${on}; `, ""] : [`{ ${on}; `, " }"];
}
