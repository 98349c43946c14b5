import { parse, type SyntaxNode } from "../../../platform/syntax/tree.ts";
import { callOf, type Dialect, methods } from "./dialect.ts";

const functions = ["FunctionItem", "ClosureExpression", "AsyncBlock"];
const inertTypes =
  /Type$|Pattern$|Tokens$|^(?:Type(?:Arg|Param)List|(?:Inner)?Attribute|Macro(?:Definition|Rule))$|^(?:Const|Static|Enum|Struct|Type|ForeignMod)Item$|^ConstBlock$/;

/** Whether its value is the function's, by `return` or by standing last. */
function isReturned(node: SyntaxNode): boolean {
  if (node.previous?.is("return")) return true;
  const statement = node.parent;
  if (!statement?.is("ExpressionStatement") || statement.text.endsWith(";")) return false;
  return !statement.next && statement.parent?.parent?.is("FunctionItem") === true;
}

function blankOf(type: string): string | undefined {
  if (/^[iu](?:\d+|size)$/.test(type)) return "0";
  if (type.startsWith("Option<")) return "None";
  if (type.startsWith("Vec<")) return "Vec::new()";
  if (/^(?:\w+::)?Result(?:$|<\(\))/.test(type)) return "Ok(())";
  return { bool: "false", String: "String::new()", "&str": '""' }[type];
}

function isOptional(node: SyntaxNode): boolean {
  return node.children.some(
    (child) => child.is("Attribute", "InnerAttribute") && /^#!?\[cfg\(/.test(child.text),
  );
}

/** Whether a `mod` line above this file, at any depth, is under a condition. */
async function isOptionalFile(
  path: string,
  read: (path: string) => Promise<string>,
): Promise<boolean> {
  const names = path.replace(/(?:\/mod)?\.rs$/, "").split("/");
  for (const [depth, name] of names.entries()) {
    const folder = names.slice(0, depth).join("/");
    for (const ending of [".rs", "/mod.rs", "/lib.rs", "/main.rs"]) {
      const text = depth > 0 ? await read(folder + ending) : "";
      const tree = text.includes("[cfg(") ? await parse(folder + ending, text) : undefined;
      const declares = (item: SyntaxNode) => item.child("ModItem")?.child("BoundIdentifier")?.text;
      if (tree?.root.children.some((item) => declares(item) === name && isOptional(item)))
        return true;
    }
  }
  return false;
}

export const rust: Dialect = {
  true: "true",
  false: "false",
  truthy: false,
  blocks: ["SourceFile", "Block", "DeclarationList", "MatchBlock"],
  functions,
  strings: ["String", "RawString"],
  numbers: ["Integer"],
  methods: methods(
    "starts_with/ends_with any/all min/max is_some/is_none is_ok/is_err first/last",
    "trim trim_start trim_end",
  ),

  inert(node) {
    if (node.is("AttributeItem")) {
      return node.children.some(
        (child) => child.is("Attribute") && /\(test\)|\btest\]/.test(child.text),
      );
    }
    // An array's length and a tuple's field are not values, and `&1` outlives its statement.
    if (node.parent?.is("ArrayExpression") && node.parent.text.includes(";")) return true;
    if (node.is("Integer") && node.parent?.is("FieldExpression", "ReferenceExpression"))
      return true;
    if (node.is("String") && node.previous?.is("extern")) return true;
    return inertTypes.test(node.type);
  },

  unwirable: (node) =>
    node.is("FunctionItem") && node.child("const")
      ? "a const fn cannot be broken at run time"
      : undefined,

  isOptional,
  isOptionalFile,

  isCondition: (node) =>
    node.parent?.is("LetChain")
      ? !node.is("LetDeclaration", "LogicOp")
      : node.previous?.is("if", "while") === true && !node.is("LetDeclaration", "LetChain"),

  watch(node, on) {
    const { parent } = node;
    if (parent?.is("Block")) {
      const runs = node.is("ExpressionStatement", "LetDeclaration", "MacroInvocation");
      const never = /^(?:unreachable|debug_assert)/.test(node.text);
      return runs && !never && !node.child("Attribute") ? [`${on}; `, ""] : undefined;
    }
    const branch = (parent?.is("MatchArm") && node === parent.last) || node.previous?.is("else");
    const runs = branch && !node.is("Block") && !node.text.startsWith("unreachable!");
    return runs ? [`{ ${on}; `, " }"] : undefined;
  },

  removal(node) {
    const { first } = node;
    if (!node.is("ExpressionStatement") || !first || !node.text.endsWith(";")) return undefined;
    // `name = value` may be what initialises the name.
    const assigns = first.is("AssignmentExpression") && !/^\w+ = /.test(first.text);
    const calls = callOf(first) || first.is("TryExpression", "AwaitExpression");
    return assigns || calls ? "" : undefined;
  },

  skip: (on) => [`if !${on} { `, " }"],

  blank(node) {
    if (!isReturned(node)) return undefined;
    const owner = node.closest((up) => up.is(...functions));
    return owner?.is("FunctionItem") ? blankOf(owner.last?.previous?.text ?? "") : undefined;
  },

  // A branch drops its temporaries, so a chain of calls that may borrow from one stays whole.
  host: (node) =>
    node.closest(
      (up) =>
        up.parent?.first !== up ||
        !up.parent.is("FieldExpression", "CallExpression", "ReferenceExpression") ||
        (up.parent.is("FieldExpression") && !up.parent.next?.is("ArgList")),
    ),

  choose: (on, broken) => [`(if ${on} { ${broken} } else { `, " })"],
};
