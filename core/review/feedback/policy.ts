import type { Account, WorkRecord } from "../../forges/record.ts";
import { matchingPaths } from "../../platform/diffs/paths.ts";
import type { FeedbackMode } from "../../platform/settings.ts";
import type { AdmittedProblem } from "../examine/observation.ts";
import { personInScope, type ReviewScope } from "../practices/scope.ts";
import type { QuietReason } from "./feedback.ts";

export interface ModeSetting {
  /** Empty for the whole workspace. */
  projectId: string;
  level: "practice" | "group" | "project";
  name: string;
  mode: FeedbackMode;
}

export interface ModeSubject {
  projectId: string | null;
  practice: string;
  group: string | undefined;
}

/** The setting that decides: a project's before the workspace's, and the narrower before the wider. */
export function decidingSetting(
  settings: ModeSetting[],
  { projectId, practice, group }: ModeSubject,
): ModeSetting | undefined {
  const names = { practice, group, project: "" };
  for (const place of projectId ? [projectId, ""] : [""]) {
    for (const level of ["practice", "group", "project"] as const) {
      const found = settings.find(
        (one) => one.projectId === place && one.level === level && one.name === names[level],
      );
      if (found) return found;
    }
  }
  return undefined;
}

export interface PracticeFacts {
  title: string;
  group: string;
  guidance: string;
  /** `unless_named` ships off and nobody turned it off, so a request may still ask for it. */
  off: boolean | "unless_named";
}

/** All that decides whether feedback may be given in one project, as it stands now. */
export interface FeedbackPolicy {
  projectId: string | null;
  connected: boolean;
  workspaceMode: FeedbackMode;
  modes: ModeSetting[];
  practices: Map<string, PracticeFacts>;
  scope: ReviewScope;
  /** Forge accounts whose owners want no feedback on their work. */
  optedOut: Set<string>;
  exceptions: { practice: string; problem: string; paths: string | null }[];
}

export interface Concerned {
  practice: string;
  developer: Account | null;
}

export function concernedBy(row: {
  practice: string;
  developerId: string | null;
  developerLogin: string | null;
}): Concerned {
  const { practice, developerId: id, developerLogin: login } = row;
  return { practice, developer: id === null ? null : { id, login: login ?? "", bot: false } };
}

export function modeOf(policy: FeedbackPolicy, practice: string): FeedbackMode {
  const subject = { ...policy, practice, group: policy.practices.get(practice)?.group };
  return decidingSetting(policy.modes, subject)?.mode ?? policy.workspaceMode;
}

export function titleOf(policy: FeedbackPolicy, practice: string): string {
  return policy.practices.get(practice)?.title ?? practice;
}

export function isOff(policy: FeedbackPolicy, practice: string): boolean {
  const facts = policy.practices.get(practice);
  return !facts || facts.off === true;
}

export function isExcepted(
  { exceptions }: Pick<FeedbackPolicy, "exceptions">,
  practice: string,
  identity: AdmittedProblem["identity"],
  path: string | undefined,
): boolean {
  return exceptions.some(
    (one) =>
      one.practice === practice &&
      (one.problem === identity || (!!one.paths && !!path && matchingPaths([one.paths])(path))),
  );
}

/** What silences every destination. */
export function silenceOf(policy: FeedbackPolicy, about: Concerned): QuietReason | null {
  if (isOff(policy, about.practice)) return "practice_off";
  if (modeOf(policy, about.practice) === "off") return "mode_off";
  const inScope = !about.developer || personInScope(policy.scope, about.developer);
  return policy.scope.reviewed && inScope ? null : "out_of_scope";
}

export type WorkFacts = Pick<WorkRecord, "kind" | "number" | "state" | "draft" | "head" | "author">;

/** What keeps feedback off the work. It is asked at composition, and again at sending. */
export function barOnWork(
  policy: FeedbackPolicy,
  about: Concerned,
  work: WorkFacts,
): QuietReason | null {
  const developer = about.developer ?? work.author;
  const silence = silenceOf(policy, { ...about, developer });
  if (silence) return silence;

  const commentable = work.kind === "pull_request" || work.kind === "issue";
  if (!commentable || !policy.connected || work.number === null) return "no_place_on_work";
  if (work.state !== "open") return "closed";
  if (work.draft) return "draft";
  return developer && policy.optedOut.has(developer.id) ? "developer_preference" : null;
}
