import type { Context } from "hono";
import type { Member, Workspace } from "../../adapters/platform/tables.ts";
import type { SeatHolder, SignIn } from "../../core/platform/access.ts";
import { notFound, type Refusal } from "../../core/platform/api/refusal.ts";
import { memberCaller } from "../platform/callers.ts";
import type { Scope, Visit } from "../platform/operation.ts";

export interface BrowserVisit extends Visit {
  http: Context;
}

/** One seat that a browser holds. The operator's is in whichever of theirs the request names. */
export interface Seat {
  holder: SeatHolder;
  signIn: SignIn;
  personId: string;
  member: Member | null;
  workspace: Workspace | null;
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

export function seatScope(
  visit: Visit,
  seats: Seat[],
  slug: string,
): (Scope & { seat: Seat }) | Refusal {
  const seat = seats.find(({ workspace }) => workspace?.slug === slug);
  if (!seat?.member || !seat.workspace) return notFound("workspace", slug);
  const caller = memberCaller(seat.member, seat.signIn);
  return { ...visit, workspace: seat.workspace, caller, seat };
}
