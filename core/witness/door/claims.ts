import type { Claim } from "../../ledger/attempts/attempt.ts";
import { counted } from "../../platform/wording.ts";
import { type CriterionLadder, isAgentsChoice, readFromRungs } from "../../proof/ladder.ts";
import { someOf } from "../../proof/reports/summary.ts";
import { comparisonIn } from "../evidence/evidence.ts";
import type { Look } from "../look.ts";
import type { WeighedClaim } from "./door.ts";

type Weight = Pick<WeighedClaim, "standing" | "detail">;

const supported = (detail: string): Weight => ({ standing: "supported", detail });
const contradicted = (detail: string): Weight => ({ standing: "contradicted", detail });
const notChecked = (detail: string): Weight => ({ standing: "not_checked", detail });

function weighTestsPass({ failingTests, testsPassed, ci, unread, evidence }: Look): Weight {
  if (failingTests.length > 0) return contradicted(`Tests failed: ${someOf(failingTests, 3)}`);

  const red = [...new Set(ci?.filter(({ state }) => state === "failed").map(({ name }) => name))];
  if (red.length > 0) return contradicted(`CI failed: ${someOf(red)}.`);
  if (unread.length > 0) return notChecked("Some of the evidence could not be read.");
  if (ci?.some(({ state }) => state === "pending" || state === "cancelled")) {
    return notChecked("CI has not run to its end.");
  }
  if (testsPassed === 0) return notChecked("No report shows a test that ran.");

  const comparison = comparisonIn(evidence);
  if (comparison?.result === "failed") {
    const lost = counted(Number(comparison.data.lostTests), "test");
    return notChecked(`None that ran failed, but ${lost} of the base did not run.`);
  }
  const compared = comparison?.summary ?? "They were not compared with the tests of the base.";
  return supported(`The reports show tests that passed, and none that failed. ${compared}`);
}

function weighFiles({ files }: Claim, { changedPaths }: Look): Weight {
  if (!changedPaths) return notChecked("The diff was not read.");
  if (!files) return weighImplemented(changedPaths);

  const claimed = files.map((path) => path.replaceAll("\\", "/").replace(/^\.\//, ""));
  const said = new Set(claimed);
  const touched = new Set(changedPaths.flat());
  const untouched = claimed.filter((path) => !touched.has(path));
  const unsaid = changedPaths.filter((names) => !names.some((name) => said.has(name)));
  const faults = [
    ...(unsaid.length > 0 ? [`It also changed ${someOf(unsaid.map(([path]) => path))}.`] : []),
    ...(untouched.length > 0 ? [`It did not change ${someOf(untouched)}.`] : []),
  ];
  return faults.length > 0
    ? contradicted(faults.join(" "))
    : supported("The diff touches those files.");
}

function weighImplemented(changedPaths: Look["changedPaths"]): Weight {
  if (changedPaths?.length === 0) return contradicted("The diff is empty.");
  const seen = changedPaths ? `The diff touches ${counted(changedPaths.length, "file")}. ` : "";
  return notChecked(`${seen}Whether that does what was asked is for the judge.`);
}

function weighCriteria(
  { criteria }: Pick<Claim, "criteria">,
  { ladder }: Pick<Look, "ladder">,
): Weight {
  const unknown = criteria?.filter((number) => number > ladder.length) ?? [];
  if (unknown.length > 0) return contradicted(`There is no criterion ${unknown.join(" or ")}.`);

  const claimed = ladder.filter(({ criterion }) => criteria?.includes(criterion) ?? true);
  const told = (some: typeof ladder): string =>
    some.map(({ criterion, summary }) => `Criterion ${criterion}: ${summary}.`).join(" ");
  const refuted = claimed.filter(({ rungs }) =>
    rungs.some(({ name, answer }) => name === "passed" && answer === "no"),
  );
  if (refuted.length > 0) return contradicted(told(refuted));

  const weak = claimed.filter((one) => one.reading !== "passed_proven" || isAgentsChoice(one));
  if (weak.length > 0 || claimed.length === 0) return notChecked(told(weak));
  return supported(told(claimed));
}

const weighers: Record<Claim["kind"], (claim: Claim, look: Look) => Weight> = {
  tests_pass: (_, look) => weighTestsPass(look),
  implemented: (_, look) => weighImplemented(look.changedPaths),
  files_changed: weighFiles,
  criteria_met: weighCriteria,
  infeasible: () => notChecked("The agent reports that this cannot be done as asked."),
  other: () => notChecked("No evidence bears on it."),
};

/** The agent's account beside the evidence, with what is contradicted first. */
export function weighClaims(claims: Claim[], look: Look): WeighedClaim[] {
  const weighed = claims.map((claim) => ({
    kind: claim.kind,
    text: claim.text ?? claim.files?.join(", ") ?? claim.criteria?.join(", ") ?? "",
    ...weighers[claim.kind](claim, look),
  }));
  const rank = ({ standing }: WeighedClaim): number => (standing === "contradicted" ? 0 : 1);
  return weighed.toSorted((a, b) => rank(a) - rank(b));
}

/**
 * A stored or signed account, with each reading and sentence made from its rungs, and no claim
 * supported further than they go. What the record holds is left as it is.
 */
export function retold<Account extends { ladder: CriterionLadder[]; claims: WeighedClaim[] }>(
  account: Account,
): Account {
  const ladder = account.ladder.map(readFromRungs);
  if (ladder.every(({ summary }, index) => summary === account.ladder[index]?.summary))
    return account;

  const claims = account.claims.map((claim) => {
    if (claim.kind !== "criteria_met" || claim.standing !== "supported") return claim;

    // A claim in the agent's own words keeps no numbers. It covered at most what then read as proven.
    const proven = account.ladder.filter(({ reading }) => reading === "passed_proven");
    const listed = proven.filter(({ criterion }) =>
      claim.text.split(", ").includes(`${criterion}`),
    );
    const numbered = listed.length === claim.text.split(", ").length;
    const criteria = (numbered ? listed : proven).map(({ criterion }) => criterion);
    return { ...claim, ...weighCriteria({ criteria }, { ladder }) };
  });
  return { ...account, ladder, claims };
}

export function reportsInfeasible({ claims }: { claims: { kind: string }[] }): boolean {
  return claims.some(({ kind }) => kind === "infeasible");
}
