import type { Exemption } from "../../../platform/diffs/diff.ts";
import { cite } from "../../../platform/wording.ts";

/** The four ways to have no answer. None of them says that the work is clean. */
export const reasonGroups = {
  did_not_look: "We did not look",
  could_not_look: "We could not look",
  could_not_tell: "We could not tell",
  chose_not_to_say: "We chose not to say",
} as const;
type ReasonGroup = keyof typeof reasonGroups;

/** Why a practice ends with no observation. `chose_not_to_say` belongs to feedback. */
const withholdings = {
  did_not_look: {
    no_model: "No model is set, and this practice needs one.",
    dependency_bot: "A dependency bot's work goes to a model only on request.",
    stranger: "A stranger's work goes to a model only on request.",
    project_out_of_scope: "The project is outside the review scope.",
    person_out_of_scope: "The person whose work this is lies outside the review scope.",
    role_unclear: "It is unclear who holds the role that this practice is about.",
    reviewed_by_people: "People review this practice.",
    server_only: "This practice is for pull requests alone, so it needs a server.",
    guidance_only: "This practice is guidance, and nobody reviews it.",
    checks_pending: "A check of the head is still running.",
    checks_awaiting_approval: "A check waits for a maintainer to approve it.",
    no_checks_reported: "No check has reported on the head.",
    source_not_offered: "This work does not have a source that the practice requires.",
    no_language_read: "The practice's script reads none of the languages that this work is in.",
    no_file_applies: "The scan has no file that this practice concerns.",
    replaced: "A newer version arrived before this one was reviewed.",
    cancelled: "The review was cancelled first.",
    work_closed: "The work was closed first.",
    daily_review_cap: "This item has had its day's share of reviews by a model.",
    budget_exhausted: "The budget ran out first.",
    usage_unverifiable: "The cost of earlier model calls cannot be verified.",
  },
  could_not_look: {
    source_unavailable: "A source that the practice requires could not be captured.",
    source_incomplete: "The practice needs a source in full, and part of it is missing.",
    occasion_evidence_unavailable: "The record that was kept with this event is gone.",
    checkout_too_large: "The repository is past the checkout limit.",
    scan_too_large: "The scan has too many files and practices; narrow its paths.",
    change_too_large: "The work needs more prompts than one practice may take.",
    practice_unavailable: "The practice was removed before it ran.",
    practice_file_unusable: "A file of the repository's practices cannot be used as it stands.",
    script_failed: "The practice's script failed.",
    model_failed: "The model's provider refused the call or kept failing.",
    model_outage: "The model's provider is not answering.",
    model_misconfigured: "The model's provider refuses its key or does not know its name.",
    forge_unavailable: "The forge is not answering.",
    forge_revoked: "The forge refuses the connection's credentials.",
    model_quota: "The model's provider says that its quota or credit is spent.",
    context_too_small: "Even a small part of the work is past the model's context.",
    platform_unavailable: "The storage or the queues that Assay runs on are not answering.",
    run_failed: "The review's run failed on an error of Assay's own.",
    input_set_aside: "The work crashed its run twice, and was set aside.",
    lease_expired: "The review's run stopped answering.",
    no_candidate: "The run ended without an answer for this practice.",
  },
  could_not_tell: {
    answer_cut_off: "The model's answer was cut off, even for a smaller question.",
    answer_unreadable: "The model gave no answer that could be read.",
    candidate_invalid: "The proposed observation was malformed or contradicted itself.",
    citation_missing: "A proposed problem quoted nothing.",
    quote_not_found: "A proposed quote is not in the captured source.",
    quote_ambiguous: "A proposed quote is not at its lines, and occurs more than once.",
    undeclared_source_cited: "A proposed quote is from a source that the practice does not read.",
    quote_without_substance: "A proposed problem quoted only punctuation or a scrap of a word.",
    trigger_missing: "A proposed defect did not say what triggers it, and what then happens.",
    not_in_change: "A proposed problem rests on no changed line and on no skipped duty.",
    rule_not_quoted: "A proposed problem does not quote both the work and the rule that it breaks.",
    rule_out_of_reach: "A proposed problem quotes a rule of another folder.",
    absence_not_searched:
      "Something was called absent with no search of the whole checkout for it.",
    absence_hits_unexplained:
      "Something was called absent, yet a search found unexplained matches.",
    refutation_failed: "A problem was proposed, and the call that checks it gave no verdict.",
  },
} as const;

