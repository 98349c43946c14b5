import type { Child } from "hono/jsx";
import { consoleLimits } from "../../../core/platform/limits.ts";
import { linesOf, type MarkdownNode, parseMarkdown } from "../../../core/platform/markdown.ts";
import { Outside } from "./parts.tsx";

const taskBox = /^\[[ xX]\] /;

/** Each node becomes one of our own elements. HTML stays text, and a picture is never fetched. */
function draw(node: MarkdownNode, lines: string[]): Child {
  const inner = node.children.map((child) => draw(child, lines));

  switch (node.type) {
    case "text":
      return node.text.replace(taskBox, (box) => (box === "[ ] " ? "☐ " : "☑ "));
    case "paragraph":
      return <p>{inner}</p>;
    case "heading":
      return <p class="subhead">{inner}</p>;
    case "list":
      return node.number === null ? <ul>{inner}</ul> : <ol start={node.number}>{inner}</ol>;
    case "item":
      return (
        <li class={taskBox.test(node.children[0]?.text ?? "") ? "task" : undefined}>{inner}</li>
      );
    case "quote":
      return <blockquote>{inner}</blockquote>;
    case "emphasis":
      return <em>{inner}</em>;
    case "strong":
      return <strong>{inner}</strong>;
    case "inlineCode":
      return <code>{node.text}</code>;
    case "code":
      return <pre>{node.text}</pre>;
    case "link":
      return <Outside href={node.url}>{inner}</Outside>;
    case "image":
      return `![${node.text}](${node.url})`;
    case "break":
      return <br />;
    case "rule":
      return <hr />;
    case "html":
      return node.text;
    default:
      // Drawn, a table would lose its surplus cells and a definition would vanish, yet agents read both.
      return <pre>{lines.slice(...node.lines).join("\n")}</pre>;
  }
}

export function Markdown({ text }: { text: string }) {
  if (text.length > consoleLimits.markdownCharacters) return <p class="written">{text}</p>;
  const lines = linesOf(text);
  return <div class="prose">{parseMarkdown(text).map((node) => draw(node, lines))}</div>;
}
