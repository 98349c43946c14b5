import type { Budget, Envelope } from "../../../core/ledger/requirements/envelope.ts";
import { viewRequirement } from "../../../core/ledger/requirements/views.ts";
import type { Words } from "../../../core/ledger/requirements/words.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { dollars, duration } from "../../../core/platform/wording.ts";
import type { PageContext } from "../../console/routing/page.ts";
import { Markdown } from "../../console/ui/markdown.tsx";
import { Facts, Fold, Panel, Term } from "../../console/ui/parts.tsx";
import { compact, count, sentence } from "../../console/ui/words.ts";
import { reachRequirement } from "../reach.ts";

export async function dependenciesOf(
  context: PageContext,
  { dependencies }: Pick<Words, "dependencies">,
) {
  const found = await Promise.all(dependencies.map((id) => reachRequirement(context, id)));
  return found.flatMap((one) => (isRefusal(one) ? [] : viewRequirement(one.requirement)));
}

export function Objective({ of: { objective, body } }: { of: Pick<Words, "objective" | "body"> }) {
  return (
    <>
      <p class="written">{objective}</p>
      {body && <Markdown text={body} />}
    </>
  );
}

export function Criteria({ of: criteria }: { of: Words["criteria"] }) {
  return (
    <Panel title={<Term of="criterion">Criteria</Term>} flush>
      {criteria.length === 0 && <p class="padded muted">None yet. Approval needs at least one.</p>}
      <ol class="list steps">
        {criteria.map(({ text, check }, index) => (
          <li>
            <span class="rung plain">{index + 1}</span>
            <div>
              <span class="title">{text}</span>
              <small>
                {check ? (
                  <>
                    Shown by <code>{check}</code>
                  </>
                ) : (
                  "No check is named, so only a person can judge it."
                )}
              </small>
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

function Globs({ of }: { of: string[] }) {
  if (of.join() === "**") return <span>Any file</span>;

  const listed = <code class="written">{of.join("\n")}</code>;
  return of.length > 3 ? <Fold summary={count(of.length, "pattern")}>{listed}</Fold> : listed;
}

/** An envelope, with the caps in force where they were raised above it. */
export function EnvelopeFacts({ of, raised = of }: { of: Envelope; raised?: Budget }) {
  const cap = (name: keyof Budget, format: (value: number) => string) =>
    format(raised[name]) + (raised[name] === of[name] ? "" : `, raised from ${format(of[name])}`);
  return (
    <Facts
      of={[
        ["Spend", cap("spendUsd", dollars)],
        ["Time", cap("timeSeconds", duration)],
        ["Tokens in all", cap("tokens", compact)],
        ["May touch", <Globs of={of.allowedPaths} />],
        [
          "May not touch",
          of.excludedPaths.length > 0 ? <Globs of={of.excludedPaths} /> : "Nothing is excluded",
        ],
        ["Waits for", of.evidence.map(sentence).join(", ")],
        ["Automatic retries", of.automaticRetries],
        [<Term of="stacking">Stacking</Term>, of.stacking && "Allowed"],
      ]}
    />
  );
}