/** Why a file, or the rest of a list, went unexamined. */
const unreadReasons = {
  did_not_look: {
    lockfile: "A lockfile, which no model reads.",
    generated: "Generated or vendored, so no model reads it.",
    ignored: "On an ignored path.",
    language_not_read: "In a language that a practice's script does not read.",
    line_too_long: "A line of it is too long for a script to read as code.",
    empty: "An empty file.",
    binary: "A binary file.",
    link: "A symbolic link or a submodule.",
    lfs: "Kept in Git LFS.",
    rules_left_out: "Written rules that are past the limits, and were left out wholly or in part.",
    rules_not_sought: "A folder past the limits, which was not searched for written rules.",
  },
  could_not_look: {
    undecodable: "Not UTF-8 text; it may be UTF-16.",
    lfs_text: "Text that is kept in Git LFS, which Assay does not fetch.",
    no_patch: "The forge gave no patch for it.",
    too_large: "Past the size limit.",
    export_ignored: "Marked export-ignore, so the repository's archive leaves it out.",
    rules_unreadable: "Written rules that the forge would not give.",
    tool_failed: "A tool in CI did not get through it, or left a report that cannot be read.",
    tool_awaited:
      "A tool in CI found something on an earlier commit, and has not reported on this one.",
    unlisted: "The forge would not list the rest.",
  },
} as const;

type NamesIn<Table> = { [Group in keyof Table]: keyof Table[Group] }[keyof Table];
export type WithholdingReason = NamesIn<typeof withholdings>;
export type UnexaminedReason = NamesIn<typeof unreadReasons>;

export interface Explanation {
  reason: string;
  group: ReasonGroup;
  sentence: string;
}

function flatten(table: Partial<Record<ReasonGroup, Record<string, string>>>): Explanation[] {
  return Object.entries(table).flatMap(([group, sentences]) =>
    Object.entries(sentences).map(([reason, sentence]) => ({
      reason,
      group: group as ReasonGroup,
      sentence,
    })),
  );
}

export const withholdingReasons = flatten(withholdings);
const unexaminedReasons = flatten(unreadReasons);

const byReason = new Map(
  [...withholdingReasons, ...unexaminedReasons].map((entry) => [entry.reason, entry]),
);

/** Any reason of a practice's or a file's. One that is not listed never reads as a choice. */
export function explain(reason: string): Explanation {
  const sentence = `Stopped: ${reason.replaceAll("_", " ")}.`;
  return byReason.get(reason) ?? { reason, group: "could_not_look", sentence };
}

const refusedClaims = {
  generated: "The change calls it generated or vendored and the base does not, so it was read.",
  no_diff: "The change marks it `-diff` and the base does not, so it was read.",
  intended: "The change's own `assay: intended` does not count on a stranger's work or an attempt.",
};

export function placeOfExemption({ path, line }: Exemption): string {
  return cite({ path, startLine: line });
}

/** Each once, though every practice that read its file lists it. */
export function exemptionsIn(observed: { coverage: { exemptions?: Exemption[] } }[]): Exemption[] {
  const claimed = observed.flatMap(({ coverage }) => coverage.exemptions ?? []);
  return [
    ...new Map(claimed.map((one) => [`${one.claim} ${placeOfExemption(one)}`, one])).values(),
  ];
}

export function explainExemption({ claim, honoured }: Exemption): string {
  return honoured ? "The change marks it `assay: intended`." : refusedClaims[claim];
}

/** Whether Assay meant to look, and either could not or could not tell. */
export function isShortfall(reason: string): boolean {
  return explain(reason).group !== "did_not_look";
}
