/** A proof as `assay prove --format json` prints it. */
export const proofOf = (findings = [], fields = {}) => ({
  change: "main..topic",
  base: "b".repeat(40),
  head: null,
  packages: [{ folder: "", tool: "Vitest" }],
  findings: findings.map((finding) => ({
    kind: "unnoticed_break",
    message: "The 3 tests that run it pass with this line broken.",
    again: { command: "npx vitest run" },
    ...finding,
  })),
  omitted: [],
  flaky: [],
  proved: { testsPassed: 3, linesRun: 1, breaksNoticed: 0, remembered: 0, newTests: [] },
  untried: [],
  faults: [],
  ...fields,
});

export const resultAt = (uri, startLine, fields = {}, location = {}) => ({
  ruleId: "R1",
  message: { text: "Wrong." },
  locations: [
    { physicalLocation: { artifactLocation: { uri, ...location }, region: { startLine } } },
  ],
  ...fields,
});

export const sarifOf = (results, { name = "lint", rules, ...run } = {}) => ({
  version: "2.1.0",
  runs: [{ tool: { driver: { name, rules } }, results, ...run }],
});
