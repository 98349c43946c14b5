import type { SyntaxNode } from "../../../platform/syntax/tree.ts";
import { type Dialect, isBracketedCondition, methods, watchInBraces } from "./dialect.ts";

const blocks = ["Block", "ConstructorBody", "SwitchBlock", "ClassBody"];
const functions = ["MethodDeclaration", "ConstructorDeclaration", "LambdaExpression"];

/** A final variable's value may be a constant that a `case` or an annotation needs. */
const isConstant = (node: SyntaxNode) =>
  node.is("VariableDeclarator") &&
  (node.parent?.is("ConstantDeclaration") || node.parent?.child("Modifiers")?.child("final")) &&
  !node.find((part) => part.is("ArgumentList", "LambdaExpression", "ArrayAccess"));

/** The compiler follows what a condition binds or assigns, but not through a switch. */
const bindsName = (node: SyntaxNode) =>
  node.find((part) => part.is("TypePattern", "AssignmentExpression")) !== undefined;

export const java: Dialect = {
  true: "true",
  false: "false",
  truthy: false,
  blocks,
  functions,
  strings: ["StringLiteral"],
  numbers: ["IntegerLiteral"],
  methods: methods(
    "startsWith/endsWith anyMatch/allMatch min/max floor/ceil indexOf/lastIndexOf",
    "trim strip toLowerCase toUpperCase filter sorted distinct",
  ),

  inert(node) {
    // A literal narrows to a byte, short or char only while it is a constant.
    if (node.is("IntegerLiteral")) return !node.parent?.is("BinaryExpression", "ArgumentList");
    const declares = /Annotation|^(?:SwitchLabel|AssertStatement|(?:Import|Module)Declaration)$/;
    return declares.test(node.type) || Boolean(isConstant(node));
  },

  isCondition: isBracketedCondition,

  watch(node, on) {
    if (node.is("LocalVariableDeclaration")) {
      return node.parent?.is(...blocks) ? [`${on}; `, ""] : undefined;
    }
    // After `case … ->`, an expression may be the switch's value.
    if (!node.type.endsWith("Statement") || node.parent?.is("SwitchRule")) return undefined;
    return watchInBraces(node, on, blocks);
  },

  removal(node) {
    if (!node.is("ExpressionStatement") || node.parent?.is("SwitchRule", "LabeledStatement")) {
      return undefined;
    }
    // `name = value` may be what initialises a local, or a constructor's final field.
    const inMethod = node.closest((up) => up.is(...functions))?.is("MethodDeclaration");
    const initialises = inMethod ? /^\w+\s*=/ : /^(?:this\.)?\w+\s*=/;
    if (initialises.test(node.text)) return undefined;
    return node.parent?.is(...blocks) ? "" : "{}";
  },

  skip: (on) => [`if (!${on}) `, ""],

  blank(node) {
    if (!node.previous?.is("return")) return undefined;
    const owner = node.closest((up) => up.is(...functions));
    if (!owner?.is("MethodDeclaration")) return undefined;

    const type = owner.child("Definition")?.previous;
    if (!type?.is("PrimitiveType")) return "null";
    return { boolean: "false", int: "0", long: "0L", double: "0.0" }[type.text];
  },

  host(node) {
    const mustBeCall = node.parent?.is("ExpressionStatement", "LambdaExpression", "ForSpec");
    return bindsName(node) || (mustBeCall && node.is("MethodInvocation")) ? undefined : node;
  },

  choose: (on, broken) => [`(${on} ? (${broken}) : (`, "))"],
};
