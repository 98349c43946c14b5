import type { AdmittedProblem, Citation } from "../reviews/observation.ts";
import type { PracticeEntry } from "../reviews/review.ts";
import type { View } from "../sources/view.ts";
import { isWithholding } from "./admit.ts";
import { locate } from "./citations.ts";

// An observation stays current across a rebase, but the lines that it cites may not stay put.

type Moves = NonNullable<PracticeEntry["moves"]>;

/** Its old line number may now be that of a twin outside the change. */
function hunksOnly(view: View): View {
  const { diff } = view.sources;
  const files = diff?.files.map((file) => ({ ...file, text: null })) ?? [];
  return { ...view, sources: { diff: diff && { ...diff, files } } };
}

/** A quote that can no longer be told from its twins keeps its file and loses its lines. */
function placeNow(cited: Citation, view: View): Citation {
  if (cited.source !== "diff" || cited.startLine < 1) return cited;
  const found = locate(cited, cited.anchor ? hunksOnly(view) : view, new Map());
  if (!isWithholding(found)) return { ...found.citation, quote: cited.quote };

  const { anchor: _anchor, ...unanchored } = cited;
  return { ...unanchored, startLine: 0, endLine: 0 };
}

/** Where the problems of a reused observation now are, for those that are elsewhere. */
export function movesOf(problems: AdmittedProblem[], view: View): Moves {
  const moves: Moves = {};
  for (const { identity, citations } of problems) {
    const now = citations.map((cited) => placeNow(cited, view));
    const moved = now.some(({ startLine }, index) => startLine !== citations[index]?.startLine);
    if (moved) moves[identity] = now;
  }
  return moves;
}
