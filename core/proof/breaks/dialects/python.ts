import type { SyntaxNode } from "../../../platform/syntax/tree.ts";
import { type Dialect, isComparison, methods } from "./dialect.ts";

const simple = /^(?:Assign|Update|Expression|Delete|Break|Continue|Return|Yield|Raise)Statement$/;
const typing = /^(?:typing\.|t\.)?(?:TypeVar|NewType|ParamSpec|Union|Optional|Literal|Callable)\b/;
const needsArguments =
  /^(?:isinstance|issubclass|[gs]etattr|hasattr|min|max|range|zip|divmod|map)$/;
const notTested = /TYPE_CHECKING|__name__ ==|sys\.version_info/;

/** The expression that a compound statement, or its `elif`, runs first. */
const isHead = (node: SyntaxNode) =>
  node.parent?.type.endsWith("Statement") === true &&
  node.previous?.is("if", "elif", "while", "in", "with") === true &&
  !(node.previous.is("with") && node.source.slice(node.previous.to, node.from).includes("("));

/** Whether `*` or `**` unpacks it. */
const isUnpacked = (node: SyntaxNode) => node.source[node.from - 1] === "*";

function startsLine(node: SyntaxNode): boolean {
  const start = node.source.lastIndexOf("\n", node.from) + 1;
  return node.source.slice(start, node.from).trim() === "" && !node.parent?.is("StatementGroup");
}

/** Whether it is assigned to or deleted. */
function isPlace(node: SyntaxNode): boolean {
  const top = node.closest((up) => !up.parent?.is("ArrayExpression", "TupleExpression"));
  const later = top?.parent?.children.filter((other) => other.from > node.from) ?? [];
  if (top?.parent?.is("AssignStatement")) return later.some((other) => other.is("AssignOp"));
  return top?.previous?.is("del", "for") === true;
}

/** A name given as a later argument to a function that may do without it. */
function isPassedOn(node: SyntaxNode): boolean {
  const { parent, previous } = node;
  if (!parent?.is("ArgList") || !node.is("VariableName", "MemberExpression")) return false;
  if (!previous || previous.is("AssignOp") || node.next?.is("AssignOp")) return false;
  if (parent.child("for") || !parent.parent?.is("CallExpression")) return false;
  return !needsArguments.test(parent.previous?.text ?? "");
}

export const python: Dialect = {
  true: "True",
  false: "False",
  truthy: true,
  blocks: ["Script", "Body", "MatchBody"],
  functions: ["FunctionDefinition", "LambdaExpression"],
  strings: ["String"],
  numbers: ["Number"],
  methods: methods(
    "startswith/endswith any/all min/max floor/ceil lstrip/rstrip find/rfind",
    "strip lower upper casefold replace copy",
  ),

  inert(node) {
    const { first, last } = node;
    if (node.is("ExpressionStatement")) {
      return !first || first.is("String", "ContinuedString", "Ellipsis");
    }
    if (node.is("AssignStatement")) {
      const alias = node.child("TypeDef")?.text.includes("TypeAlias");
      const valueless = !node.child("AssignOp");
      return alias || valueless || /^__\w+__ /.test(node.text) || typing.test(last?.text ?? "");
    }
    if (node.is("IfStatement")) return notTested.test(node.children[1]?.text ?? "");
    if (node.is("RaiseStatement")) return node.text.startsWith("raise NotImplementedError");
    if (node.parent?.is("ContinuedString", "FormatString")) return true;
    return /^Type|Pattern$|^(?:Decorator|(?:Import|Assert)Statement)$/.test(node.type);
  },

  isCondition: (node) => node.previous?.is("if", "elif", "while") === true,

  watch(node, on) {
    if (isHead(node) && !isUnpacked(node)) return [`(${on} or (`, "))"];
    if (!simple.test(node.type)) return undefined;
    return [`${on}; `, ""];
  },

  removal(node) {
    if (!startsLine(node)) return undefined;
    // A name that is never bound would fail any test, and show nothing.
    const binds = node.is("AssignStatement") && !node.first?.is("MemberExpression");
    const effects = /^(?:Assign|Update|Expression|Delete|Yield)Statement$/;
    return effects.test(node.type) && !binds ? "pass" : undefined;
  },

  // An `if` must start its line, so the statement's watch is written inside it.
  skip: (on) => [`if not ${on}: `, ""],
  skipsWatch: true,

  blank(node) {
    if (isUnpacked(node) || node.is("None") || isPlace(node)) return undefined;
    if (node.is("ArrayExpression")) return node.first && "[]";
    if (node.is("DictionaryExpression")) return node.first && "{}";

    const assigned = node.parent?.is("AssignStatement") && node === node.parent.last;
    const returned = node.parent?.is("ReturnStatement") && node !== node.parent.first;
    return assigned || returned || isPassedOn(node) ? "None" : undefined;
  },

  // `a < b < c` is one comparison.
  host: (node) => node.closest((up) => !(isComparison(up) && isComparison(up.parent))),

  choose: (on, broken) => [`((${broken}) if ${on} else (`, "))"],
};
