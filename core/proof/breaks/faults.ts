import type { Span, SyntaxNode } from "../../platform/syntax/tree.ts";
import {
  drivesLoop,
  isCaching,
  isProse,
  isSign,
  isTuned,
  onlyAsksPresence,
  tieIsMoot,
} from "./arid.ts";
import {
  callOf,
  type Dialect,
  isAnd,
  isBinary,
  isComparison,
  isLogical,
  isNegation,
  isParenthesized,
  operatorOf,
  userOf,
} from "./dialects/dialect.ts";
import { patternEdits } from "./patterns.ts";

/** The kinds of fault, with the likeliest to go unnoticed first. */
export const operators = [
  "boundary",
  "part",
  "condition",
  "statement",
  "pattern",
  "call",
  "argument",
  "arithmetic",
  "literal",
  "value",
  "optional",
] as const;

/** No break repeats more code than this, so wired text grows in step with the file. */
export const longestCopy = 400;

/** An edit within `node`, which is the least that has to be switched for it. */
export interface Fault extends Span {
  node: SyntaxNode;
  replacement: string;
  operator: (typeof operators)[number];
}

type Edit = [operator: Fault["operator"], span: Span, replacement: string];
type Rule = (node: SyntaxNode, dialect: Dialect) => Edit[];

const boundaries = new Map(Object.entries({ "<": "<=", "<=": "<", ">": ">=", ">=": ">" }));
const inverses = new Map(
  Object.entries({
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "//": "*",
    "%": "*",
    "<<": ">>",
    ">>": "<<",
    "&": "|",
  }),
);

const isTruthValue = (node: SyntaxNode, dialect: Dialect) =>
  node.children.length === 0 && (node.text === dialect.true || node.text === dialect.false);

/** Whether it can only be true or false, judging by its form. */
function givesBoolean(node: SyntaxNode, dialect: Dialect): boolean {
  if (isParenthesized(node)) return !!node.first && givesBoolean(node.first, dialect);
  if (!isLogical(node)) return isComparison(node) || isNegation(node);
  const sides = [node.first, node.last];
  return !dialect.truthy || sides.some((side) => side && givesBoolean(side, dialect));
}

/** Whether it is, or is a part of, something used as true or false. */
function decides(node: SyntaxNode, dialect: Dialect): boolean {
  const whole = node.closest(({ parent }) => !(isLogical(parent) || isParenthesized(parent)));
  if (!whole) return false;

  // In JavaScript and Java, a condition stands inside its statement's parentheses.
  const isCondition = [whole, isParenthesized(whole) && whole.first].some(
    (top) => top && dialect.isCondition(top),
  );
  return isCondition || isNegation(whole.parent) || givesBoolean(whole, dialect);
}

const conditions: Rule = (node, dialect) => {
  const user = userOf(node);
  const isToken = /Op$|^(?:and|or|not)$/.test(node.type);
  if (!user || isToken || isParenthesized(node) || isTruthValue(node, dialect)) return [];
  if (isNegation(user) || (isComparison(node) && isComparison(node.parent))) return [];
  if (!decides(node, dialect) || isCaching(node)) return [];

  if (isLogical(user)) {
    if (operatorOf(node) === operatorOf(user)) return [];
    return [["part", node, isAnd(user) ? dialect.true : dialect.false]];
  }

  // A loop that never ends shows nothing, and a chain's parts already try one of its two values.
  const owner = user.is("ForSpec", "ForClause") ? user.parent : user;
  const loops = /^(?:While|Do|For)/.test(owner?.type ?? "");
  const values = isLogical(node) ? [!isAnd(node)] : [false, true];
  return (loops ? [false] : values).map((value) => ["condition", node, dialect[`${value}`]]);
};

/** Each side of `value || fallback`, alone. */
const fallbacks: Rule = (node, dialect) => {
  const { first, last } = node;
  const picks = operatorOf(node) === "??" || (isLogical(node) && !decides(node, dialect));
  if (!picks || !first || !last || isCaching(node)) return [];
  // Each link of a long chain would nest deeper, and Python allows only 200 parentheses.
  if (isLogical(first) && first.text.length > longestCopy / 2) return [];
  return [
    ["part", { from: first.to, to: last.to }, ""],
    ["part", { from: first.from, to: last.from }, ""],
  ];
};

/** Whether it is a string, by its form or by how its name is declared in the file. */
function isText(node: SyntaxNode): boolean {
  if (isBinary(node) || isParenthesized(node)) return node.children.some(isText);
  if (/String|TextBlock/.test(node.type)) return true;

  const name = (callOf(node)?.name ?? node.last ?? node).text;
  const declared = [`${name} string`, `${name}: str`, `String ${name}`, `${name} := "`];
  return /string|sprintf|join/i.test(name) || declared.some((form) => node.source.includes(form));
}

const binaries: Rule = (node, dialect) => {
  const [left, token, right] = node.children;
  if (!isBinary(node) || !left || !token || !right || node.text.length > longestCopy) return [];

  // In Rust, a `<` after a cast's type would open its arguments.
  if (left.find((part) => part.is("TypeCastExpression") && part.to === left.to)) {
    if (["<=", ">>"].includes(token.text)) return [];
  }

  const boundary = boundaries.get(token.text);
  if (boundary) {
    const sizeAgainstZero = right.text === "0" && /\b(?:len|length|size)\b/.test(left.text);
    return sizeAgainstZero || tieIsMoot(node, dialect) ? [] : [["boundary", token, boundary]];
  }

  const inverse = inverses.get(token.text);
  const neutral = right.text === ("*/".includes(token.text) ? "1" : "0");
  if (!inverse || neutral || isText(left) || isText(right)) return [];
  // In `a+-b` or `a**p`, the inverse would fuse with the next sign.
  if (/[-+*/]/.test(node.source.charAt(token.to))) return [];
  // `&` and `|` bind differently, so one stands for the other only where that cannot show.
  if (token.text === "&" && (isBinary(left) || isBinary(node.parent ?? node))) return [];
  return [["arithmetic", token, inverse]];
};

