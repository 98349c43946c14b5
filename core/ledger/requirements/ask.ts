import * as z from "zod";
import { maskEvident } from "../../platform/masking/masking.ts";
import { defaultEnvelope, type Envelope, envelope } from "./envelope.ts";
import { wholeRepository } from "./scope.ts";
import { type Filing, filing, label, numberIn, type Words, words } from "./words.ts";

/** Any part of a requirement, as a revision gives it. */
export const revision = z
  .strictObject({ ...words.shape, ...filing.shape, envelope: envelope.partial() })
  .partial();
export type Revision = z.infer<typeof revision>;

/** A new requirement, from any source. */
export const ask = revision.required({ title: true, objective: true }).extend({
  key: label
    .refine((key) => numberIn(key) === null, "REQ-numbers are Assay's to give; choose another key")
    .optional()
    .describe("Asking again with one key returns the first requirement."),
});
export type Ask = z.infer<typeof ask>;

export interface Draft {
  words: Words;
  envelope: Envelope;
  filing: Filing;
}

function overlaid<Shape extends object>(current: Shape, given: Partial<Shape> = {}): Shape {
  const names = Object.keys(current) as (keyof Shape)[];
  const kept = (name: keyof Shape): unknown => (given[name] === undefined ? current : given)[name];
  return Object.fromEntries(names.map((name) => [name, kept(name)])) as Shape;
}

/** These words go to an agent's model. A password that could be an example is part of the ask. */
function withoutCredentials({ title, objective, body, criteria }: Revision): Revision {
  return {
    title: title && maskEvident(title),
    objective: objective && maskEvident(objective),
    body: body && maskEvident(body),
    criteria: criteria?.map(({ text, check }) => ({ text: maskEvident(text), check })),
  };
}

export function revised(draft: Draft, changes: Revision): Draft {
  const next = overlaid(draft.words, { ...changes, ...withoutCredentials(changes) });
  const distinct = (names: string[]): string[] => [...new Set(names)];
  return {
    words: {
      ...next,
      scopeKeys: next.scopeKeys.length > 0 ? distinct(next.scopeKeys) : [wholeRepository],
      dependencies: distinct(next.dependencies),
    },
    envelope: overlaid(draft.envelope, changes.envelope),
    filing: overlaid(draft.filing, changes),
  };
}

const blank: Draft = {
  words: {
    title: "",
    objective: "",
    criteria: [],
    kind: "change",
    scopeKeys: [],
    dependencies: [],
    body: "",
  },
  envelope: defaultEnvelope,
  filing: { priority: 0, tags: [], owner: null },
};

export function draftOf(asked: Ask): Draft {
  return revised(blank, asked);
}
