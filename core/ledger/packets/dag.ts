import * as z from "zod";
import { isRefusal, type Refusal, refuse } from "../../platform/api/refusal.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import type { MarkdownNode } from "../../platform/markdown.ts";
import { inDependencyOrder } from "../requirements/graph.ts";
import {
  type Block,
  checkbox,
  itemsIn,
  namesIn,
  oneLine,
  outlineOf,
  ownText,
} from "../requirements/outline.ts";
import type { Words } from "../requirements/words.ts";

/** What must happen. A ticked box is a step like any other: the graph never says that it has. */
export const dagNode = z.object({
  id: z.string(),
  title: z.string(),
  dependsOn: z.array(z.string()),
  artifacts: z.array(z.object({ path: z.string(), kind: z.enum(["file", "test"]) })),
});
type DagNode = z.infer<typeof dagNode>;

interface Step {
  id: string;
  title: string;
  /** The names after "depends on". Set off by punctuation, they must be steps; else they may be prose. */
  note: { names: string; setOff: boolean; rest: string } | null;
}

const labelled = /^(?:\*\*)?(?:(?:step|task) )?([a-z]{0,8}-?\d+(?:\.\d+)*)[:.)](?:\*\*)? /i;
const dependsNote = /([([;,–—] ?|- )?\bdepends on:? ([^)\]]+)[)\]]?/i;

function stepOf(item: MarkdownNode, index: number): Step {
  const below = item.children.flatMap((child) => (child.type === "list" ? child.children : []));
  const notes = below.map(ownText).filter((text) => /^depends on/i.test(text));
  const text = oneLine([ownText(item), ...notes].join("; ")).replace(checkbox, "");
  const title = text.replace(labelled, "");
  const note = dependsNote.exec(title);
  return {
    id: labelled.exec(text)?.[1] ?? String(index + 1),
    title,
    note: note && {
      names: (note[2] ?? "").replaceAll(/depends on:?|\.$/gi, ""),
      setOff: note[1] !== undefined,
      rest: oneLine(title.replace(dependsNote, "")),
    },
  };
}

function stepsOf(outline: Block[]): Step[] {
  const listsOfPaths = ["Files Created", "Tests"];
  const items = outline.flatMap(({ node, section }) => {
    if (node.type !== "list" || listsOfPaths.includes(section ?? "")) return [];
    const plain = new Set(section === "Tasks" ? node.children : []);
    return itemsIn(node).filter((item) => plain.has(item) || checkbox.test(ownText(item)));
  });
  return items.map(stepOf);
}

function comparable(name: string): string {
  const plain = name.toLowerCase().replaceAll(/["`]/g, "").trim();
  return plain.replaceAll(/^((steps?|tasks?) )?#?|\.$/g, "");
}

function nodeOf({ id, title, note }: Step, ids: Map<string, string>): DagNode | Refusal {
  const whole = note && ids.has(comparable(note.names));
  const names = (whole ? [note.names] : (note?.names.split(/[,;&]| and /) ?? [])).map(comparable);
  const unknown = names.find((name) => name !== "" && !ids.has(name));
  if (note?.setOff && unknown) {
    const detail = `Step ${id} depends on "${unknown}", which is not a step of the task list.`;
    return refuse("unprocessable", "unknown_step", detail);
  }
  if (!note || unknown) return { id, title, dependsOn: [], artifacts: [] };
  const dependsOn = [...new Set(names.flatMap((name) => ids.get(name) ?? []))];
  return { id, title: note.rest, dependsOn, artifacts: [] };
}

function ordered(steps: Step[]): DagNode[] | Refusal {
  const repeated = steps.find((step, index) => steps.findIndex(({ id }) => id === step.id) < index);
  if (repeated) {
    return refuse("unprocessable", "repeated_step", `Two steps are numbered ${repeated.id}.`);
  }

  const ids = new Map([
    ...steps.map(({ id, title, note }) => [comparable(note?.rest ?? title), id] as const),
    ...steps.map(({ id }) => [comparable(id), id] as const),
  ]);
  const nodes = new Map<string, DagNode>();
  for (const step of steps) {
    const node = nodeOf(step, ids);
    if (isRefusal(node)) return node;
    nodes.set(node.id, node);
  }

  const sorted = inDependencyOrder(new Map([...nodes].map(([id, node]) => [id, node.dependsOn])));
  if ("order" in sorted) return sorted.order.flatMap((id) => nodes.get(id) ?? []);
  const named = sorted.cycle.map((id) => `${id} (${nodes.get(id)?.title})`).join(" → ");
  return refuse("unprocessable", "step_cycle", `Steps depend on each other: ${named}.`, sorted);
}

function wordsOf(title: string): Set<string> {
  return new Set(title.split(/[\s`"',;:()]+/).map((word) => word.replace(/\.$/, "")));
}

/** The body's steps in an order that can be followed. With no task list, the title is the one step. */
export function dagOf({ title, body }: Pick<Words, "title" | "body">): DagNode[] | Refusal {
  const outline = outlineOf(body);
  const steps = stepsOf(outline);
  if (steps.length > ledgerLimits.steps) {
    const detail = `The task list has ${steps.length} steps; the limit is ${ledgerLimits.steps}.`;
    return refuse("unprocessable", "too_many_steps", detail);
  }
  const nodes = ordered(steps.length > 0 ? steps : [{ id: "1", title, note: null }]);
  if (isRefusal(nodes)) return nodes;

  const artifacts = [
    ...namesIn(outline, "Files Created").map((path) => ({ path, kind: "file" as const })),
    ...namesIn(outline, "Tests").map((path) => ({ path, kind: "test" as const })),
  ];
  const words = nodes.map((node) => wordsOf(node.title));
  const seen = new Set<string>();
  for (const artifact of artifacts.filter(
    ({ path }) => !path.includes(" ") || path.includes("/"),
  )) {
    const key = `${artifact.kind}:${artifact.path}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const naming = nodes.filter((_, index) => words[index]?.has(artifact.path));
    for (const node of naming.length > 0 ? naming : nodes.slice(-1)) node.artifacts.push(artifact);
  }
  return nodes;
}
