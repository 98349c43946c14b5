import { createContext, type PropsWithChildren, useContext } from "hono/jsx";
import type { Problem } from "../../../../core/review/examine/observation.ts";
import { linesOfFix } from "../../../../core/review/examine/problem.ts";
import type { TrialOutcome } from "../../../../core/review/practices/trial.ts";
import { Line, Quote } from "../../../console/ui/code.tsx";
import { usePage } from "../../../console/ui/drawing.ts";
import { Badge, Fold, Panel, Status, Term } from "../../../console/ui/parts.tsx";
import { count, sentence } from "../../../console/ui/words.ts";

/** An observation of a review, or of a trial, which has no earlier one to compare with. */
type Answer = TrialOutcome["observations"][number] & { absentProblems?: Problem[] };

/** The project whose practices the links inside it lead to, by slug or id. */
export const InProject = createContext<string | null>(null);

export function PracticeLink({ of, title }: { of: string; title?: string }) {
  const project = useContext(InProject);
  // A practice's file that cannot be used goes by its path, and has no page.
  if (of.startsWith(".")) return <code>{of}</code>;
  return (
    <a
      class="title"
      href={`${usePage().base}/practices/${of}${project ? `?project=${project}` : ""}`}
    >
      {title ?? sentence(of)}
    </a>
  );
}

export function ProblemShown({
  of: { severity, lineage = "new", message, trigger, effect, suggestion, fix, citations },
}: {
  of: Answer["problems"][number] & Partial<Problem>;
}) {
  return (
    <>
      <p>
        <Status of={severity} /> {lineage !== "new" && <Badge>{sentence(lineage)}</Badge>}{" "}
        <span class="written">{message}</span>
      </p>
      {trigger && <p class="written">Trigger: {trigger}</p>}
      {effect && <p class="written">Effect: {effect}</p>}
      {citations.map((citation) => (
        <Quote of={citation} />
      ))}
      {suggestion && <p class="written muted">{suggestion}</p>}
      {fix !== undefined && (
        <figure class="listing">
          <figcaption>{fix === "" ? "Fix: delete the quoted lines" : "Fix"}</figcaption>
          {linesOfFix(fix).map((text) => (
            <Line numbers={[null]} text={text} tone="added" />
          ))}
        </figure>
      )}
    </>
  );
}

export function Remarks({
  of: { examples, refuted = [], openQuestions, absentProblems = [], coverage },
}: {
  of: Answer;
}) {
  return (
    <>
      {openQuestions.map((question) => (
        <p class="written muted">Open question: {question}</p>
      ))}
      {absentProblems.map(({ message }) => (
        <p>
          <Badge tone="good">Gone</Badge> <span class="muted">{message}</span>
        </p>
      ))}
      {refuted.length > 0 && (
        <Fold summary={count(refuted.length, "refuted claim")}>
          {refuted.map(({ message, citations, reason, evidence }) => [
            <p class="written muted">{message}</p>,
            citations.slice(0, 1).map((citation) => <Quote of={citation} />),
            <p>
              <Badge>Refuted</Badge> <span class="written">{reason}</span>
            </p>,
            evidence.map((citation) => <Quote of={citation} />),
          ])}
        </Fold>
      )}
      {examples.length > 0 && (
        <Fold summary={count(examples.length, "good example")}>
          {examples.map(({ message, citations }) => [
            <p class="written">{message}</p>,
            citations.map((citation) => <Quote of={citation} />),
          ])}
        </Fold>
      )}
      {!coverage.complete && (
        <small>
          Partial <Term of="coverage" />: {count(coverage.unread.length, "file")} went unread.
        </small>
      )}
    </>
  );
}

/** An observation that is not met, with each problem's quotes. */
export function Shortfall({
  of,
  children,
}: PropsWithChildren<{ of: Answer & { path?: string | null } }>) {
  const by = `By a ${of.measuredBy}`;
  return (
    <Panel
      title={<PracticeLink of={of.practice} />}
      aside={of.path ? `${of.path} · ${by}` : by}
      flush
    >
      <ul class="list">
        {of.problems.map((problem) => (
          <li class="stack tight">
            <ProblemShown of={problem} />
          </li>
        ))}
      </ul>
      <div class="stack tight padded ruled">
        <Remarks of={of} />
        {children}
      </div>
    </Panel>
  );
}
