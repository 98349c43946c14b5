import * as z from "zod";
import type { Diff } from "../../../platform/diffs/diff.ts";
import type { CredentialMark } from "../../../platform/masking/masking.ts";
import type { ToolReport } from "../../../proof/findings/tool-report.ts";

export const sourceKind = z.enum([
  "description",
  "diff",
  "commits",
  "checks",
  "discussion",
  "review",
  "requirement",
  "rules",
  "proof",
  "analysis",
  "file",
  "checkout",
]);
export type SourceKind = z.infer<typeof sourceKind>;

/** The sources that CI gives. A practice that needs one is selected only once it has come. */
export const findingsKinds = ["proof", "analysis"] as const;
export type FindingsKind = (typeof findingsKinds)[number];

export function isFindingsKind(kind: string): kind is FindingsKind {
  return findingsKinds.some((one) => one === kind);
}

/** What tools in CI said of the head. None of it can be quoted: a problem quotes the diff. */
export interface Reported {
  /** `byFork` is set on an artifact of a fork's pull request, whose author chose what it says. */
  reports: (ToolReport & { byFork: boolean })[];
  unread: { path: string; reason: string }[];
}

/** Text that can be quoted. A citation names it by `path`, and counts its lines from 1. */
export interface Passage {
  path: string;
  text: string;
  /** Where capture masked something. The text alone cannot tell, since anyone can type a mask. */
  credentials: (CredentialMark & { line: number })[];
}

/** Its text is the message, and its path is `commit` and the short hash. */
export interface Commit extends Passage {
  sha: string;
  parents: number;
  /**
   * The places where its own diff adds a credential, with `listedAll` false if part of it went
   * unread. Missing if that diff was not read.
   */
  exposed?: Diff;
}

export const checkState = z.enum([
  "passed",
  "failed",
  "cancelled",
  "skipped",
  "pending",
  "awaiting_approval",
]);
type CheckState = z.infer<typeof checkState>;

/** Its text is `NAME: STATE`. */
export interface Check extends Passage {
  name: string;
  state: CheckState;
}

export interface Remark extends Passage {
  author: string | null;
  bot: boolean;
}

export const reviewVerdict = z.enum(["approved", "changes_requested", "commented", "dismissed"]);
type ReviewVerdict = z.infer<typeof reviewVerdict>;

/** A pull request review's own words. Its text opens with the line `Verdict: VERDICT`. */
export interface Opinion extends Remark {
  verdict: ReviewVerdict;
  /** Whether it was given on the reviewed head. Null when the forge does not say. */
  onHead: boolean | null;
}

export interface Thread {
  file: string | null;
  line: number | null;
  /** Null when the forge does not say. */
  resolved: boolean | null;
  remarks: Remark[];
}

/** A file of written rules, as the base has it. Lines that were left out for size are blank. */
export interface RuleFile extends Passage {
  /** The folders whose files it covers. The empty one is the whole repository. */
  folders: string[];
}

export interface Rules {
  files: RuleFile[];
  /** Files that were left out, wholly or in part, and folders that were not searched. */
  unread: { path: string; reason: string }[];
}

/** Each source as scripts get it. The checkout is read and searched instead. */
export interface Sources {
  /** The title, and the text of a pull request, issue, commit range or document. */
  description: { title: Passage; body: Passage };
  diff: Diff;
  /** Oldest first. */
  commits: Commit[];
  checks: Check[];
  /** What people said on the work. Assay's own comments are left out. */
  discussion: { reviews: Opinion[]; threads: Thread[]; comments: Remark[] };
  /** The one pull request review that is itself under review, with its notes on lines. */
  review: { opinion: Opinion; notes: Thread[] };
  /** The approved words of the requirement that the work implements. */
  requirement: Passage;
  /** The repository's own written rules that cover the changed files. */
  rules: Rules;
  /** What `assay prove` found in CI. */
  proof: Reported;
  /** The results of the SARIF logs that CI made. */
  analysis: Reported;
  /** The one file that a scan is looking at. */
  file: Passage;
}

export type TextSourceKind = keyof Sources;
