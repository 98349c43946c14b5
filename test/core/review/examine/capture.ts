import { createTwoFilesPatch } from "diff";
import { workRecord } from "../../../../core/forges/record.ts";
import { parseUnifiedDiff } from "../../../../core/platform/diffs/parse.ts";
import { factsOf } from "../../../../core/review/examine/scripts/script.ts";
import { descriptionOf } from "../../../../core/review/examine/sources/contracts.ts";
import { definition } from "../../../../core/review/practices/definition.ts";

export const lines = (count, word = "line") =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1};\n`).join("");

/** A unified diff of `{path: after}` or `{path: [before, after]}`. */
export function patchOf(files) {
  const changed = Object.entries(files).filter(
    ([, content]) => !Array.isArray(content) || content[0] !== content[1],
  );
  const patches = changed.map(([path, content]) => {
    const [before, after] = Array.isArray(content) ? content : [null, content];
    const from = before === null ? "/dev/null" : `a/${path}`;
    return createTwoFilesPatch(from, `b/${path}`, before ?? "", after, undefined, undefined, {
      context: 3,
    });
  });
  return patches.join("");
}

export const diffOf = (files) => parseUnifiedDiff(patchOf(files));

export const practiceOf = (fields = {}) =>
  definition.parse({ title: "A practice", criteria: "Judge it.", ...fields });

export function captureOf(files, { record = {}, ...sources } = {}) {
  const whole = workRecord.parse({
    kind: "pull_request",
    title: "A title",
    updatedAt: 0,
    ...record,
  });
  return {
    record: factsOf(whole),
    sources: {
      diff: diffOf(files),
      description: descriptionOf(whole.title, whole.body),
      ...sources,
    },
    missing: {},
    cutShort: [],
    checkout: null,
  };
}

/** Built in pieces, so that no scanner takes this file for a leak. */
export const githubToken = ["ghp", "u8Kd02LmQz7Rt5VbXn3Jc9Hs4Wy6Pe1AfGoZ"].join("_");
