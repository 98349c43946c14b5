import {
  type Answer,
  type ForgeFailure,
  type ForgeFailureKind,
  forgeFailure,
} from "../../../core/forges/failure.ts";

/** Carries a failure up through an adapter's steps. `answering` turns it back into a value. */
export class ForgeError extends Error {
  readonly failure: ForgeFailure;

  constructor(failure: ForgeFailure) {
    super(failure.detail);
    this.failure = failure;
  }
}

export function fail(kind: ForgeFailureKind, detail: string): never {
  throw new ForgeError(forgeFailure(kind, detail));
}

export function failedAs(error: unknown, ...kinds: ForgeFailureKind[]): error is ForgeError {
  return error instanceof ForgeError && kinds.includes(error.failure.failed);
}

/** For `catch`: null in place of what is not there. */
export function absentAsNull(error: unknown): null {
  if (failedAs(error, "not_found")) return null;
  throw error;
}

/** For `catch`: a missing file is null, but a missing commit or repository is still a failure. */
export function missingFileAsNull(error: unknown): null {
  const elsewhere = /No commit found|(Commit|Project) Not Found|find a git ref/i;
  if (failedAs(error, "not_found") && !elsewhere.test(error.message)) return null;
  throw error;
}

/** An interface as an adapter writes it: each method gives its value, or throws a `ForgeError`. */
export type Throwing<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...input: infer Input) => Promise<infer Value>
    ? (...input: Input) => Promise<Exclude<Value, ForgeFailure>>
    : never;
};

export function answering<Methods>(methods: Throwing<Methods>): Methods {
  type Method = (...input: unknown[]) => Promise<unknown>;
  const entries = Object.entries(methods as Record<string, Method>).map(([name, method]) => [
    name,
    async (...input: unknown[]): Answer<unknown> => {
      try {
        return await method(...input);
      } catch (error) {
        if (error instanceof ForgeError) return error.failure;
        throw error;
      }
    },
  ]);
  return Object.fromEntries(entries);
}
