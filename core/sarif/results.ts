import type { Citation, Problem, Severity } from "../reviews/observation.ts";

export const levels: Record<Severity, string> = {
  critical: "error",
  major: "error",
  minor: "warning",
  trivial: "note",
};

/** SARIF reads braces as placeholders and `[text](target)` as a link, even in plain text. */
export function plainMessage(text: string): { text: string } {
  const unlinked = text.includes("](") ? text.replaceAll(/[\\[\]]/g, "\\$&") : text;
  return { text: unlinked.replaceAll(/[{}]/g, "$&$&") };
}

const fileSources = ["diff", "file", "checkout"];

/** Removed lines have no place in the reviewed version, so they give the file and no region. */
function locationOf({ source, path, startLine, endLine, quote, side }: Citation): object {
  const properties = { source, startLine, endLine, quote };
  if (!fileSources.includes(source)) {
    return { logicalLocations: [{ name: path, kind: source }], properties };
  }

  const uri = path.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const artifactLocation = { uri, uriBaseId: "SRCROOT" };
  if (side === "old" || startLine < 1) {
    return { physicalLocation: { artifactLocation }, properties: { ...properties, side } };
  }
  const region = { startLine, endLine, snippet: { text: quote } };
  return { physicalLocation: { artifactLocation, region } };
}

export function resultOf(problem: Problem, ruleId: string, observationId: string): object {
  const { identity, severity, message, suggestion, lineage } = problem;
  const [where, ...related] = problem.citations.map(locationOf);
  // A tool that ignores `baselineState` must not show a mended problem as a failure.
  const verdict =
    lineage === "absent"
      ? { kind: "pass", level: "none" }
      : { kind: "fail", level: levels[severity] };
  return {
    ruleId,
    ...verdict,
    message: plainMessage(suggestion ? `${message} ${suggestion}` : message),
    locations: where ? [where] : [],
    relatedLocations: related.map((location, id) => ({ id, ...location })),
    partialFingerprints: { "assayProblem/v1": identity },
    baselineState: lineage,
    properties: { severity, observationId },
  };
}
