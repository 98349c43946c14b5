/** `waiting` is a check that will not run until a person allows it. */
export type CheckState = "pending" | "waiting" | "passed" | "failed" | "cancelled" | "skipped";

/** A check run, a commit status or a job, at its newest try. */
export interface ForgeCheck {
  id: string;
  name: string;
  state: CheckState;
  summary: string | null;
  url: string | null;
  /** It failed, and its pipeline lets it. Its state is then `skipped`, which counts for nothing. */
  allowedToFail?: boolean;
  /** On GitLab, the pipeline that holds it. */
  pipeline?: number;
}

export interface CommitChecks {
  /** Everyone's but Assay's. */
  checks: ForgeCheck[];
  /** No check is `pending`. Also true when there are none. */
  settled: boolean;
  /** Assay's own, for readback. */
  own: ForgeCheck[];
}

export const ownCheckPrefix = "assay/";

export function isOwnCheck(name: string): boolean {
  return name.startsWith(ownCheckPrefix);
}

export function sortChecks(all: ForgeCheck[]): CommitChecks {
  const checks = all.filter(({ name }) => !isOwnCheck(name));
  const own = all.filter(({ name }) => isOwnCheck(name));
  return { checks, own, settled: checks.every(({ state }) => state !== "pending") };
}

/** The check that says how a pull request's review stands. */
export const reviewCheck = "assay/review";

/** Neither `neutral` nor `cancelled` says anything of the change. Only the second holds it up. */
export type CheckConclusion = "pending" | "success" | "failure" | "neutral" | "cancelled";

export interface CheckReport {
  commit: string;
  name: `${typeof ownCheckPrefix}${string}`;
  conclusion: CheckConclusion;
  /** One line, which becomes the check's `summary`. It is all that a commit status shows. */
  title: string;
  /** Markdown, shown only by a check run. */
  text: string;
  url: string | null;
}

/** A workflow run or a pipeline. */
export interface CiRun {
  id: string;
  name: string;
  state: CheckState;
  commit: string;
  url: string | null;
}

export interface CiArtifact {
  id: string;
  name: string;
  sizeBytes: number | null;
  expired: boolean;
}
