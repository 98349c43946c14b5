import { admins } from "../../../../core/platform/access.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import type { TrialOutcome } from "../../../../core/review/practices/trial.ts";
import { type Page, page } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { type Choice, Select } from "../../../console/ui/inputs.tsx";
import { Empty, Panel, Status } from "../../../console/ui/parts.tsx";
import { compact, count } from "../../../console/ui/words.ts";
import { ProblemShown, Remarks } from "../../examine/pages/observations.tsx";
import { getItem, listItems } from "../../intake/items.ts";
import { ItemLink, type ItemView, kindOf, titleOf } from "../../intake/pages/titles.tsx";
import { getPractice } from "../reading.ts";
import type { tryPractices } from "../trials.ts";
import { placed, placeOf, Switch, switchForm } from "./list.tsx";

function Outcome({ of, item }: { of: TrialOutcome; item: ItemView }) {
  const { practices, observations, unexamined, usage } = of;
  const tokens = compact(usage.inputTokens + usage.outputTokens);
  return (
    <>
      <p>
        Tried on <ItemLink of={item} />
      </p>
      {practices.map(
        ({ reason, detail }) =>
          reason && <p>It gave no answer. {detail || explain(reason).sentence}</p>,
      )}
      {observations.map((observation) => (
        <>
          <p>
            <Status of={observation.outcome} /> {observation.summary}
          </p>
          {observation.problems.map((problem) => (
            <ProblemShown of={problem} />
          ))}
          <Remarks of={observation} />
        </>
      ))}
      <small>
        {unexamined.length > 0 && `${count(unexamined.length, "file")} went unexamined. `}
        {`It took ${count(usage.calls, "model call")} and ${tokens} tokens. Nothing was posted.`}
      </small>
    </>
  );
}

export const trialPageWith = (trial: ReturnType<typeof tryPractices>): Page =>
  page({
    path: "/practices/{practice}/trial",
    section: "practices",
    access: admins,
    async render(context) {
      const { call, base, query } = context;
      const practice = await call(getPractice, placeOf(context));
      const { title, kinds } = practice.definition;
      const lists = await Promise.all(
        kinds
          .filter((kind) => kind !== "file")
          .map((kind) => call(listItems, { query: { kind, project: query.project } })),
      );
      const work = lists
        .flatMap(({ data }) => data)
        .map((item): Choice => [item.id, `${kindOf(item)}: ${titleOf(item)}`]);

      return {
        title: "Try it on past work",
        crumbs: [
          ["Practices", placed(context, "/practices")],
          [title, placed(context, `/practices/${practice.practice}`)],
        ],
        lead: `The practice is ${practice.enabled ? "on" : "off"}. A trial posts nothing, and counts in nobody's standing.`,
        actions: <Switch of={practice} />,
        body: (
          <Panel narrow>
            {work.length > 0 ? (
              <Form name="try" submit="Try it">
                <Select name="item" label="Work" choices={work} hint="A model may take a minute." />
              </Form>
            ) : (
              <Empty title="Assay holds no work that it applies to">
                A <a href={`${base}/backfills`}>backfill</a> brings in earlier pull requests and
                issues. A practice for files is tried by a <a href={`${base}/scans`}>scan</a>.
              </Empty>
            )}
          </Panel>
        ),
      };
    },
    forms: {
      switch: switchForm,
      async try(context) {
        const { call, fields } = context;
        const [{ practice, definition }, item] = await Promise.all([
          call(getPractice, placeOf(context)),
          call(getItem, { params: { item: fields.text("item") } }),
        ]);
        const body = { practices: [{ practice, definition }], item: item.id };
        return { reveal: <Outcome of={await call(trial, { body })} item={item} /> };
      },
    },
  });
