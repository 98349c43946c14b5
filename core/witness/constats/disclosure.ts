import * as z from "zod";
import { sha256 } from "../../platform/digest.ts";

/** Personal text, kept beside what is signed. Only its digest is signed, so it can be erased. */
export const disclosure = z.strictObject({
  digest: z.string(),
  salt: z.string(),
  text: z.string(),
});
export type Disclosure = z.infer<typeof disclosure>;

export function disclose(salt: string, text: string): Disclosure {
  return { digest: sha256(JSON.stringify([salt, text])), salt, text };
}

/** The text behind a digest, or null once it has been erased. */
export function disclosed(disclosures: Disclosure[], digest: string | null): string | null {
  return disclosures.find((candidate) => candidate.digest === digest)?.text ?? null;
}
