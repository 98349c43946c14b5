import type { TreeCursor } from "@lezer/common";
import { type Grammar, grammarOf, type Language } from "./grammars.ts";

export interface Span {
  from: number;
  to: number;
}

/** Types are named as in Lezer's grammars. Comments and punctuation are not nodes. */
export class SyntaxNode implements Span {
  parent: SyntaxNode | undefined;
  children: SyntaxNode[] = [];
  readonly type: string;
  readonly source: string;
  from: number;
  to: number;

  constructor(type: string, source: string, span: Span) {
    this.type = type;
    this.source = source;
    this.from = span.from;
    this.to = span.to;
  }

  get text(): string {
    return this.source.slice(this.from, this.to);
  }

  get first(): SyntaxNode | undefined {
    return this.children[0];
  }

  get last(): SyntaxNode | undefined {
    return this.children.at(-1);
  }

  get previous(): SyntaxNode | undefined {
    return this.#sibling(-1);
  }

  get next(): SyntaxNode | undefined {
    return this.#sibling(1);
  }

  is(...types: string[]): boolean {
    return types.includes(this.type);
  }

  child(...types: string[]): SyntaxNode | undefined {
    return this.children.find((child) => child.is(...types));
  }

  /** The nearest node that passes, from this one upwards. */
  closest(passes: (node: SyntaxNode) => unknown): SyntaxNode | undefined {
    return passes(this) ? this : this.parent?.closest(passes);
  }

  /** The first node that passes, from this one downwards. */
  find(passes: (node: SyntaxNode) => unknown): SyntaxNode | undefined {
    if (passes(this)) return this;
    for (const child of this.children) {
      const found = child.find(passes);
      if (found) return found;
    }
    return undefined;
  }

  adopt(children: SyntaxNode[]): this {
    this.children = children;
    for (const child of children) child.parent = this;
    return this;
  }

  #sibling(step: number): SyntaxNode | undefined {
    return this.parent?.children[this.parent.children.indexOf(this) + step];
  }
}

export interface SyntaxTree {
  language: Language;
  root: SyntaxNode;
  comments: Span[];
  /** Where the parser had to skip or invent something. */
  errors: SyntaxNode[];
  /** From 1. */
  lineAt(offset: number): number;
}

/** Gives nothing for a file in a language that has no grammar here. */
export async function parse(path: string, text: string): Promise<SyntaxTree | undefined> {
  const grammar = grammarOf(path);
  if (!grammar) return undefined;

  const comments: Span[] = [];
  const errors: SyntaxNode[] = [];

  function read(cursor: TreeCursor, grammar: Grammar): SyntaxNode {
    const node = new SyntaxNode(cursor.name, text, cursor);
    if (cursor.type.isError) errors.push(node);
    if (!cursor.firstChild()) return node;

    const children = [];
    do {
      if (cursor.name.endsWith("Comment")) comments.push({ from: cursor.from, to: cursor.to });
      else if (cursor.type.isError || /^\w/.test(cursor.name)) children.push(read(cursor, grammar));
    } while (cursor.nextSibling());
    cursor.parent();
    return regroup(node.adopt(children), grammar);
  }

  const unmarked = text.replace(/^\uFEFF/, "\n");
  const parsed = (await grammar.load()).parse(grammar.respell?.(unmarked) ?? unmarked);
  const root = read(parsed.cursor(), grammar);
  return { language: grammar.language, root, comments, errors, lineAt: lineFinder(text) };
}

export function lineFinder(text: string): (offset: number) => number {
  const ends = [...text.matchAll(/\n/g)].map((match) => match.index);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

const operations = /^(?:Binary|Unary|Await|Yield|Conditional|Reference|TypeCast|Assignment)Exp/;
const suffixes =
  /^(?:(?:Selector|Index|Slice|Call)Expr|TypeAssertion|(?:Postfix|Member|Call)Expression)$/;
const operatorTokens =
  /Op$|^(?:Star|and|or|not|in|is|as|satisfies|instanceof|await|yield|mut|typeof|void|delete)$/;

/** An operation with its operands as underscores, such as `_ not in _`. Otherwise "". */
function shapeOf(node: SyntaxNode): string {
  if (suffixes.test(node.type)) return "_ suffix";
  if (!operations.test(node.type)) return "";

  const parts = node.children.map((child) => (operatorTokens.test(child.type) ? child.text : "_"));
  if (node.is("ReferenceExpression")) parts.unshift("&");
  if (node.is("UnaryExp") && parts.length === 1) parts.unshift("<-");
  return parts.join(" ").replace("_ _", "_ = _");
}

/** Rotates an operation with an operand that binds more loosely than it does. */
function regroup(node: SyntaxNode, grammar: Grammar): SyntaxNode {
  const { first, last } = node;
  const shape = shapeOf(node);
  const rank = (of: string) => grammar.precedence?.findIndex((level) => level.includes(of)) ?? -1;
  if (!shape || !first || !last || rank(shape) < 0) return node;

  const fromRight = shape === "_ ** _" || shape === "_ ? _ : _";
  const looser = (operand: SyntaxNode, whenEqual: boolean) => {
    const inner = rank(shapeOf(operand));
    return inner >= 0 && (inner < rank(shape) || (whenEqual && inner === rank(shape)));
  };

  if (
    last.first &&
    shape.endsWith("_") &&
    shapeOf(last).startsWith("_") &&
    looser(last, !fromRight)
  ) {
    [last.from, node.to] = [node.from, last.first.to];
    const inner = regroup(node.adopt(node.children.with(-1, last.first)), grammar);
    return last.adopt(last.children.with(0, inner));
  }
  if (first.last && shape.startsWith("_") && looser(first, fromRight) && !endsInType(first)) {
    [first.to, node.from] = [node.to, first.last.from];
    const inner = regroup(node.adopt(node.children.with(0, first.last)), grammar);
    return first.adopt(first.children.with(-1, inner));
  }
  return node;
}

const endsInType = (node: SyntaxNode) => node.child("as", "satisfies") !== undefined;
