import { createHash } from "node:crypto";

/** Seeded draws, the same in Node and in workerd: `chance(0.1)`, `pick(list)` and `upTo(n)`. */
export function seeded(seed) {
  let draws = 0;
  const next = () =>
    createHash("sha256").update(`${seed}:${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const upTo = (most) => Math.floor(next() * (most + 1));
  return {
    upTo,
    chance: (share) => next() < share,
    pick: (list) => list[upTo(list.length - 1)],
    /** A stream of its own, which draws from this one do not move. */
    fork: (name) => seeded(`${seed} ${name}`),
  };
}
