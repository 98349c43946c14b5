import type { SyntaxNode } from "../../platform/syntax/tree.ts";
import { callOf, type Dialect, operatorOf } from "./dialects/dialect.ts";

const logging =
  /(?:^|\.)_?(?:console|log|logger|logging|slog|warnings|LOG|LOGGER|Log|Logger)\.\w+$|^(?:debug|log|warn|System\.(?:out|err)\.\w+)$|\.printStackTrace$/;
const loggingMacro = /^(?:\w+::)?(?:trace|debug|info|warn|error|eprintln|dbg)!/;
/** Calls that change how fast code runs, and not what it gives. */
const tuning =
  /\b(?:[sS]leep|Grow|reserve|with_capacity|ensureCapacity|shrink_to_fit|require|getLogger|Symbol)$|^(?:make|cast|typing\.cast|new StringBuilder)$/;
const messaging =
  /(?:Error|Exception|Warning|\bErrorf|errors\.(?:New|Wrapf?)|\bpanic|\.expect|requireNonNull)$/;

function isLogging(node: SyntaxNode): boolean {
  if (node.is("ExpressionStatement", "ExprStatement")) return !!node.first && isLogging(node.first);
  if (node.is("MacroInvocation")) return loggingMacro.test(node.text);
  return logging.test(callOf(node)?.callee ?? "");
}

/** Code that nobody would write a test for: logging, and an `if` that guards nothing else. */
export function isArid(node: SyntaxNode, dialect: Dialect): boolean {
  if (!node.is("IfStatement", "IfExpression")) return isLogging(node);

  const branches = node.children.slice(2).filter((child) => !child.is("else"));
  const statements = branches.flatMap((child) =>
    child.is(...dialect.blocks) ? child.children : [child],
  );
  return statements.length > 0 && statements.every((statement) => isArid(statement, dialect));
}

/** Code that a test should run, but whose details it need not pin: messages, sizes and pauses. */
export function isIncidental(node: SyntaxNode): boolean {
  if (node.is("ThrowStatement", "RaiseStatement")) return true;
  if (node.is("ExpressionStatement", "ExprStatement")) {
    return tuning.test((node.first && callOf(node.first)?.callee) ?? "");
  }
  const callee = node.parent?.last === node ? callOf(node.parent)?.callee : undefined;
  return callee !== undefined && (tuning.test(callee) || messaging.test(callee));
}

/** Words for people, which change freely. */
export const isProse = (text: string) => /[a-z]{2} [a-z]{1,20} [a-z]{2}/i.test(text);

/** Whether a cache is being asked or filled. Without it the results are the same. */
export function isCaching(node: SyntaxNode): boolean {
  const mentions = (text: string) => text.split(/cache|memo(?!r)/i, 21).length - 1;
  // In a file that is about caching, that is the behaviour.
  return mentions(node.text.slice(0, 60)) > 0 && mentions(node.source) < 20;
}

/** Whether a number is a size, a delay or a limit, for which one more would do as well. */
export function isTuned(number: SyntaxNode): boolean {
  const before = number.source.slice(Math.max(0, number.from - 60), number.from);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  return /time|delay|interval|wait|retr|ttl|ms\b|size|capacity|buf|max|limit/i.test(line);
}

/** Whether a number is given back beside a negative one, as by a comparator, so only its sign counts. */
export function isSign(number: SyntaxNode, dialect: Dialect): boolean {
  const { parent } = number;
  if (number.text !== "1" || !parent) return false;
  if (/^(?:Conditional|Ternary)/.test(parent.type))
    return parent.children.some(({ text }) => text === "-1");

  const givesNegative = (node: SyntaxNode) => node.text === "-1" && node.previous?.is("return");
  const scope = number.closest((up) => up.is(...dialect.functions));
  return number.previous?.is("return") === true && scope?.find(givesNegative) !== undefined;
}

/** Whether a search is only asked if it found anything, which is the same from either end. */
export function onlyAsksPresence(call: SyntaxNode): boolean {
  const { parent } = call;
  const test = `${operatorOf(parent)} ${parent?.last?.text}`;
  return parent?.first === call && /^(?:(?:[=!]==?|>) -1|(?:<|>=) 0)$/.test(test);
}

/** Whether it makes no difference which way an ordering goes when its sides are equal. */
export function tieIsMoot(comparison: SyntaxNode, dialect: Dialect): boolean {
  const [left, right] = [comparison.first?.text, comparison.last?.text];
  const hasBoth = (a?: SyntaxNode, b?: SyntaxNode) =>
    (a?.text === left && b?.text === right) || (a?.text === right && b?.text === left);

  // The larger or the smaller of the two is being picked.
  const choice = comparison.closest((up) => /^(?:If|Conditional|Ternary)/.test(up.type));
  const values = choice?.children.filter((child) => child.text === left || child.text === right);
  if (values?.length === 2) return true;
  if (choice?.find((node) => node.type.startsWith("Assign") && hasBoth(node.first, node.last))) {
    return true;
  }

  // The same two were compared before, which has dealt with a tie.
  const scope = comparison.closest((up) => up.is(...dialect.functions));
  const settles = (node: SyntaxNode) =>
    node.to < comparison.from &&
    /^(?:[=!]==?|[<>]=)$/.test(operatorOf(node)) &&
    hasBoth(node.first, node.last);
  return scope?.find(settles) !== undefined;
}

/** Whether a loop's condition reads what this statement steps. Without it, a test would only hang. */
export function drivesLoop(node: SyntaxNode, dialect: Dialect): boolean {
  const loop = node.closest((up) => /^(?:While|Do|For)(?:Statement|Expression)$/.test(up.type));
  const head = loop?.children.filter((child) => !child.is(...dialect.blocks) && child !== node);
  const name = /^\W{0,2}([\w.]+)\s?(?:\+\+|--|[-+*/]?=)/.exec(node.text)?.[1];
  return head?.some((part) => part.find((word) => word.text === name)) === true;
}
