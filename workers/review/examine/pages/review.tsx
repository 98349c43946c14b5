import { admins, authors } from "../../../../core/platform/access.ts";
import {
  exemptionsIn,
  explain,
  explainExemption,
  placeOfExemption,
  reasonGroups,
} from "../../../../core/review/examine/admission/reasons.ts";
import { severityRank } from "../../../../core/review/examine/observation.ts";
import { hasEnded } from "../../../../core/review/examine/review.ts";
import type { ObservationView, ReviewView } from "../../../../core/review/examine/views.ts";
import type { MarkView } from "../../../../core/review/feedback/view.ts";
import { must } from "../../../console/routing/fields.ts";
import { page, wholeList } from "../../../console/routing/page.ts";
import { usePage } from "../../../console/ui/drawing.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input } from "../../../console/ui/inputs.tsx";
import {
  Facts,
  Fold,
  Hash,
  Live,
  Meta,
  Note,
  Panel,
  Split,
  Status,
  Term,
  Time,
} from "../../../console/ui/parts.tsx";
import { count, sentence } from "../../../console/ui/words.ts";
import { listMarks, markIncorrect, unmarkIncorrect } from "../../feedback/marks.ts";
import { getItem } from "../../intake/items.ts";
import { kindOf, titleOf } from "../../intake/pages/titles.tsx";
import { cancelReview, getReview, reachReview } from "../reviews.ts";
import { InProject, PracticeLink, Remarks, Shortfall } from "./observations.tsx";

const pathsShown = 50;

