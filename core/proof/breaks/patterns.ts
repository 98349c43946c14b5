import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";

export interface PatternEdit {
  from: number;
  to: number;
  replacement: string;
}

const isAnything = (element?: AST.Element) =>
  element?.type === "Quantifier" && element.element.raw === "." && element.max === Infinity;

/**
 * Small faults in a regular expression, loosening ones first, since few tests try what must not
 * match. A pattern that only says yes or no is the same with one repeat fewer at either end.
 */
export function patternEdits(pattern: string, flags: string, onlyTests: boolean): PatternEdit[] {
  const loosening: PatternEdit[] = [];
  const tightening: PatternEdit[] = [];
  const removal = (from: number, to: number) => ({ from, to, replacement: "" });

  let tree: AST.Pattern;
  try {
    // Python's named group, respelled at the same length.
    const source = pattern.replaceAll("(?P<", "(?<P");
    const mode = { unicode: flags.includes("u"), unicodeSets: flags.includes("v") };
    tree = new RegExpParser().parsePattern(source, 0, source.length, mode);
  } catch {
    // Another language's syntax, or none: there is nothing sure to break.
    return [];
  }

  visitRegExpAST(tree, {
    onAssertionEnter(node) {
      if (node.parent.type !== "Alternative" || node.raw === pattern) return;
      const { elements } = node.parent;
      const inward = elements[elements.indexOf(node) + (node.kind === "start" ? 1 : -1)];
      if (!isAnything(inward)) loosening.push(removal(node.start, node.end));
    },
    onQuantifierEnter(node) {
      const atEdge = node.start === 0 || node.end === pattern.length;
      if (!(onlyTests && atEdge)) tightening.push(removal(node.element.end, node.end));
    },
    onAlternativeEnter(node) {
      if (node.parent.alternatives.length < 2 || /\((?!\?[:=!])/.test(node.raw)) return;
      const isFirst = node.parent.alternatives[0] === node;
      tightening.push(removal(node.start - (isFirst ? 0 : 1), node.end + (isFirst ? 1 : 0)));
    },
    onCharacterClassEnter(node) {
      if (node.parent.type !== "Alternative" && node.parent.type !== "Quantifier") return;
      loosening.push({ from: node.start, to: node.end, replacement: "." });
    },
    onCharacterSetEnter(node) {
      if (node.kind === "any" || !["Alternative", "Quantifier"].includes(node.parent.type)) return;
      tightening.push({ from: node.start, to: node.end, replacement: opposite(node.raw) });
    },
  });
  return [...loosening, ...tightening];
}

function opposite(set: string): string {
  const letter = set.charAt(1);
  const other = letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase();
  return `\\${other}${set.slice(2)}`;
}
