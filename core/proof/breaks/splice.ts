import type { Span } from "../../platform/syntax/tree.ts";
import type { Wrap } from "./dialects/dialect.ts";

export interface Wrapping {
  around: Span;
  wrap: Wrap;
}

/** Wrappings must nest. Of two around the same span, the earlier goes outside. */
export function splice(source: string, wrappings: Wrapping[]): string {
  const open: Wrapping[] = [];
  let text = "";
  let copied = 0;

  function write(offset: number, insert: string) {
    text += source.slice(copied, offset) + insert;
    copied = offset;
  }

  function closeUpTo(offset: number) {
    for (let last = open.at(-1); last && last.around.to <= offset; last = open.at(-1)) {
      write(last.around.to, last.wrap[1]);
      open.pop();
    }
  }

  const outerFirst = ({ around: a }: Wrapping, { around: b }: Wrapping) =>
    a.from - b.from || b.to - a.to;
  for (const wrapping of wrappings.toSorted(outerFirst)) {
    closeUpTo(wrapping.around.from);
    write(wrapping.around.from, wrapping.wrap[0]);
    open.push(wrapping);
  }
  closeUpTo(source.length);
  return text + source.slice(copied);
}
