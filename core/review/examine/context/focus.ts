import type { DiffLine } from "../../../platform/diffs/diff.ts";
import type { Declaration, Lines, Outline, Reference } from "../../../platform/syntax/outline.ts";

/** A file that was read. A language with no grammar has no outline. */
export interface Studied {
  path: string;
  rows: DiffLine[];
  outline: Outline | null;
  /** What a file that lost lines declared at the base. */
  before?: Declaration[];
}

/** A declaration whose callers matter, and how much. */
export interface Affected {
  declaration: Declaration;
  weight: number;
}

/** The lines that context is wanted for, and the names that lead from them to other code. */
export interface Focus extends Studied {
  places: Lines[];
  uses: Map<string, Reference[]>;
  affected: Map<string, Affected>;
}

/** A caller breaks most surely when what it calls is gone, or is called in another way. */
const weights = { removed: 4, heading: 3, body: 1.5, added: 0.5 };
const placesAtMost = 200;
const usesOfOneName = 3;

export const holds = ({ first, last }: Lines, line: number): boolean =>
  first <= line && line <= last;

/** The runs of changed rows, by their lines at the head. A removal lies at the line above it. */
export function changedPlaces(rows: DiffLine[]): Lines[] {
  const places: Lines[] = [];
  let above = 1;
  for (const [index, { kind, newLine }] of rows.entries()) {
    above = newLine ?? above;
    if (kind === "context") continue;

    const run = index > 0 && rows[index - 1]?.kind !== "context" ? places.at(-1) : undefined;
    if (!run) places.push({ first: above, last: above });
    else if (rows[index - 1]?.kind === "removed" && run.first === run.last) {
      Object.assign(run, { first: above, last: above });
    } else run.last = above;
  }
  return places;
}

function usesAt({ references }: Outline, lines: Set<number>): Focus["uses"] {
  const uses: Focus["uses"] = new Map();
  for (const [name, all] of references) {
    const here = all.filter(({ line }) => lines.has(line));
    const distinct = new Map(here.map((reference) => [reference.qualifier, reference]));
    if (distinct.size > 0) uses.set(name, [...distinct.values()].slice(0, usesOfOneName));
  }
  return uses;
}

const keyOf = ({ owner, name }: Declaration): string => `${owner} ${name}`;

function affectedAt({ outline, before, rows }: Studied, lines: Set<number>): Focus["affected"] {
  const affected: Focus["affected"] = new Map();
  const note = (declaration: Declaration, weight: number): void => {
    const { name } = declaration;
    if (name && weight > (affected.get(name)?.weight ?? 0))
      affected.set(name, { declaration, weight });
  };

  const declarations = outline?.declarations.filter(({ name }) => name) ?? [];
  const added = new Set(rows.flatMap(({ kind, newLine }) => (kind === "added" ? newLine : [])));
  const earlier = new Set(before?.map(keyOf));
  const innermost = new Map<number, Declaration>();
  for (const declaration of declarations) {
    for (let line = declaration.first; line <= declaration.last; line++) {
      if (lines.has(line)) innermost.set(line, declaration);
    }
  }
  for (const declaration of new Set(innermost.values())) {
    const rewritten = added.has(declaration.heading);
    const known = earlier.has(keyOf(declaration));
    const weight = !rewritten ? weights.body : known ? weights.heading : weights.added;
    const isField = declaration.kind === "value" && declaration.owner !== null;
    note(declaration, isField || (declaration.kind === "type" && !rewritten) ? weight / 2 : weight);
  }

  const now = new Set(declarations.map(keyOf));
  for (const declaration of before ?? []) {
    if (!now.has(keyOf(declaration))) note(declaration, weights.removed);
  }
  return affected;
}

export function focusOn(file: Studied, all: Lines[]): Focus {
  const places = all.slice(0, placesAtMost);
  const lines = new Set<number>();
  for (const { first, last } of places) {
    for (let line = first; line <= Math.min(last, file.rows.length); line++) lines.add(line);
  }
  const uses = file.outline ? usesAt(file.outline, lines) : new Map();
  return { ...file, places, uses, affected: affectedAt(file, lines) };
}
