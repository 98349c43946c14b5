import { addedLines, type Diff, type Exemption } from "../../../platform/diffs/diff.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import { holdsMark } from "../../practices/intended.ts";
import type { Capture } from "./capture.ts";
import { exhibitsOf } from "./passages.ts";
import { sourceKind } from "./sources.ts";

// What a change claims for itself is listed, whether or not it is granted.

export function withMarksListed(diff: Diff): Diff {
  const files = diff.files.map((file) => {
    const marks = addedLines(file)
      .filter(({ text }) => holdsMark(text))
      .slice(0, reviewLimits.exemptionsNamed)
      .map(
        ({ newLine }): Exemption => ({
          path: file.path,
          line: newLine ?? 0,
          claim: "intended",
          honoured: true,
        }),
      );
    return marks.length > 0
      ? { ...file, exemptions: [...(file.exemptions ?? []), ...marks] }
      : file;
  });
  return { ...diff, files };
}

export function addsMarks({ sources }: Capture): boolean {
  const kinds = sourceKind.options.filter((kind) => kind !== "diff" && kind !== "checkout");
  const inWords = kinds
    .flatMap((kind) => exhibitsOf(kind, sources))
    .some(({ passage }) => holdsMark(passage.text));
  const claims = sources.diff?.files.flatMap(({ exemptions = [] }) => exemptions) ?? [];
  return inWords || claims.some(({ claim }) => claim === "intended");
}

/** For a stranger's work or an attempt, where only the marks that the base had count. */
export function refusingMarks(capture: Capture): Capture {
  const { diff } = capture.sources;
  const files = (diff?.files ?? []).map((file) => {
    const exemptions = file.exemptions?.map((one) => ({ ...one, honoured: false }));
    return exemptions ? { ...file, exemptions } : file;
  });
  const sources = diff ? { ...capture.sources, diff: { ...diff, files } } : capture.sources;
  return { ...capture, sources, ownMarksRefused: true };
}