const signs: Rule = (node) => {
  const [sign, operand] = node.children;
  if (!node.type.startsWith("UnaryExp") || sign?.text !== "-" || operand?.text === "0") return [];
  return [["arithmetic", sign, ""]];
};

const statements: Rule = (node, dialect) => {
  const replacement = dialect.removal(node);
  if (replacement === undefined || isCaching(node) || drivesLoop(node, dialect)) return [];
  return [["statement", node, replacement]];
};

const calls: Rule = (node, dialect) => {
  const call = callOf(node);
  if (!call) return [];

  const edits = call.arguments.flatMap((token): Edit[] => {
    const { previous: name, next: value } = token;
    if (!token.is("AssignOp") || token.text !== "=" || !name || !value) return [];
    if (/^(?:help|description|stacklevel)$/.test(name.text) || isProse(value.text)) return [];
    // Nearly every parameter that takes None has it as its default.
    if (value.is("None")) return [];
    const comma = /^\s*, ?/.exec(node.source.slice(value.to, node.to))?.[0] ?? "";
    return [["argument", { from: name.from, to: value.to + comma.length }, ""]];
  });

  const { name, receiver } = call;
  const other = Object.hasOwn(dialect.methods, name.text) ? dialect.methods[name.text] : undefined;
  const moot = /indexOf|find/i.test(name.text) && onlyAsksPresence(node);
  if (other && !moot) edits.push(["call", name, other]);
  const onValue = receiver && !/^(?:[A-Z]\w*|os|copy|dataclasses)$/.test(receiver.text);
  if (other === "" && onValue && !node.parent?.is("ExpressionStatement")) {
    const dot = node.source.lastIndexOf(".", name.from);
    edits.push(["call", { from: node.source[dot - 1] === "?" ? dot - 1 : dot, to: node.to }, ""]);
  }
  return edits;
};

const optionals: Rule = (node) => {
  const from = node.first?.to ?? 0;
  const guarded = node.is("MemberExpression") && /^\?\.\w/.test(node.source.slice(from, from + 3));
  return guarded ? [["optional", { from, to: from + 1 }, ""]] : [];
};

/** A regular expression, as a literal or as a raw string given to the language's own library. */
function patternIn(node: SyntaxNode): { from: number; source: string; flags: string } | undefined {
  const { text, parent } = node;
  if (node.is("RegExp")) {
    const end = text.lastIndexOf("/");
    return { from: node.from + 1, source: text.slice(1, end), flags: text.slice(end + 1) };
  }
  const callee = parent?.first === node && parent.parent ? callOf(parent.parent)?.callee : "";
  const quote = /^(?:r["'](?!["'])|`)/.exec(text)?.[0];
  if (!quote || !/^(?:re\.\w+|regexp\.\w+|Regex::new)$/.test(callee ?? "")) return undefined;
  return { from: node.from + quote.length, source: text.slice(quote.length, -1), flags: "" };
}

const literals: Rule = (node, dialect) => {
  const pattern = node.is("RegExp", ...dialect.strings) ? patternIn(node) : undefined;
  if (pattern) {
    const onlyTests = node.next?.text === "test";
    return patternEdits(pattern.source, pattern.flags, onlyTests).map((edit) => [
      "pattern",
      { from: pattern.from + edit.from, to: pattern.from + edit.to },
      edit.replacement,
    ]);
  }

  if (isTruthValue(node, dialect) && !dialect.isCondition(node)) {
    return [["literal", node, node.text === dialect.true ? dialect.false : dialect.true]];
  }
  // What is compared is tried by its condition and its boundary.
  if (isComparison(userOf(node))) return [];

  if (node.is(...dialect.numbers)) {
    const [, whole, fraction = ""] = /^(0|[1-9]\d{0,8})(\.\d+)?$/.exec(node.text) ?? [];
    // A negative number mostly stands for its sign.
    if (!whole || node.previous?.text === "-" || (Number(whole) > 1 && isTuned(node))) return [];
    if (isSign(node, dialect)) return [];
    return [["literal", node, `${Number(whole) + 1}${fraction}`]];
  }
  if (!node.is(...dialect.strings) || isProse(node.text)) return [];

  const prefix = node.text.startsWith("b") ? "b" : "";
  if (prefix && !dialect.truthy) return [];
  return [["literal", node, prefix + (/^\w?(?:""|''|``)$/.test(node.text) ? '"x"' : '""')]];
};

const values: Rule = (node, dialect) => {
  const blank = dialect.blank(node);
  if (blank === undefined || blank === node.text || givesBoolean(node, dialect)) return [];

  if (node.is("FormatString") && isProse(node.text) && !node.previous?.is("return")) return [];

  const isLiteral = node.is(...dialect.strings, ...dialect.numbers) || isTruthValue(node, dialect);
  return isLiteral && !node.previous?.is("return") ? [] : [["value", node, blank]];
};

const rules = [
  conditions,
  fallbacks,
  binaries,
  signs,
  statements,
  calls,
  optionals,
  literals,
  values,
];

/** The faults worth making at a node itself, leaving its children aside. */
export function faultsAt(node: SyntaxNode, dialect: Dialect): Fault[] {
  return rules
    .flatMap((rule) => rule(node, dialect))
    .map(([operator, { from, to }, replacement]) => ({ node, operator, from, to, replacement }));
}