/** What was not examined. It is always shown, so that a review never reads cleaner than it is. */
function Unanswered({ of: { practices, unexamined } }: { of: ReviewView }) {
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

function Exemptions({ of }: { of: ObservationView[] }) {
  const claimed = exemptionsIn(of);
  if (claimed.length === 0) return null;
  return (
    <Panel title="Exemptions that the change claims" flush>
      <ul class="list">
        {[...Map.groupBy(claimed, explainExemption)].map(([why, alike]) => (
          <li class="stack close">
            <p class="muted">{why}</p>
            <code class="written">{alike.map(placeOfExemption).join("\n")}</code>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

const worst = ({ problems }: ObservationView): number =>
  Math.min(...problems.map(({ severity }) => severityRank(severity)));

function Progress({ of: { progress, continuing } }: { of: ReviewView }) {
  return (
    <Panel>
      <label>
        {progress.ended} of {count(progress.selected, "practice")} ended
        {continuing && ", and it is continuing"}.{" "}
        <span class="muted">
          Observations appear once the review is <Term of="seal">sealed</Term>.
        </span>
        <progress value={progress.ended} max={progress.selected || 1} />
      </label>
      <Live />
    </Panel>
  );
}

/** A mark holds for its problems in every review of the work, whichever observation it was put on. */
function Correction({
  of: { id, practice, problems },
  marks,
}: {
  of: ObservationView;
  marks: MarkView[];
}) {
  const admin = usePage().may(markIncorrect);
  const bearing = marks
    .filter((mark) => mark.practice === practice)
    .map((mark) => ({
      mark,
      covered: problems.filter(({ identity }) => mark.problems.includes(identity)),
    }))
    .filter(({ covered }) => covered.length > 0);
  const marked = new Set(bearing.flatMap(({ covered }) => covered));

  return (
    <>
      {bearing.map(({ mark, covered }) => (
        <Note tone="warn">
          <div class="lined">
            <div>
              An admin marked {covered.length === problems.length ? "this" : "some of this"}{" "}
              incorrect: {mark.reason}
              {covered.length < problems.length &&
                covered.map(({ message }) => <small>{message}</small>)}
            </div>
            {admin && <Action name="unmark" id={mark.observationId} label="Undo" />}
          </div>
        </Note>
      ))}
      {admin && marked.size < problems.length && <MarkForm id={id} />}
    </>
  );
}

function MarkForm({ id }: { id: string }) {
  return (
    <Form
      name="mark"
      id={id}
      summary="Mark as incorrect"
      submit="Mark, and retract its feedback"
      look="plain"
    >
      <Input name="reason" label="What is wrong with it" required />
    </Form>
  );
}

function Answers({ of }: { of: ObservationView[] }) {
  const rows = of.map((observation) => (
    <li class="stack close brief">
      {" "}
      <div class="lined">
        {" "}
        <div>
          {" "}
          <PracticeLink of={observation.practice} /> <small>{observation.summary}</small>
        </div>
        <Status of={observation.outcome} />
      </div>
      <Remarks of={observation} />
    </li>
  ));
  return <>{rows}</>;
}

export const reviewPage = page({
  path: "/reviews/{review}",
  section: "items",
  access: authors,
  async render(context) {
    const { call, base, http } = context;
    const { id, kind, itemId } = must(await reachReview(context, context.params.review));
    if (kind === "scan") return http.redirect(`${base}/scans/${id}`, 303);

    const [{ observations, ...review }, item, marks] = await Promise.all([
      call(getReview),
      call(getItem, { params: { item: itemId } }),
      wholeList(context, listMarks, { query: { item: itemId } }),
    ]);
    const by = Object.groupBy(observations, ({ outcome }) => outcome);
    const {
      not_met: notMet = [],
      met = [],
      could_not_determine: unsure = [],
      does_not_apply: beside = [],
    } = by;
    const reused = review.practices.filter(({ status }) => status === "reused").length;
    const ended = hasEnded(review.status);

    const side = (
      <>
        <Panel title="This review">
          <Facts
            of={[
              ["Problems", review.sealedAt && notMet.flatMap(({ problems }) => problems).length],
              ["Practices", review.progress.selected],
              ["Reused", reused > 0 && `${reused}, being unchanged`],
              [<Term of="origin">Origin</Term>, sentence(review.origin)],
              ["Started", <Time at={review.createdAt} />],
              ["Sealed", review.sealedAt && <Time at={review.sealedAt} />],
            ]}
          />
        </Panel>
        <Unanswered of={review} />
        <Exemptions of={observations} />
      </>
    );

    return {
      title: titleOf(item),
      crumbs: [
        ["Work", `${base}/items`],
        [kindOf(item), `${base}/items/${item.id}`],
      ],
      lead: (
        <>
          <Status of={review.status} />{" "}
          <Meta
            of={[
              <>
                Review of <Hash of={review.version} />
              </>,
              item.author,
            ]}
          />
        </>
      ),
      actions: !ended && <Action name="cancel" label="Cancel the review" />,
      body: (
        <InProject value={item.projectId}>
          <Split side={side}>
            {review.stopReason && (
              <Note tone="warn">{review.stopDetail || explain(review.stopReason).sentence}</Note>
            )}
            {!ended && <Progress of={review} />}
            {ended && observations.length === 0 && (
              <Note>No practice gave an answer, so this says nothing of the work.</Note>
            )}
            {notMet
              .toSorted((a, b) => worst(a) - worst(b))
              .map((observation) => (
                <Shortfall of={observation}>
                  <Correction of={observation} marks={marks} />
                </Shortfall>
              ))}
            {observations.length > notMet.length && (
              <Panel
                title={
                  <Term of="observation">
                    {notMet.length > 0 ? "Other observations" : "Observations"}
                  </Term>
                }
                flush
              >
                <ul class="list">
                  <Answers of={[...unsure, ...met]} />
                  {beside.length > 0 && (
                    <li>
                      <Fold summary={`${count(beside.length, "practice")} did not apply`}>
                        <ul class="list panel">
                          <Answers of={beside} />
                        </ul>
                      </Fold>
                    </li>
                  )}
                </ul>
              </Panel>
            )}
          </Split>
        </InProject>
      ),
    };
  },
  forms: {
    async cancel({ call }) {
      await call(cancelReview);
      return { notice: "The review is cancelled." };
    },
    mark: {
      access: admins,
      async submit({ call, id, fields }) {
        await call(markIncorrect, { params: { id }, body: { reason: fields.text("reason") } });
        return { notice: "It is marked, and its feedback is being retracted." };
      },
    },
    unmark: {
      access: admins,
      async submit({ call, id }) {
        await call(unmarkIncorrect, { params: { id } });
        return { notice: "The mark is undone." };
      },
    },
  },
});
