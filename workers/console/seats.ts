import type { Context } from "hono";
import type { SeatHolder, SignIn } from "../../core/platform/access.ts";
import { notFound, type Refusal } from "../../core/platform/api/refusal.ts";
import { personScope } from "../platform/callers.ts";
import type { Scope, Visit } from "../platform/operation.ts";

export interface BrowserVisit extends Visit {
  http: Context;
}

/** One seat that a browser holds. The operator's has no workspace, and reaches all of theirs. */
export interface Seat {
  holder: SeatHolder;
  signIn: SignIn;
  personId: string;
  workspace: { slug: string; name: string } | null;
}

/** Cookies ignore ports, so on plain HTTP the name keeps two local servers apart. */
export function cookieFor({ origin }: Visit, purpose: string) {
  const { protocol, port } = new URL(origin);
  const secure = protocol === "https:";
  return {
    name: secure ? `__Host-assay_${purpose}` : `assay_${purpose}_${port}`,
    options: { httpOnly: true, sameSite: "Lax", path: "/", secure } as const,
  };
}

export function isOperator(seat: Seat): boolean {
  return seat.holder.memberId === null;
}

export async function seatScope(
  visit: Visit,
  seats: Seat[],
  slug: string,
): Promise<(Scope & { seat: Seat }) | Refusal> {
  const seat = seats.find((held) => isOperator(held) || held.workspace?.slug === slug);
  if (!seat) return notFound("workspace", slug);
  return { ...(await personScope(visit, slug, seat.personId, seat.signIn)), seat };
}
