import type { SyntaxNode, Tree } from "@lezer/common";
import type { Steps } from "../steps.ts";
import { parseBounded } from "./bounded.ts";
import { type DeclarationKind, type Vocabulary, vocabularies } from "./declarations.ts";
import { grammarOf, type Language } from "./grammars.ts";
import { lineFinder } from "./tree.ts";

/** From 1, with both ends included. */
export interface Lines {
  first: number;
  last: number;
}

export interface Declaration extends Lines {
  kind: DeclarationKind;
  /** Null unless code elsewhere can name it, as it cannot a closure or a local. */
  name: string | null;
  /** The line of its name. Decorators come before it. */
  heading: number;
  /** The type or object that it is a member of. */
  owner: string | null;
}

export interface Reference {
  line: number;
  /** The word before its `.` or `::`, "" if that is an expression, and null if it stands alone. */
  qualifier: string | null;
}

export interface Import extends Lines {
  /** The names, and the parts of the path. */
  words: Set<string>;
}

/** What a file declares and names, without its tree. */
export interface Outline {
  language: Language;
  /** Each comes before those that it holds. */
  declarations: Declaration[];
  references: Map<string, Reference[]>;
  imports: Import[];
}

const entriesAtMost = { declarations: 3000, imports: 150, importedWords: 1500 };
/** Real code has a name in about 15 characters, and a long file a new one in about 150. */
const charactersPer = { reference: 8, name: 60 };
const longestName = 100;
const longestImport = 4000;
const nodesPerStep = 20_000;

function qualifierAt(text: string, offset: number): string | null {
  const before = text.slice(Math.max(0, offset - longestName), offset);
  const separator = [".", "::"].find((each) => before.endsWith(each));
  if (!separator || before.endsWith("..")) return null;

  const end = before.length - separator.length - (before.endsWith("?.") ? 1 : 0);
  let start = end;
  while (/[\w$]/.test(before[start - 1] ?? "")) start--;
  return before.slice(start, end);
}

function nameNodeOf(node: SyntaxNode, { names }: Vocabulary): SyntaxNode | null {
  if (node.name === "ImplItem") {
    const type = node.getChild("DeclarationList")?.prevSibling;
    return (type?.name === "GenericType" ? type.firstChild : type) ?? null;
  }
  // `exports.name = …` and `Type.prototype.name = …`
  if (node.name === "AssignmentExpression")
    return node.firstChild?.getChild("PropertyName") ?? null;
  if (node.name === "AssignStatement") return node.getChild("VariableName", null, "AssignOp");

  const holder = node.getChild("VariableDeclarator") ?? node;
  for (let child = holder.firstChild; child; child = child.nextSibling) {
    if (names.has(child.name)) return child;
  }
  return null;
}

function receiverOf(node: SyntaxNode): SyntaxNode | undefined {
  const type = node.name === "MethodDecl" ? node.getChild("Parameters") : null;
  const named = type?.getChild("Parameter")?.lastChild;
  return named?.getChild("TypeName") ?? named ?? undefined;
}

/** A JavaScript value that is a function, such as `const name = () => …` or a method of an object. */
function holdsFunction(node: SyntaxNode): boolean {
  return ["ArrowFunction", "FunctionExpression", "ParamList"].some((type) => node.getChild(type));
}

/** `const name = require("path")`, which CommonJS has in place of an import. */
function requires(node: SyntaxNode, text: string): boolean {
  const value = node.name === "VariableDeclaration" && node.getChild("Equals")?.nextSibling;
  return !!value && text.startsWith("require(", value.from);
}

function* read(tree: Tree, text: string, language: Language): Steps<Outline> {
  const vocabulary = vocabularies[language];
  const outline: Outline = { language, declarations: [], references: new Map(), imports: [] };
  const lineAt = lineFinder(text);
  const wordOf = ({ from, to }: { from: number; to: number }): string =>
    text.slice(from, Math.min(to, from + longestName));
  const linesOf = ({ from, to }: SyntaxNode): Lines => ({
    first: lineAt(from),
    last: lineAt(Math.max(from, to - 1)),
  });

  const open: { to: number; name: string | null; local: boolean }[] = [];
  const names = new Set<number>();
  function declare(node: SyntaxNode, declared: DeclarationKind): void {
    while ((open.at(-1)?.to ?? Infinity) <= node.from) open.pop();
    const outer = open.at(-1);
    const kind = declared === "value" && holdsFunction(node) ? "function" : declared;
    if (kind === "value" && (outer?.local || node.name === "Property")) return;

    const named = nameNodeOf(node, vocabulary);
    const name = named && !outer?.local ? wordOf(named) : null;
    const receiver = receiverOf(node);
    const assigned = named && node.name === "AssignmentExpression" && qualifierAt(text, named.from);
    const holder = assigned && assigned !== "exports" ? assigned : outer?.name;
    const declaresNothing = node.name === "ImplItem" || node.name === "ConstructorDeclaration";
    if (named) names.add(named.from);
    open.push({ to: node.to, name, local: kind === "function" || !!outer?.local });
    outline.declarations.push({
      ...linesOf(node.parent?.name === "DecoratedStatement" ? node.parent : node),
      kind,
      name: declaresNothing ? null : name,
      heading: lineAt((named ?? node).from),
      owner: receiver ? wordOf(receiver) : (holder ?? null),
    });
  }

  let referencesLeft = text.length / charactersPer.reference + 100;
  const namesAtMost = text.length / charactersPer.name + 300;
  let wordsLeft = entriesAtMost.importedWords;
  const cursor = tree.cursor();
  for (let visited = 1, enter = true; cursor.next(enter); visited++) {
    if (visited % nodesPerStep === 0) yield;
    const { name: type, from, to } = cursor;
    const kind = vocabulary.declarations.get(type);
    enter = !vocabulary.imports.has(type) && !(kind && requires(cursor.node, text));

    if (!enter && outline.imports.length < entriesAtMost.imports) {
      const words = text.slice(from, Math.min(to, from + longestImport)).split(/[^\w$*-]+/);
      outline.imports.push({ ...linesOf(cursor.node), words: new Set(words.slice(0, wordsLeft)) });
      wordsLeft = Math.max(0, wordsLeft - words.length);
    } else if (kind && outline.declarations.length < entriesAtMost.declarations) {
      declare(cursor.node, kind);
    } else if (vocabulary.references.has(type) && !names.has(from) && referencesLeft-- > 0) {
      const name = wordOf(cursor);
      const reference = { line: lineAt(from), qualifier: qualifierAt(text, from) };
      const places = outline.references.get(name);
      if (places) places.push(reference);
      else if (outline.references.size < namesAtMost) outline.references.set(name, [reference]);
    }
  }
  return outline;
}

/** The steps end in null for a language with no grammar here, or text that is too costly to parse. */
export async function outlining(path: string, text: string): Promise<Steps<Outline | null>> {
  const grammar = grammarOf(path);
  const parser = await grammar?.load();
  return (function* () {
    const tree = parser && (yield* parseBounded(parser, grammar?.respell?.(text) ?? text));
    return tree && grammar ? yield* read(tree, text, grammar.language) : null;
  })();
}
