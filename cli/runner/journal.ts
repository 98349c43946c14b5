import { mask } from "../../core/sources/masking.ts";
import { printable } from "../terminal/output.ts";

/** The runner's log: a line for each event, masked, since much of it is an agent's own output. */
export type Journal = (event: string, text: string, reference?: string) => void;

export function openJournal(json = false): Journal {
  return (event, text, reference) => {
    const at = new Date().toISOString();
    const line = json
      ? JSON.stringify({ at, event, reference, text: mask(text) })
      : printable(
          `${at.slice(11, 19)} ${reference ?? "runner"}${event === "output" ? " |" : ":"} ${mask(text)}`,
        );
    console.log(line);
  };
}
