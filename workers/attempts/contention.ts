/** A request that is cancelled never lets go, so a reservation lapses by itself. */
const lapseMs = 10_000;

/**
 * What this isolate's claims are trying for at this moment. Runners that ask together would all
 * pick the best requirement and the first lane; with this they spread out. It decides nothing.
 */
const reservedUntil = new Map<string, number>();

export function reservedNow(): number {
  const now = Date.now();
  for (const [name, until] of reservedUntil) if (until <= now) reservedUntil.delete(name);
  return reservedUntil.size;
}

export function isReserved(name: string): boolean {
  return reservedUntil.has(name);
}

export async function whileReserving<Reply>(
  names: string[],
  work: () => Promise<Reply>,
): Promise<Reply> {
  for (const name of names) reservedUntil.set(name, Date.now() + lapseMs);
  try {
    return await work();
  } finally {
    for (const name of names) reservedUntil.delete(name);
  }
}
