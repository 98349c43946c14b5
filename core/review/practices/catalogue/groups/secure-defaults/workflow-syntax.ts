import {
  Binary,
  ContextAccess,
  type Expr,
  FunctionCall,
  Grouping,
  IndexAccess,
  Literal,
  Logical,
  Unary,
} from "@actions/expressions/ast";
import { Lexer } from "@actions/expressions/lexer";
import { Parser } from "@actions/expressions/parser";
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument } from "yaml";

/** What anyone who can open an issue or a pull request writes. `*` is any element of a list. */
const outsideText = [
  "head_ref",
  ...["issue", "pull_request", "discussion"].flatMap((on) => [
    `event.${on}.title`,
    `event.${on}.body`,
  ]),
  ...["comment", "review", "review_comment", "answer"].map((on) => `event.${on}.body`),
  ...["title", "body"].map((field) => `event.changes.${field}.from`),
  ...["path", "diff_hunk"].map((field) => `event.comment.${field}`),
  ...["ref", "label", "repo.default_branch", "repo.description", "repo.homepage"].map(
    (field) => `event.pull_request.head.${field}`,
  ),
  ...[
    "head_commit",
    "commits.*",
    "workflow_run.head_commit",
    "check_suite.head_commit",
    "merge_group.head_commit",
  ].flatMap((commit) =>
    ["message", "author.name", "author.email", "committer.name", "committer.email"].map(
      (field) => `event.${commit}.${field}`,
    ),
  ),
  ...["workflow_run", "check_suite", "check_run.check_suite"].flatMap((run) => [
    `event.${run}.head_branch`,
    `event.${run}.pull_requests.*.head.ref`,
  ]),
  "event.workflow_run.display_title",
  "event.workflow_run.head_repository.description",
  "event.forkee.description",
  ...["page_name", "title", "summary"].map((field) => `event.pages.*.${field}`),
].map((path) => ["github", ...path.split(".")]);

const contexts =
  "github gitea forgejo env vars job jobs steps runner secrets strategy matrix needs inputs".split(
    " ",
  );
const statusFunctions = ["always", "success", "failure", "cancelled", "hashFiles"].map((name) => ({
  name,
  minArgs: 0,
  maxArgs: 255,
}));
const passesTextOn = new Set(["tojson", "fromjson", "format", "join", "case"]);

type Path = string[];

/** The values whose text can end up in an expression's result. A comparison gives only a boolean. */
function pathsIn(expression: Expr, whole = false): { path: Path; whole: boolean }[] {
  if (expression instanceof Unary || expression instanceof Binary) return [];
  if (expression instanceof Grouping) return pathsIn(expression.group, whole);
  if (expression instanceof Logical) {
    // `a && b` gives `a` only when that is empty.
    const { operator, args } = expression;
    return (operator.lexeme === "&&" ? args.slice(-1) : args).flatMap((one) => pathsIn(one, whole));
  }
  if (expression instanceof FunctionCall) {
    const name = expression.functionName.lexeme.toLowerCase();
    if (!passesTextOn.has(name)) return [];
    const { args } = expression;
    const results =
      name === "case" ? args.filter((_, at) => at % 2 || at === args.length - 1) : args;
    return results.flatMap((one) => pathsIn(one, whole || name === "tojson"));
  }
  if (expression instanceof ContextAccess) {
    const name = expression.name.lexeme.toLowerCase();
    return [{ path: [name === "gitea" || name === "forgejo" ? "github" : name], whole }];
  }
  if (!(expression instanceof IndexAccess)) return [];

  const { expr, index } = expression;
  const key = index instanceof Literal ? index.literal.coerceString().toLowerCase() : "*";
  return pathsIn(expr, whole).map((one) => ({ ...one, path: [...one.path, key] }));
}

/** An object prints as "Object", unless it is made into JSON `whole`. */
function reaches(path: Path, whole: boolean, text: Path): boolean {
  if (path.length < text.length && !whole) return false;
  return text.every((key, at) => [undefined, "*", key].includes(path[at]) || key === "*");
}

function valuesOf(source: string): ReturnType<typeof pathsIn> {
  try {
    const parsed = new Parser(new Lexer(source).lex().tokens, contexts, statusFunctions).parse();
    return parsed ? pathsIn(parsed) : [];
  } catch {
    // The forge refuses to run a workflow with an expression that does not parse.
    return [];
  }
}

/** Each `${{ }}` with its offset. The closing braces may also stand inside a string. */
function* expressionsIn(text: string): Generator<{ source: string; at: number }> {
  for (let at = text.indexOf("${{"); at >= 0; ) {
    let end = at + 3;
    for (let quoted = false; end < text.length && (quoted || !text.startsWith("}}", end)); end++) {
      if (text[end] === "'") quoted = !quoted;
    }
    yield { source: text.slice(at + 3, end), at };
    at = text.indexOf("${{", end);
  }
}

