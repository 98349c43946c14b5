import type { Language } from "./grammars.ts";

export type DeclarationKind = "function" | "type" | "value";

/** Which of a grammar's nodes an outline is made of. */
export interface Vocabulary {
  declarations: Map<string, DeclarationKind>;
  /** Children that can give a declaration its name. The first of them does. */
  names: Set<string>;
  references: Set<string>;
  imports: Set<string>;
}

type Words = Record<DeclarationKind | "names" | "references" | "imports", string>;

function vocabulary(words: Words): Vocabulary {
  const kinds = (["function", "type", "value"] as const).flatMap((kind) =>
    words[kind].split(" ").map((type) => [type, kind] as const),
  );
  return {
    declarations: new Map(kinds),
    names: new Set(words.names.split(" ")),
    references: new Set(words.references.split(" ")),
    imports: new Set(words.imports.split(" ")),
  };
}

export const vocabularies: Record<Language, Vocabulary> = {
  javascript: vocabulary({
    function: "FunctionDeclaration MethodDeclaration MethodType FunctionExpression ArrowFunction",
    type: "ClassDeclaration ClassExpression InterfaceDeclaration TypeAliasDeclaration EnumDeclaration",
    value: "VariableDeclaration PropertyDeclaration Property AssignmentExpression",
    names: "VariableDefinition TypeDefinition PropertyDefinition PrivatePropertyDefinition",
    references: "VariableName TypeName PropertyName PrivatePropertyName JSXIdentifier",
    imports: "ImportDeclaration",
  }),
  python: vocabulary({
    function: "FunctionDefinition",
    type: "ClassDefinition",
    value: "AssignStatement",
    names: "VariableName",
    references: "VariableName PropertyName",
    imports: "ImportStatement",
  }),
  go: vocabulary({
    function: "FunctionDecl MethodDecl MethodElem FunctionLiteral",
    type: "TypeSpec",
    value: "ConstSpec VarSpec FieldDecl",
    names: "DefName FieldName",
    references: "VariableName TypeName FieldName",
    imports: "ImportSpec",
  }),
  rust: vocabulary({
    function: "FunctionItem MacroDefinition",
    type: "StructItem EnumItem UnionItem TypeItem TraitItem ImplItem",
    value: "ConstItem StaticItem",
    names: "BoundIdentifier TypeIdentifier Identifier",
    references: "Identifier TypeIdentifier FieldIdentifier ScopeIdentifier",
    imports: "UseDeclaration",
  }),
  java: vocabulary({
    function: "MethodDeclaration ConstructorDeclaration",
    type: "ClassDeclaration InterfaceDeclaration EnumDeclaration RecordDeclaration AnnotationTypeDeclaration",
    value: "FieldDeclaration ConstantDeclaration EnumConstant",
    names: "Definition",
    references: "Identifier TypeName",
    imports: "ImportDeclaration",
  }),
};
