import { expect, test } from "vitest";
import { admit } from "../../../../../core/review/examine/admission/admit.ts";
import { conclude } from "../../../../../core/review/examine/admission/conclude.ts";
import { readAnswer } from "../../../../../core/review/examine/scripts/script.ts";
import { viewOf } from "../../../../../core/review/examine/sources/view.ts";
import {
  bundledScripts,
  catalogueVersion,
} from "../../../../../core/review/practices/catalogue/catalogue.ts";
import { captureOf } from "../../examine/capture.ts";

/** A practice's result on `{path: after}` or `{path: [before, after]}`, from script to conclusion. */
async function examine(practice, files, { whole = true } = {}) {
  const { definition } = catalogueVersion(practice);
  const capture = captureOf(files);
  for (const file of whole ? capture.sources.diff.files : []) {
    file.text = [files[file.path]].flat().at(-1);
  }
  const view = viewOf(definition, capture, "script");
  const script = bundledScripts.get(definition.script.bundled);
  const { candidate } = readAnswer(await script({ sources: view.sources }));
  const grounds = { practice, worstSeverity: definition.severity, reader: "script", view };
  const result = admit(candidate, { ...grounds, searches: [], checkoutFiles: new Map() });
  return conclude(practice, [{ paths: [], result }], { coverage: view.coverage });
}

const expanded = (expression) => `$\{{ ${expression} }}`;
const title = expanded("github.event.issue.title");
const job = (...steps) => ["on: issues", "jobs:", "  a:", "    steps:", ...steps, ""].join("\n");
const longStep = [
  "    - run: |",
  ...["a", "b", "c", "d", "e"].map((word) => `        echo ${word}`),
];
const path = ".github/workflows/ci.yml";

async function linesFound(content, options) {
  const { admitted } = await examine("safe-workflow-scripts", { [path]: content }, options);
  return admitted.problems.map(({ citations }) => citations[0].startLine);
}

test.each([
  "github.head_ref",
  "github.head_ref || github.ref_name",
  "toJSON(github.event.pull_request.title)",
  "toJson(github.event)",
  "github.event.commits[0].message",
  "join(github.event.commits.*.author.name, ', ')",
  "github['event']['Issue']['title']",
  "format('}} {0}', github.event.comment.body)",
  "github.event_name == 'push' && 'main' || gitea.head_ref",
])("%s at the end of a long script is found", async (expression) => {
  const after = job(...longStep, `        echo "${expanded(expression)}"`);
  expect(await linesFound([job(...longStep), after])).toEqual([11]);
});

test.each([
  "github.event.pull_request.number",
  "contains(github.event.issue.title, 'bug')",
  "github.head_ref == 'main'",
  "github.head_ref && 'pull' || 'push'",
  "github.event.pull_request.head.sha",
  "toJSON(github.event.pull_request.labels.*.id)",
  "env.UNSET",
])("%s brings no outside text", async (expression) => {
  expect(await linesFound(job(`    - run: echo ${expanded(expression)}`))).toEqual([]);
});

test("outside text is followed through env, from either end of the change", async () => {
  const step = (value, use) =>
    job("    - env:", `        TITLE: ${value}`, `      run: echo ${use}`);
  const pasted = expanded("env.TITLE");
  expect(await linesFound([step(title, "$TITLE"), step(title, pasted)])).toEqual([7]);
  expect(await linesFound([step("fixed", pasted), step(title, pasted)])).toEqual([6]);
  expect(await linesFound(step(title, '"$TITLE"'))).toEqual([]);
});

test("outside text is followed through a job's outputs", async () => {
  const giving = (value) => ["  b:", "    outputs:", `      tag: ${value}`];
  const step = `    - run: echo ${expanded("needs.b.outputs.tag")}`;
  expect(await linesFound(job(step, ...giving(title)))).toEqual([5]);
  expect(await linesFound(job(step, ...giving("fixed")))).toEqual([]);
});

test("only a script is a place to run, in any style of YAML", async () => {
  const using = (input) => job("    - uses: some/action@v1", "      with:", `        ${input}`);
  expect(await linesFound(using(`script: console.log("${title}")`))).toEqual([7]);
  expect(await linesFound(using(`body: ${title}`))).toEqual([]);
  expect(await linesFound(job(`    - { run: "echo ${title}" }`))).toEqual([5]);
  expect(await linesFound(job(`    # - run: echo ${title}`))).toEqual([]);
  expect(await linesFound(job(`    - name: &say echo ${title}`, "      run: *say"))).toEqual([5]);
});

test("a hunk whose key was not captured does not read as clean", async () => {
  const content = [job(...longStep), job(...longStep, `        echo "${title}"`)];
  const result = await examine("safe-workflow-scripts", { [path]: content }, { whole: false });
  expect(result.admitted.outcome).toBe("could_not_determine");
});

test("a script's met names the files whose language it cannot read", async () => {
  const files = { "a.py": "x = 1\n", "lib/a.ex": "ssl: [verify: :verify_none]\n" };
  const { admitted } = await examine("keep-tls-verification", files);
  expect(admitted.summary).toContain("This says nothing of lib/a.ex.");
  expect(admitted.coverage).toMatchObject({
    filesRead: 1,
    unread: [{ path: "lib/a.ex", reason: "language_not_read" }],
  });
});

test.each(["keep-tls-verification", "input-stays-data"])(
  "%s is withheld when it can read none of the code",
  async (practice) => {
    const result = await examine(practice, { "lib/a.ex": "x = 1\n", "README.md": "Words.\n" });
    expect(result).toMatchObject({ status: "withheld", reason: "no_language_read" });
  },
);

test("a line too long to read as code is named", async () => {
  const line = `call({ padding: "${"x".repeat(600)}", rejectUnauthorized: false });\n`;
  const { admitted } = await examine("keep-tls-verification", { "a.js": line });
  expect(admitted.coverage.unread).toEqual([{ path: "a.js", reason: "line_too_long" }]);
});

test("a comment that opens far above a hunk still hides its lines", async () => {
  const file = (line) => ["/*", ..."abcdefgh", line, ..."ijklmnop", "*/", ""].join("\n");
  const content = [file("old"), file("rejectUnauthorized: false")];
  const { admitted } = await examine("keep-tls-verification", { "a.js": content });
  expect(admitted.outcome).toBe("met");
});
