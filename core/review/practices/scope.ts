import * as z from "zod";
import type { Account, WorkRecord } from "../../forges/record.ts";
import { sha256 } from "../../platform/digest.ts";
import type { ReviewOrigin } from "../examine/review.ts";
import { entries, globs } from "./definition.ts";

const treatment = z.enum(["skip", "scripts_only", "full"]);

/** What may be reviewed. A workspace sets it, and a project overrides it field by field. */
export const reviewScope = z.strictObject({
  /** Off in the workspace and on in a few projects selects just those. */
  reviewed: z.boolean(),
  /** Forge logins. Null is everyone. */
  people: entries.nullable(),
  exceptPeople: entries,
  dependencyBots: treatment,
  /** Forks and issues of people who do not belong to the repository. */
  strangers: treatment,
  /** Globs of files that no practice sees. A project's add to its workspace's. */
  ignorePaths: globs,
  /** Globs of changed files that are read even if they are generated, vendored or lockfiles. */
  readPaths: globs,
});
export type ReviewScope = z.infer<typeof reviewScope>;

export const defaultReviewScope: ReviewScope = {
  reviewed: true,
  people: null,
  exceptPeople: [],
  dependencyBots: "scripts_only",
  strangers: "scripts_only",
  ignorePaths: [],
  readPaths: [],
};

export function resolveScope(
  workspace: Partial<ReviewScope> = {},
  project: Partial<ReviewScope> = {},
): ReviewScope {
  const ignorePaths = [...(workspace.ignorePaths ?? []), ...(project.ignorePaths ?? [])];
  const readPaths = [...(workspace.readPaths ?? []), ...(project.readPaths ?? [])];
  return { ...defaultReviewScope, ...workspace, ...project, ignorePaths, readPaths };
}

interface ScopeReason {
  reason: "project_out_of_scope" | "person_out_of_scope" | "dependency_bot" | "stranger";
  detail: string;
}

export type ScopeDecision =
  ({ reviewed: false } & ScopeReason) | { reviewed: true; modelWithheld: ScopeReason | null };

/** Coding agents are bots too, and their work is reviewed in full, so bots are told by name. */
const dependencyBotLogin =
  /^(dependabot(-preview)?|renovate(-?bot)?|depfu|greenkeeper|snyk-bot|pyup-bot|scala-steward|pre-commit-ci|mend-for-github-com)(\[bot\])?$/i;

/** Stands in a scope for an erased login, so that someone who was left out stays left out. */
function erasedEntry(login: string): string {
  return `erased:${sha256(login).slice(0, 32)}`;
}

function loginIn(entry: string): string {
  return entry.replace(/^@/, "").toLowerCase();
}

export function withLoginsErased(listed: string[], logins: string[]): string[] {
  const erased = new Set(logins.map(loginIn));
  return listed.map((entry) => (erased.has(loginIn(entry)) ? erasedEntry(loginIn(entry)) : entry));
}

export function personInScope(scope: ReviewScope, person: Account | null): boolean {
  const login = person?.login.toLowerCase();
  const names = login === undefined ? [] : [login, erasedEntry(login)];
  const among = (listed: string[]) => listed.some((entry) => names.includes(loginIn(entry)));
  return !among(scope.exceptPeople) && (scope.people === null || among(scope.people));
}

/** A member who asks for a review chooses to spend on it, so a request lifts `scripts_only`. */
export function checkScope(
  scope: ReviewScope,
  record: WorkRecord,
  origin: ReviewOrigin,
): ScopeDecision {
  if (!scope.reviewed) {
    const detail = "The project is outside the review scope.";
    return { reviewed: false, reason: "project_out_of_scope", detail };
  }

  const person = record.review ? record.review.reviewer : record.author;
  // A webhook may name its author by id alone. The capture asks again once it has the login.
  if (person?.login !== "" && !personInScope(scope, person)) {
    const detail = "The person whose work this is lies outside the review scope.";
    return { reviewed: false, reason: "person_out_of_scope", detail };
  }

  const limit = origin === "request" ? null : limitOn(scope, record, person);
  if (!limit || limit.treatment === "full") return { reviewed: true, modelWithheld: null };

  const { reason, whose } = limit;
  if (limit.treatment === "skip") {
    return { reviewed: false, reason, detail: `${whose} is reviewed only on request.` };
  }
  const detail = `${whose} goes to a model only on request.`;
  return { reviewed: true, modelWithheld: { reason, detail } };
}

function limitOn(scope: ReviewScope, record: WorkRecord, person: Account | null) {
  if (person && dependencyBotLogin.test(person.login)) {
    const whose = "A dependency bot's work";
    return { treatment: scope.dependencyBots, reason: "dependency_bot" as const, whose };
  }
  // Whoever pushed a branch to the repository itself can write to it, whatever the payload says.
  if (!record.trusted && (record.fork || record.kind !== "pull_request")) {
    return { treatment: scope.strangers, reason: "stranger" as const, whose: "A stranger's work" };
  }
  return null;
}
