import type { Child } from "hono/jsx";
import { cite } from "../../../core/platform/wording.ts";

interface Place {
  path: string;
  startLine: number;
  endLine: number;
}

/** Characters that would make code read differently from how it runs. */
const unseen = /([\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069])/;

function revealed(text: string): Child {
  return text.split(unseen).map((part, index) => {
    if (index % 2 === 0) return part;
    return <span class="hidden-character">U+{part.charCodeAt(0).toString(16).toUpperCase()}</span>;
  });
}

export function Line(props: { numbers: (number | null)[]; text: string; tone?: string }) {
  return (
    <div class={props.tone ? `line ${props.tone}` : "line"}>
      {props.numbers.map((number) => (
        <i>{number}</i>
      ))}
      <span>{revealed(props.text)}</span>
    </div>
  );
}

export function Quote({ of }: { of: Place & { quote: string; side?: string | null } }) {
  return (
    <figure class="listing">
      <figcaption>
        {cite(of, "–")}
        {of.side === "old" && <span class="muted"> (removed)</span>}
      </figcaption>
      {of.quote.split("\n").map((text, index) => (
        <Line numbers={[of.startLine + index]} text={text} />
      ))}
    </figure>
  );
}
