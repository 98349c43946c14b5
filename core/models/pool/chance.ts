/**
 * Providers refuse some calls whatever the load. A refusal shows a limit only if it repeats when
 * the same load is offered again, and more often than that provider's stray refusals would.
 */
export interface Chance {
  /** Recent calls, and the refusals among them that did not repeat. */
  calls: number;
  strays: { limited: number; overloaded: number };
  /** The log of the odds against chance as the cause of the latest refusals. */
  evidence: number;
  /** They met a ceiling that was being looked for, which says nothing of the next refusal. */
  expected: boolean;
  /** The sequence of the last refused call, and its kind while nothing has borne it out. */
  lastSequence: number;
  unconfirmed: keyof Chance["strays"] | null;
}

/** Until a provider has shown otherwise, a 429 is seldom stray and a 503 or 529 often is. */
const assumed = { calls: 30, limited: 0.1, overloaded: 2.5 };
const rarestShare = 0.003;
const callsRemembered = 400;

/** The odds against a limit refusing a load that it has lately taken. */
export const oddsAtProvenLoad = 3000;

export function newChance(): Chance {
  return {
    calls: 0,
    strays: { limited: 0, overloaded: 0 },
    evidence: 0,
    expected: false,
    lastSequence: 0,
    unconfirmed: null,
  };
}

function strayShare({ strays, calls }: Chance, kind: keyof Chance["strays"]): number {
  return Math.max(rarestShare, (strays[kind] + assumed[kind]) / (calls + assumed.calls));
}

/** Whether even a refusal that was believed may well have been stray. */
export function oftenStray(chance: Chance, overloaded: boolean): boolean {
  return strayShare(chance, overloaded ? "overloaded" : "limited") > 0.01;
}

/** Whether to believe a refusal. `odds` are those against a limit lying just where it came. */
export function showsLimit(
  chance: Chance,
  { sequence, overloaded, odds }: { sequence: number; overloaded: boolean; odds: number },
): boolean {
  const { strays, unconfirmed } = chance;
  const taken = Math.max(0, sequence - chance.lastSequence - 1);
  const kept = Math.exp(-(taken + 1) / callsRemembered);
  strays.limited *= kept;
  strays.overloaded *= kept;
  chance.calls = chance.calls * kept + Math.min(callsRemembered, taken + 1);
  chance.lastSequence = Math.max(chance.lastSequence, sequence);
  if (unconfirmed && taken > 1) strays[unconfirmed] += 1;

  const kind = overloaded ? "overloaded" : "limited";
  const weight = -Math.log(strayShare(chance, kind));
  const earlier = chance.expected && taken > 0 ? 0 : Math.max(0, chance.evidence - taken);
  const evidence = earlier + weight;
  const believed = evidence >= Math.log(odds);
  chance.evidence = believed ? Math.min(1.5 * weight, evidence) : evidence;
  chance.expected = believed && odds < oddsAtProvenLoad;
  chance.unconfirmed = believed ? null : kind;
  return believed;
}
