import type { SyntaxNode } from "../../../platform/syntax/tree.ts";
import { type Dialect, isBracketedCondition, methods, userOf, watchInBraces } from "./dialect.ts";

const blocks = ["Script", "Block", "SwitchBody"];
const functions = [
  "FunctionDeclaration",
  "FunctionExpression",
  "ArrowFunction",
  "MethodDeclaration",
];
const inertTypes =
  /Type$|^Type|^(?:Import|Interface|Enum|Ambient)Decl|^(?:Decorator|DynamicImport|ExportGroup)$/;

const readStatically = /^(?:import\.meta\.glob|require\.\w+\(|Object\.defineProperty\(exports,)/;

const isArrowBody = (node: SyntaxNode) =>
  node.parent?.is("ArrowFunction") === true && node === node.parent.last && !node.is("Block");
const isLink = (node: SyntaxNode) =>
  node.is("MemberExpression", "CallExpression", "PostfixExpression", "InstantiationExpression");
const callsSuper = (node: SyntaxNode) => /^super\s*\(/.test(node.text);

const isUndefined = (node?: SyntaxNode) => /^(?:undefined$|void )/.test(node?.text ?? "");

/** Whether a constructor only declares a property, which is undefined without it too. */
const declaresOnly = ({ first, parent }: SyntaxNode) =>
  first?.is("AssignmentExpression") === true &&
  isUndefined(first.last) &&
  parent?.parent?.child("PropertyDefinition")?.text === "constructor";

/** Node finds a CommonJS module's named exports by reading this object as it is written. */
const isExports = (node?: SyntaxNode) =>
  node?.is("ObjectExpression") === true && node.parent?.first?.text === "module.exports";

/** Whether it is written to or deleted, and so is a place and not a value. */
function isPlace(node: SyntaxNode): boolean {
  const user = userOf(node);
  if (user?.is("AssignmentExpression")) return node.from < (user.last?.from ?? 0);
  if (user?.is("ForInSpec", "ForOfSpec")) return node !== user.last;
  return user?.first?.is("delete") === true || /^(?:\+\+|--)$/.test(user?.last?.text ?? "");
}

export const javascript: Dialect = {
  true: "true",
  false: "false",
  truthy: true,
  blocks,
  functions,
  strings: ["String", "TemplateString"],
  numbers: ["Number"],
  methods: methods(
    "startsWith/endsWith some/every min/max floor/ceil trimStart/trimEnd indexOf/lastIndexOf",
    "trim slice substring filter sort toSorted reverse toReversed toLowerCase toUpperCase replace replaceAll",
  ),

  inert(node) {
    if (node.is("String")) {
      // A directive, a module's name, or a key.
      if (node.parent?.is("ExportDeclaration", "NamespaceDeclaration")) return true;
      if (node.parent?.is("MethodDeclaration")) return true;
      if (node.parent?.is("Property", "PatternProperty", "PropertyDeclaration")) {
        return !/[:=]\s*$/.test(node.source.slice(node.parent.from, node.from));
      }
    }
    if (node.is("ExpressionStatement")) return node.first?.is("String") === true;
    // Bundlers and Node read these calls' arguments without running them.
    if (node.is("CallExpression")) return readStatically.test(node.text);
    if (node.is("TemplateString")) return node.parent?.is("TaggedTemplateExpression") === true;
    if (node.is("UnaryExpression")) return node.text === "void 0";
    if (node.is("Number")) return node.parent?.first === node && /Property/.test(node.parent.type);
    if (node.is("VariableDeclaration")) return /^require\(/.test(node.last?.text ?? "");
    return inertTypes.test(node.type);
  },

  isCondition: isBracketedCondition,

  watch(node, on) {
    if (isArrowBody(node)) return [`(${on}, `, ")"];

    const declared = node.is("ExportDeclaration") ? node.last : node;
    if (declared?.is("VariableDeclaration")) {
      return node.parent?.is(...blocks) ? [`${on}; `, ""] : undefined;
    }
    if (!node.type.endsWith("Statement") || callsSuper(node)) return undefined;
    return watchInBraces(node, on, blocks);
  },

  removal(node) {
    if (!node.is("ExpressionStatement") || callsSuper(node)) return undefined;
    if (node.parent?.is("LabeledStatement") || declaresOnly(node)) return undefined;
    return node.parent?.is(...blocks) && node.text.endsWith(";") ? "" : "{}";
  },

  skip: (on) => [`if (!${on}) `, ""],

  blank(node) {
    if (isExports(node) || isExports(node.parent?.parent)) return undefined;
    if (node.is("ArrayExpression")) return node.first && "[]";
    if (node.is("ObjectExpression")) {
      // A property that is undefined reads as one that is not there.
      if (node.children.every(({ last }) => isUndefined(last))) return undefined;
      return isArrowBody(node) ? "({})" : "{}";
    }

    const returned = node.previous?.is("return") || isArrowBody(node);
    const given = node.parent?.is("Property") && node.previous?.is("PropertyDefinition");
    if (!returned && !given) return undefined;
    if (node.is(...functions, "ClassExpression", "ParamList", "Star")) return undefined;
    return isUndefined(node) || node.is("null") ? undefined : "undefined";
  },

  // Parentheses inside a chain would lose a call's `this`, and stop `?.` from skipping the rest.
  host(node) {
    const inChain = (link: SyntaxNode) => link.parent?.first === link && isLink(link.parent);
    const host = isLink(node) ? node.closest((link) => !inChain(link)) : node;
    if (!host || isPlace(host)) return undefined;

    const called = userOf(host)?.is("CallExpression", "NewExpression", "TaggedTemplateExpression");
    return called && isLink(host) ? undefined : host;
  },

  choose: (on, broken) => [`(${on} ? (${broken}) : (`, "))"],
};
