import * as z from "zod";
import type { Profile } from "./profile.ts";

/** What routing needs to know of a requirement. */
export interface Demand {
  kind: string;
  spendUsd: number;
  mandatoryBytes: number;
}

export const reason = z.object({ code: z.string(), detail: z.string() });
export type Reason = z.infer<typeof reason>;

/** Why a profile cannot take this work. With no reason it is eligible, which is not authorized. */
export function reasonsAgainst(profile: Profile, demand: Demand, now: number): Reason[] {
  const { kinds, contextBytes, costClass, expiresAt } = profile;
  const reasons: (Reason | false)[] = [
    expiresAt !== null &&
      expiresAt <= now && { code: "profile_expired", detail: "Its declaration has expired." },
    kinds.length > 0 &&
      !kinds.includes(demand.kind) && {
        code: "kind_not_handled",
        detail: `It takes ${kinds.join(", ")}, and this is ${demand.kind}.`,
      },
    contextBytes !== null &&
      contextBytes < demand.mandatoryBytes && {
        code: "context_too_small",
        detail: `It takes ${contextBytes} bytes, and the mandatory part is ${demand.mandatoryBytes}.`,
      },
    costClass !== "free" &&
      demand.spendUsd === 0 && {
        code: "spending_not_allowed",
        detail: `Its cost is ${costClass}, and the envelope allows no spending.`,
      },
  ];
  return reasons.filter((each) => each !== false);
}
