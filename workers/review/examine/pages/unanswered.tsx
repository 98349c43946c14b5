import { explain, reasonGroups } from "../../../../core/review/examine/admission/reasons.ts";
import { Fold, Panel, Term } from "../../../console/ui/parts.tsx";
import { count } from "../../../console/ui/words.ts";
import type { ReviewView } from "../views.ts";
import { PracticeLink } from "./observations.tsx";

const pathsShown = 50;

/** What was not examined. It is always shown, so that a review never reads cleaner than it is. */
export function Unanswered({ of: { practices, unexamined } }: { of: ReviewView }) {
  const withheld = practices.filter(({ status }) => status === "withheld");
  if (withheld.length + unexamined.length === 0) return null;

  const why = ({ reason, detail }: (typeof withheld)[number]): string => {
    const { group, sentence } = explain(reason ?? "unknown");
    return `${reasonGroups[group]}. ${detail || sentence}`;
  };
  return (
    <Panel title={<Term of="withheld">Not examined</Term>} flush>
      <ul class="list">
        {[...Map.groupBy(withheld, why)].map(([reason, entries]) => (
          <li class="stack close">
            <p class="muted">{reason}</p>
            {entries.map(({ practice }) => (
              <PracticeLink of={practice} />
            ))}
          </li>
        ))}
        {[...Map.groupBy(unexamined, ({ reason }) => reason)].map(([reason, files]) => (
          <li class="stack close">
            <p class="muted">{explain(reason).sentence}</p>
            <Fold summary={count(files.length, "file")} open={files.length <= 3}>
              <code class="written">
                {files
                  .slice(0, pathsShown)
                  .map(({ path }) => path)
                  .join("\n")}
              </code>
              {files.length > pathsShown && <small>And {files.length - pathsShown} more.</small>}
            </Fold>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
