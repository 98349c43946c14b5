import { inertBlock, inertCode, inertText } from "../../outbox/inert.ts";
import { artifactAt, logOf, plainMessage } from "../../platform/sarif.ts";
import { cite, counted, shorten } from "../../platform/wording.ts";
import { someOf } from "../reports/summary.ts";
import { type Finding, findingTitles, type Proof, severityOf, unprovedChecks } from "./finding.ts";
import { writtenTestLines, writtenTestMarkdown } from "./written.ts";

const newTestsShown = 10;
const lineCharacters = 400;
const offer = "This test passes on the code, and notices the break.";

export function placeOf({
  path,
  line,
  endLine,
}: Pick<Finding, "path" | "line" | "endLine">): string {
  return cite({ path, startLine: line, endLine });
}

function codeLines({ code, diff }: Finding): string[] {
  if (code) return [code];
  return diff ? [`- ${diff.before}`, `+ ${diff.after}`.trimEnd()] : [];
}

function lead({ again }: Finding): string {
  return again.first ? `To see it, ${again.first} and run` : "To see it, run";
}

export function verdictOf({ findings, omitted, faults, proved, checks }: Proof): string {
  const count = findings.length + omitted.length + unprovedChecks({ checks }).length;
  if (faults.length > 0) return `Not proved: tests could not run. ${counted(count, "finding")}.`;
  if (count > 0) return `${counted(count, "finding")}.`;
  return proved.testsPassed > 0 ? "No findings." : "No findings, and nothing proved.";
}

function provedLines({ proved }: Proof): string[] {
  const { testsPassed, linesRun, breaksNoticed, remembered, newTests } = proved;
  const known = remembered > 0 ? ` (${counted(remembered, "result")} remembered)` : "";
  const earlier = proved.testsRemembered ? ` (${proved.testsRemembered} in an earlier run)` : "";
  const more = newTests.length - newTestsShown;
  return [
    testsPassed > 0 && `${counted(testsPassed, "test")} passed${earlier}.`,
    linesRun > 0 && `Tests ran ${counted(linesRun, "changed line")}.`,
    breaksNoticed > 0 && `Tests noticed ${counted(breaksNoticed, "break")}${known}.`,
    ...newTests.slice(0, newTestsShown).map(({ test, how }) => `"${test}" ${how}.`),
    more > 0 && `${counted(more, "more new test")} proved something.`,
  ].filter((line) => line !== false);
}

/** All that follows the findings, as headed lists of plain sentences. */
function sectionsOf(proof: Proof): [heading: string, lines: string[]][] {
  const omitted = Map.groupBy(proof.omitted, ({ kind }) => findingTitles[kind]);
  const untried = Map.groupBy(proof.untried, ({ reason }) => reason);
  const sections: [string, string[]][] = [
    ["Also found", [...omitted].map(([title, all]) => `${title}: ${someOf(all.map(placeOf), 12)}`)],
    [
      "Flaky",
      proof.flaky.map(
        (one) => `${placeOf(one)} "${one.test}" both failed and passed on this code.`,
      ),
    ],
    ["Checks", proof.checks?.map(({ check, detail }) => `"${check}": ${detail}`) ?? []],
    ["Proved", provedLines(proof)],
    [
      "Untried",
      [...untried].map(([reason, all]) => {
        const places = someOf(all.map(({ path }) => path));
        return places === "." ? reason : `${places}: ${reason}`;
      }),
    ],
    ["Could not run", proof.faults],
  ];
  return sections.filter(([, lines]) => lines.length > 0);
}

function headingOf({ change, packages }: Proof): string {
  const tools = packages.map(({ folder, tool }) => (folder ? `${tool} in ${folder}` : tool));
  return `What the tests show about ${change}${tools.length > 0 ? ` (${someOf(tools)})` : ""}`;
}

export function proofText(proof: Proof): string {
  const indented = (line: string): string => `  ${line.replaceAll("\n", " ")}`;
  const findings = proof.findings.map((finding) => [
    `${placeOf(finding).replaceAll("\n", " ")}  ${findingTitles[finding.kind]}`,
    indented(finding.message),
    ...codeLines(finding).map((line) => indented(`  ${shorten(line, lineCharacters)}`)),
    indented(`${lead(finding)}: ${finding.again.command}`),
    ...(finding.noticedBy ? writtenTestLines(offer, finding.noticedBy) : []),
  ]);
  const sections = sectionsOf(proof).map(([title, lines]) => [`${title}:`, ...lines.map(indented)]);
  return [[headingOf(proof)], ...findings, ...sections, [verdictOf(proof)]]
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** Everything from the repository is inert: it holds no markup, link, mention or command. */
export function proofMarkdown(proof: Proof): string {
  const findings = proof.findings.flatMap((finding) => [
    `**${findingTitles[finding.kind]}** at ${inertCode(placeOf(finding))}`,
    inertText(finding.message),
    ...(finding.diff || finding.code
      ? [inertBlock(codeLines(finding).join("\n"), undefined, finding.diff ? "diff" : "text")]
      : []),
    `${inertText(lead(finding))} ${inertCode(finding.again.command, 1000)}`,
    ...(finding.noticedBy ? [writtenTestMarkdown(offer, finding.noticedBy)] : []),
  ]);
  const sections = sectionsOf(proof).flatMap(([title, lines]) => [
    `**${title}**`,
    lines.map((line) => `- ${inertText(line)}`).join("\n"),
  ]);
  return [`### ${inertText(headingOf(proof))}`, verdictOf(proof), ...findings, ...sections].join(
    "\n\n",
  );
}

export function proofSarif(proof: Proof, version: string): object {
  const rules = Object.entries(findingTitles).map(([id, title]) => ({
    id,
    shortDescription: plainMessage(title),
  }));
  const results = proof.findings.map((finding) => {
    const { kind, path, line, endLine, message, test, again } = finding;
    const region = { startLine: line, endLine };
    return {
      ruleId: kind,
      level: severityOf(kind) === "major" ? "error" : "warning",
      message: plainMessage(
        [message, ...codeLines(finding), `${lead(finding)}: ${again.command}`].join("\n"),
      ),
      locations: [{ physicalLocation: { artifactLocation: artifactAt(path), region } }],
      properties: { test, noticedBy: finding.noticedBy },
    };
  });
  const notice = (level: string, text: string) => ({ level, message: plainMessage(text) });
  const invocation = {
    executionSuccessful: proof.faults.length === 0,
    toolExecutionNotifications: [
      ...proof.faults.map((fault) => notice("error", fault)),
      ...unprovedChecks(proof).map(({ check, detail }) => notice("warning", `${check}: ${detail}`)),
      ...proof.flaky.map((one) => notice("warning", `Flaky: ${placeOf(one)} ${one.test}`)),
      ...proof.untried.map(({ path, reason }) => notice("note", `Untried: ${path}: ${reason}`)),
    ],
  };
  return logOf({
    tool: { driver: { name: "Assay", version, rules } },
    automationDetails: { id: "assay/prove/" },
    invocations: [invocation],
    results,
    properties: { proved: proof.proved, omitted: proof.omitted.length },
  });
}
