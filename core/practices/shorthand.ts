import type { Definition } from "./definition.ts";

/** A definition as it was typed, not yet checked. */
export type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const asList = (value: unknown) => (typeof value === "string" ? [value] : value);

function withLists(value: unknown): unknown {
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, one]) => [name, asList(one)]));
}

/** People type `kinds: issue` for a list of one, and `reads: [diff]` for required sources. */
export function spelledOut({ kinds, reads, reviewOn, appliesWhen, ...rest }: Fields): Fields {
  const [sources, events] = [asList(reads), asList(reviewOn)];
  const spelled = {
    kinds: asList(kinds),
    reads: Array.isArray(sources)
      ? Object.fromEntries(sources.map((source) => [source, "required"]))
      : reads,
    reviewOn: Array.isArray(events) ? { events } : withLists(reviewOn),
    appliesWhen: withLists(appliesWhen),
  };
  const given = Object.entries(spelled).filter(([, value]) => value !== undefined);
  return { ...rest, ...Object.fromEntries(given) };
}

/** The typed fields over a definition. Naming one condition leaves its other conditions standing. */
export function overlay(base: Definition | undefined, typed: Fields): Fields {
  const merged = (["reviewOn", "appliesWhen"] as const).flatMap((name) =>
    isFields(typed[name]) ? [[name, { ...base?.[name], ...typed[name] }]] : [],
  );
  return { ...base, ...typed, ...Object.fromEntries(merged) };
}