/** Outside text that is pasted into a program, by line of the text that was read, from 1. */
interface Pasting {
  lines: number[];
  /** The lines of the `env`, `matrix` or `outputs` entry that it came through, if any. */
  through: number[];
}

export interface WorkflowReading {
  pastings: Pasting[];
  /** Lines with outside text whose key was not in what was read. */
  unplaced: number[];
}

/** Names such as `env.title`, with the lines that give them outside text, innermost scope first. */
type Carriers = Map<string, number[]>[];

const programInputs =
  /^(?:script|inlinescript|commands?|cmd|run|pre-commands|post-commands|runcmd|on_retry_command)$/i;

/** Reads a workflow or an action, or a hunk of one, for text that is expanded before a shell starts. */
export function readWorkflow(text: string): WorkflowReading {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    uniqueKeys: false,
    schema: "failsafe",
    prettyErrors: false,
  });
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const anchors = new Map<string, Pasting[]>();
  const pastings = new Set<Pasting[]>();
  const placed = new Set<Pasting[]>();

  function outsideIn(source: string, start: number, carriers: Carriers): Pasting[] {
    return [...expressionsIn(source)].flatMap((expression) => {
      const first = lineAt(start + expression.at);
      const count = expression.source.split("\n").length;
      const lines = Array.from({ length: count }, (_, index) => first + index);
      const values = valuesOf(expression.source);
      const holds = (held: Path) => values.some(({ path, whole }) => reaches(path, whole, held));
      if (outsideText.some(holds)) return { lines, through: [] };

      const through = values.flatMap(({ path }) => {
        const name = path.slice(0, path[0] === "needs" ? 4 : 2).join(".");
        return carriers.find((scope) => scope.has(name))?.get(name) ?? [];
      });
      return through.length > 0 ? { lines, through } : [];
    });
  }

  function outsideOf(node: unknown, carriers: Carriers): Pasting[] {
    if (isAlias(node)) return anchors.get(node.source) ?? [];
    if (isSeq(node))
      return node.items.filter(isScalar).flatMap((item) => outsideOf(item, carriers));
    if (!isScalar(node) || !node.range) return [];

    const [start, end] = node.range;
    const written = text.slice(start, end);
    // Unescaping keeps the lines, which is all that is taken from the offsets.
    const source = node.type === "QUOTE_SINGLE" ? written.replaceAll("''", "' ") : written;
    return outsideIn(source, start, carriers);
  }

  function carriedBy(name: string, entries: unknown, outer: Carriers): Carriers {
    if (!isMap(entries)) return outer;

    const scope = new Map<string, number[]>();
    for (const { key, value } of entries.items) {
      const lines = outsideOf(value, outer)[0]?.lines.slice(0, 1) ?? [];
      scope.set(`${name}.${String(key).toLowerCase()}`, lines);
      if (lines.length > 0) scope.set(name, lines);
    }
    return [scope, ...outer];
  }

  function walk(node: unknown, parentKey: string, outer: Carriers): void {
    if (isScalar(node) && node.anchor) anchors.set(node.anchor, outsideOf(node, outer));
    if (isSeq(node)) for (const item of node.items) walk(item, parentKey, outer);
    if (!isMap(node)) return;

    const inMatrix = carriedBy("matrix", node.getIn(["strategy", "matrix"]), outer);
    const carriers = carriedBy("env", node.get("env"), inMatrix);
    for (const { key, value } of node.items) {
      const name = String(key);
      const isProgram =
        parentKey === "with"
          ? programInputs.test(name)
          : parentKey !== "env" && /^(?:run|script|shell)$/.test(name);
      const found = outsideOf(value, carriers);
      if (isProgram) pastings.add(found);
      if (/^[\w-]+$/.test(name)) placed.add(found);
      walk(value, name, carriers);
    }
  }

  const jobs = document.get("jobs");
  const outputs = (isMap(jobs) ? jobs.items : []).flatMap(({ key, value }) => {
    const name = `needs.${String(key).toLowerCase()}.outputs`;
    return carriedBy(name, isMap(value) && value.get("outputs"), []).flatMap((scope) => [...scope]);
  });
  walk(document.contents, "", [new Map(outputs)]);
  const linesOf = (found: Pasting[]) => found.flatMap(({ lines }) => lines);
  const keyed = new Set(linesOf([...placed].flat()));
  const unplaced = linesOf(outsideIn(text, 0, [])).filter((line) => !keyed.has(line));
  return { pastings: [...pastings].flat(), unplaced };
}
