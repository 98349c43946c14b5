import type { SyntaxNode } from "../../../platform/syntax/tree.ts";
import {
  callOf,
  type Dialect,
  isComparison,
  isLogical,
  isNegation,
  methods,
  watchInBraces,
} from "./dialect.ts";

const blocks = ["Block", "SwitchBlock", "SelectBlock"];
const functions = ["FunctionDecl", "MethodDecl", "FunctionLiteral"];
const effects = ["ExprStatement", "Assignment", "IncDecStatement", "DeferStatement"];

const inBlock = (node: SyntaxNode) => node.parent?.is(...blocks) === true;

function isCondition(node: SyntaxNode): boolean {
  const { parent } = node;
  if (parent?.is("ForClause")) return isComparison(node) || isLogical(node);
  if (parent?.is("Case")) {
    const tagless = parent.parent?.previous?.is("switch") === true;
    return tagless && node !== parent.first;
  }
  if (!parent?.is("IfStatement", "ForStatement") || !node.next?.is("Block")) return false;

  const ranges = node.source.slice(parent.from, node.from).startsWith("for range");
  return !ranges && !node.is("for", "else", "ForClause", "RangeClause");
}

const isBoolean = (node: SyntaxNode) =>
  isCondition(node) ||
  isComparison(node) ||
  isLogical(node) ||
  isNegation(node) ||
  isLogical(node.parent) ||
  isNegation(node.parent);

/** Whether `name := value` can be worked out a second time, with the same result and no effect. */
function isRepeatable(declaration: SyntaxNode): boolean {
  const [name, value, ...more] = declaration.children;
  if (!name?.is("DefName") || !value || more.length > 0) return false;
  return !value.find(
    (node) =>
      node.text === name.text ||
      node.text.startsWith("<-") ||
      (callOf(node) && node.first?.text !== "len"),
  );
}

function zeroOf(type: string): string | undefined {
  if (/^(?:u?int\d*|float\d+|byte|rune)$/.test(type)) return "0";
  if (/^(?:error$|\*|\[\]|map\[)/.test(type)) return "nil";
  return { string: '""', bool: "false" }[type];
}

export const go: Dialect = {
  true: "true",
  false: "false",
  truthy: false,
  blocks,
  functions,
  strings: ["String"],
  numbers: ["Number"],
  methods: methods("HasPrefix/HasSuffix TrimPrefix/TrimSuffix Index/LastIndex min/max", ""),

  isOptional: (node) => !node.parent && /^\/\/go:build /m.test(node.source),

  inert: (node) =>
    /Type$|^Type(?:Decl|Args|Params)$|^(?:ImportDecl|ConstDecl|Parameters|Key)$/.test(node.type),

  isCondition,

  watch(node, on) {
    const runs = node.is("Assignment", "VarDecl") || node.type.endsWith("Statement");
    if (!runs || !(inBlock(node) || node.previous?.is("else"))) return undefined;
    return watchInBraces(node, on, blocks);
  },

  // A function may end in `panic` where it would have to return.
  removal: (node) =>
    inBlock(node) && node.is(...effects) && !/^(?:panic\(|_ =)/.test(node.text) ? "" : undefined,

  skip: (on) => [`if !${on} { `, " }"],

  blank(node) {
    if (!node.parent?.is("ReturnStatement")) return undefined;

    const results = node.closest((up) => up.is(...functions))?.last?.previous;
    const types = results?.is("Parameters") ? results.children.map(({ last }) => last) : [results];
    const values = node.parent.children.slice(1);
    if (values.length !== types.length) return undefined;
    // Beside an error, the other results mean nothing.
    const fails = types.at(-1)?.text === "error" && values.at(-1)?.text !== "nil";
    if (fails && node !== values.at(-1)) return undefined;
    return zeroOf(types[values.indexOf(node)]?.text ?? "");
  },

  // With no conditional expression, only a boolean or a whole statement can be chosen untyped.
  host(node) {
    const host = node.closest((up) => isBoolean(up) || inBlock(up));
    if (!host || isBoolean(host) || host.is(...effects, "ReturnStatement")) return host;
    return host.is("VarDecl") && isRepeatable(host) ? host : undefined;
  },

  choose(on, broken, host) {
    if (isBoolean(host)) return [`(${on} && (${broken}) || !${on} && (`, "))"];
    if (host.is("VarDecl")) return ["", `; if ${on} { ${broken.replace(":=", "=")} }`];
    return [`if ${on} { ${broken} } else { `, " }"];
  },
};
