import type { Child } from "hono/jsx";
import { fromMarkdown } from "mdast-util-from-markdown";
import { consoleLimits } from "../../../core/limits/console.ts";
import { Outside } from "./parts.tsx";

type Node = ReturnType<typeof fromMarkdown>["children"][number];

const deepest = 16;
const taskBox = /^\[[ xX]\] /;

/** Each node becomes one of our own elements. HTML stays text, and a picture is never fetched. */
function draw(node: Node, source: string, depth: number): Child {
  const written = (): string =>
    source.slice(node.position?.start.offset, node.position?.end.offset);
  if (depth > deepest) return written();
  const inner =
    "children" in node ? node.children.map((child) => draw(child, source, depth + 1)) : [];

  switch (node.type) {
    case "text":
      return node.value.replace(taskBox, (box) => (box === "[ ] " ? "☐ " : "☑ "));
    case "paragraph":
      return <p>{inner}</p>;
    case "heading":
      return <p class="subhead">{inner}</p>;
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{inner}</ol> : <ul>{inner}</ul>;
    case "listItem":
      return (
        <li class={taskBox.test(written().replace(/^\S+\s+/, "")) ? "task" : undefined}>{inner}</li>
      );
    case "blockquote":
      return <blockquote>{inner}</blockquote>;
    case "emphasis":
      return <em>{inner}</em>;
    case "strong":
      return <strong>{inner}</strong>;
    case "inlineCode":
      return <code>{node.value}</code>;
    case "code":
      return <pre>{node.value}</pre>;
    case "link":
      return <Outside href={node.url}>{inner}</Outside>;
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    default:
      return written();
  }
}

export function Markdown({ text }: { text: string }) {
  if (text.length > consoleLimits.markdownCharacters) return <p class="written">{text}</p>;
  return <div class="prose">{fromMarkdown(text).children.map((node) => draw(node, text, 0))}</div>;
}
