import type { Declaration, Reference } from "../../../platform/syntax/outline.ts";
import { isTest } from "../../practices/catalogue/reading/paths.ts";
import { caller, definition, type Excerpt } from "./excerpts.ts";
import type { Focus, Studied } from "./focus.ts";
import { likelihood } from "./links.ts";

/** A declaration that a focus may mean, or a place that may use what the focus changed. */
export interface Lead extends Excerpt {
  about: NonNullable<Excerpt["about"]>;
  from: Focus;
  likelihood: number;
}

const kindScores = { function: 3, type: 2, value: 2 };
const callersInOneFile = 3;
const referencesLookedAt = 30;
/** A file can be written so that every name in it matches every other. */
const matchesInOneFile = 2000;

const worth = (path: string): number => (isTest(path) ? 0.4 : 1);

type Weigh = (user: Studied, use: Reference, path: string, declared: Declaration) => number;

function definitionsIn(file: Studied, from: Focus, weigh: Weigh): Lead[] {
  const { path, outline } = file;
  // Tests give their own helpers the names of what they test.
  const least = isTest(path) ? 0.85 : 0;
  return (outline?.declarations ?? []).flatMap((declared): Lead | [] => {
    const { name, kind } = declared;
    const uses = name === null ? undefined : from.uses.get(name);
    if (name === null || !uses) return [];

    const likely = Math.max(...uses.map((use) => weigh(from, use, path, declared)));
    if (likely <= least) return [];
    return {
      file,
      stretches: () => definition(file, declared),
      score: likely * kindScores[kind] * worth(from.path),
      about: { relation: "defines", name },
      from,
      likelihood: likely,
    };
  });
}

function callersIn(file: Studied, from: Focus, weigh: Weigh): Lead[] {
  const { path, outline } = file;
  const topLevel = outline?.declarations.filter(({ owner }) => !owner).map(({ name }) => name);
  // What a file declares itself, it does not mean from elsewhere.
  const own = new Set(path === from.path ? [] : topLevel);

  return [...from.affected].flatMap(([name, { declaration, weight }]) =>
    (outline?.references.get(name) ?? [])
      .slice(0, referencesLookedAt)
      .filter(({ qualifier }) => qualifier !== null || !own.has(name))
      .map((use) => ({ use, likely: weigh(file, use, from.path, declaration) }))
      .filter(({ likely }) => likely > 0)
      .sort((a, b) => b.likely - a.likely)
      .slice(0, callersInOneFile)
      .map(
        ({ use, likely }, index): Lead => ({
          file,
          stretches: () => caller(file, use.line),
          score: (likely * weight * worth(path)) / (1 + index),
          about: { relation: "uses", name },
          from,
          likelihood: likely,
        }),
      ),
  );
}

export function leadsIn(file: Studied, focuses: Focus[]): Lead[] {
  let left = matchesInOneFile;
  const weigh: Weigh = ({ path, outline }, use, declaredIn, declared) =>
    outline && left-- > 0 ? likelihood({ path, outline }, use, declaredIn, declared) : 0;

  return focuses.flatMap((focus) =>
    left > 0 && focus.outline?.language === file.outline?.language
      ? [...definitionsIn(file, focus, weigh), ...callersIn(file, focus, weigh)]
      : [],
  );
}

const rivalsAtMost = 3;
const callersAtMost = 8;

/**
 * Of a name's declarations, the likeliest, unless many are as likely. Of its callers, each counts
 * for less than the one before, so that every changed function gets one before any gets five.
 */
export function ranked(leads: Lead[]): Lead[] {
  const likeliest = new Map<string, number>();
  const useOf = ({ file, about }: Lead): string => `${about.relation} ${about.name} ${file.path}`;
  for (const lead of leads) {
    likeliest.set(useOf(lead), Math.max(lead.likelihood, likeliest.get(useOf(lead)) ?? 0));
  }
  // A file that plainly uses one changed function does not also use its namesake.
  const meant = leads.filter(
    (lead) =>
      lead.about.relation === "defines" || lead.likelihood * 2 > (likeliest.get(useOf(lead)) ?? 0),
  );

  const alike = Map.groupBy(meant, ({ from, about }) =>
    [from.path, about.relation, about.name].join("\n"),
  );
  const kept = [...alike.values()].flatMap((group) => {
    if (group[0]?.about.relation === "uses") {
      return group
        .sort((a, b) => b.score - a.score)
        .slice(0, callersAtMost)
        .map((lead, index) => ({ ...lead, score: lead.score / (1 + index / 2) }));
    }
    const best = group.reduce((most, lead) => Math.max(most, lead.likelihood), 0);
    const rivals = group.filter((lead) => lead.likelihood === best);
    if (rivals.length > rivalsAtMost) return [];
    return rivals.map((lead) => ({ ...lead, score: lead.score / Math.sqrt(rivals.length) }));
  });
  return kept.sort((a, b) => b.score - a.score);
}
