import { isRefusal, type Refusal } from "../../../core/api/refusal.ts";

/** A page makes many calls and treats every refusal alike, so here alone a refusal is thrown. */
class Refused extends Error {
  readonly refusal: Refusal;

  constructor(refusal: Refusal) {
    super(refusal.code);
    this.refusal = refusal;
  }
}

export function must<Value>(value: Value | Refusal): Value {
  if (isRefusal(value)) throw new Refused(value);
  return value;
}

export function orRefusal<Value>(work: Promise<Value>): Promise<Value | Refusal> {
  return work.catch((error: unknown) => {
    if (error instanceof Refused) return error.refusal;
    throw error;
  });
}

/** For a part of a page that may be gone or closed to this person, while the rest still shows. */
export async function orNull<Value>(work: Promise<Value>): Promise<Value | null> {
  const value = await orRefusal(work);
  return isRefusal(value) ? null : value;
}
