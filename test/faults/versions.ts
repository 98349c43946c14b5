// What a story's pull request holds at each version, and so what Assay ought to say of it.
import { proofOf } from "../support/findings.ts";
import { flawedFiles } from "../support/flawed.ts";

/** Built in two halves, so that no scanner takes this file for a leak. */
export const plantedCredential = `gh${"p_"}Zk3Vq8LmW2xNc7RtB5yHd9JsF4aGe6UoP1iK`;

export const checkName = "finds an order";
const broken = { path: "src/orders.js", line: 3 };
export const unnoticedLine = `${broken.path}:${broken.line}`;

/** What has been mended stays so, since a problem that came back would rightly get a second note. */
export function nextVersion(random, last, mayMend) {
  const number = last ? last.number + 1 : 0;
  const stays = (had) => !last || (had && !(mayMend && random.chance(0.7)));
  return {
    number,
    flawed: stays(last?.flawed),
    // Each version has a count of its own, so that a sentence tells which one it came from.
    breaks: number + 2,
    unnoticed: stays(last?.unnoticed) ? 1 : 0,
    onBase: random.pick(["failed", "broke", "passed"]),
  };
}

export function filesOf({ number, flawed }) {
  const files = flawedFiles(number);
  if (flawed)
    return { ...files, "src/settings.js": `export const token = "${plantedCredential}";\n` };
  return {
    "src/orders.js": files["src/orders.js"].replace('" + request.id', '?", [request.id]'),
    "test/orders.test.js": files["test/orders.test.js"].replace(".only", ""),
    "src/settings.js": "export const token = process.env.TOKEN;\n",
  };
}

/** The two files that the reporter sends: what the check did, and what `assay prove` found. */
export function reportsOf({ breaks, unnoticed, onBase }, { head, base }) {
  const trial = (outcome) => ({ passed: [], failed: [], broke: [], note: null, [outcome]: [0] });
  const probe = {
    kind: "assay_probe",
    head,
    base,
    changed: [],
    tests: [{ name: checkName, status: "passed", file: "test/orders.test.js" }],
    faults: [],
    before: trial(onBase),
    mutants: Array.from({ length: breaks }, (_, index) => ({
      ...broken,
      change: `break ${index}`,
      outcome: trial(index < unnoticed ? "passed" : "failed"),
    })),
    coverage: [],
    unfinished: [],
  };
  const proof = proofOf(unnoticed ? [broken] : [], { head, base });
  return { "probe.json": JSON.stringify(probe), "proof.json": JSON.stringify(proof) };
}

export function sentenceOf({ breaks, unnoticed, onBase }) {
  const words = {
    failed: "passed, and seen to fail without the change",
    broke: "passed, and seen to fail when a changed line is broken",
    passed: "passed, but passes without the change too",
  };
  return `${words[onBase]} (missed ${unnoticed} of ${breaks} breakages)`;
}

export const unseenSentence = "not seen to run";
