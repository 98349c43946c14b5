import type { CheckConclusion } from "../forges/checks.ts";
import { counted } from "../platform/wording.ts";
import { explain, isShortfall } from "../review/examine/admission/reasons.ts";
import { type Severity, severityRank } from "../review/examine/observation.ts";

export interface ReviewStanding {
  conclusion: CheckConclusion;
  /** One line. It holds counts and reasons, and never a problem's words, which may be private. */
  title: string;
}

/** The data of `review_stands`: how one pull request's review stands at this commit. */
export interface StandingNews extends ReviewStanding {
  pullRequest: number;
  /** Rises with each telling, since letters arrive in any order. */
  sequence: number;
  itemId: string;
  /** The pull request has closed, or moved on to another commit. */
  left: boolean;
}

export interface ReviewFacts {
  failsOn: Severity | "never";
  /** Of every problem that stands, and of every one that was disputed, marked or excepted. */
  open: Severity[];
  dismissed: Severity[];
  /** For each practice that has no whole answer at this head, why. */
  gaps: string[];
}

/** The team chose to leave this work alone, so it must not be held up. */
const exempt: Record<string, string> = {
  project_out_of_scope: "Not reviewed: the project is outside the review scope",
  person_out_of_scope: "Not reviewed: its author is outside the review scope",
  dependency_bot: "Not reviewed in full: it is a dependency bot's work",
};

/** Nothing is known to be wrong, and nothing says that it is right. */
const unreviewed: Record<string, string> = {
  draft: "Not reviewed: it is a draft",
  stranger: "Not reviewed in full: a stranger's work needs a maintainer's /assay review",
  cancelled: "The review was cancelled. Comment /assay review",
  work_closed: "The review was cancelled when the work closed. Comment /assay review",
  replaced: "This commit has not been reviewed. Comment /assay review",
  unreviewed: "This commit has not been reviewed. Comment /assay review",
};

/** Though Assay "did not look", the team wanted it to. */
const wanted = ["no_model", "daily_review_cap", "budget_exhausted", "usage_unverifiable"];
const awaited = ["checks_pending", "checks_awaiting_approval", "no_checks_reported"];

function because(reason: string): string {
  return reason === "could_not_determine" ? "The review could not tell." : explain(reason).sentence;
}

export function standingOf({ failsOn, open, dismissed, gaps }: ReviewFacts): ReviewStanding {
  const outside = gaps.find((reason) => reason.endsWith("_out_of_scope"));
  if (outside) return { conclusion: "neutral", title: exempt[outside] ?? "" };

  const fails = (severity: Severity): boolean =>
    failsOn !== "never" && severityRank(severity) <= severityRank(failsOn);
  const level = failsOn === "trivial" || failsOn === "never" ? "" : ` rated ${failsOn} or worse`;
  const failing = open.filter(fails).length;
  if (failing > 0) {
    return { conclusion: "failure", title: `${counted(failing, "open problem")}${level}` };
  }

  const couldNotRun = gaps.filter(
    (reason) => !(reason in unreviewed) && (isShortfall(reason) || wanted.includes(reason)),
  );
  if (couldNotRun[0]) {
    const why =
      couldNotRun[0] === "no_model"
        ? "No model is set. Add one, or turn off the practices that need it."
        : because(couldNotRun[0]);
    const title = `${counted(couldNotRun.length, "practice")} could not run. ${why}`;
    return { conclusion: "failure", title };
  }

  for (const [reason, title] of Object.entries(unreviewed)) {
    if (gaps.includes(reason)) return { conclusion: "cancelled", title };
  }
  const waiting = gaps.find((reason) => awaited.includes(reason));
  if (waiting) return { conclusion: "pending", title: `Waiting for CI. ${because(waiting)}` };
  if (gaps.includes("dependency_bot")) {
    return { conclusion: "neutral", title: exempt.dependency_bot ?? "" };
  }

  const setAside = dismissed.filter(fails).length;
  const title = [
    open.length === 0 || level ? `No open problem${level}` : counted(open.length, "open problem"),
    open.length > 0 && level && `${open.length} lesser`,
    setAside > 0 && `${setAside} disputed or set aside`,
  ];
  return { conclusion: "success", title: title.filter(Boolean).join("; ") };
}

const strictestFirst: CheckConclusion[] = ["failure", "pending", "cancelled", "success", "neutral"];

/** A forge keeps one check for a commit, so of the pull requests there the strictest decides. */
export function decidingNews(all: StandingNews[]): StandingNews | undefined {
  const present = all.filter(({ left }) => !left);
  const rank = ({ conclusion }: StandingNews): number => strictestFirst.indexOf(conclusion);
  return (present.length > 0 ? present : all).toSorted((a, b) => rank(a) - rank(b))[0];
}
