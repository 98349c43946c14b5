import { type Refusal, type RefusalKind, refuse } from "../platform/api/refusal.ts";

/** Each kind but `unknown` is definite: the forge did nothing. */
export type ForgeFailureKind =
  /** The request is wrong as it stands, such as a note outside the diff. Repeating it is useless. */
  | "refused"
  /** It does not exist, has expired, or is hidden from these credentials. */
  | "not_found"
  /** The credentials are good and lack a permission. */
  | "forbidden"
  /** The token was revoked or has expired, or the app was uninstalled. */
  | "revoked"
  | "rate_limited"
  /** This forge cannot do it, or the project has no forge. */
  | "unsupported"
  | "too_large"
  /** A timeout, a lost reply or a 5xx. A write may have landed, whole or in part: read back. */
  | "unknown";

export interface ForgeFailure {
  failed: ForgeFailureKind;
  /** Fit to show an admin. It holds no credential. */
  detail: string;
  status: number | null;
  /** How long the forge asks us to wait. Always set with `rate_limited`. */
  retryAfterMs: number | null;
}

/** What every call of a forge gives. None rejects because of the forge or the network. */
export type Answer<Value> = Promise<Value | ForgeFailure>;

export function forgeFailure(
  failed: ForgeFailureKind,
  detail: string,
  status: number | null = null,
  retryAfterMs: number | null = null,
): ForgeFailure {
  return { failed, detail, status, retryAfterMs };
}

export function isForgeFailure(value: unknown): value is ForgeFailure {
  return typeof value === "object" && value !== null && "failed" in value && "detail" in value;
}

/** Whether time alone may mend it. The other kinds wait for a person, or for other input. */
export function isPassing({ failed }: ForgeFailure): boolean {
  return failed === "unknown" || failed === "rate_limited";
}

const refusalKinds: Record<ForgeFailureKind, RefusalKind> = {
  refused: "unprocessable",
  not_found: "unprocessable",
  forbidden: "upstream",
  revoked: "upstream",
  rate_limited: "rate_limited",
  unsupported: "unprocessable",
  too_large: "unprocessable",
  unknown: "upstream",
};

/** The failure, as the API tells it. */
export function forgeRefusal({ failed, detail, retryAfterMs }: ForgeFailure): Refusal {
  const code = failed === "unknown" ? "forge_unavailable" : `forge_${failed}`;
  const hidden =
    failed === "not_found" ? "It does not exist, or the credential cannot see it. " : "";
  return refuse(
    refusalKinds[failed],
    code,
    hidden + detail,
    retryAfterMs === null ? {} : { retryAfterMs },
  );
}
