import { admins, authors } from "../../../../core/platform/access.ts";
import { refuse } from "../../../../core/platform/api/refusal.ts";
import { definition } from "../../../../core/review/practices/definition.ts";
import { readPracticeFile, writePracticeFile } from "../../../../core/review/practices/markdown.ts";
import { must, orNull } from "../../../console/routing/fields.ts";
import { type PageContext, page } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input, TextArea } from "../../../console/ui/inputs.tsx";
import { Markdown } from "../../../console/ui/markdown.tsx";
import { Badge, Facts, Meta, Note, Panel, Split, Term, Time } from "../../../console/ui/parts.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { getPractice, listPracticeVersions, type PracticeView } from "../reading.ts";
import { putPractice, resetPractice } from "../writing.ts";
import { definitionFrom, PracticeFields } from "./fields.tsx";
import { checkedBy, placed, Switch, switchForm } from "./list.tsx";

const placeOf = ({ query }: PageContext) => ({ query: { project: query.project } });

function Editor({ of: { definition, enabled, versionId } }: { of: PracticeView }) {
  return (
    <>
      <Panel title="Edit">
        <Form name="save" values={{ versionId }} submit="Save as a new version">
          <PracticeFields of={definition} />
        </Form>
      </Panel>
      <Form
        name="saveFile"
        values={{ versionId }}
        summary="Edit as a file, with its sources, conditions and script"
        submit="Save as a new version"
      >
        <TextArea
          name="file"
          label="Markdown"
          value={writePracticeFile(definition, enabled)}
          rows={24}
          code
        />
      </Form>
    </>
  );
}

function Reading({ of: { definition } }: { of: PracticeView }) {
  return (
    <>
      {definition.guidance && (
        <Panel title="Guidance">
          <Markdown text={definition.guidance} />
        </Panel>
      )}
      <Panel title="Criteria">
        <Markdown text={definition.criteria} />
      </Panel>
    </>
  );
}

export const practicePage = page({
  path: "/practices/{practice}",
  section: "practices",
  access: authors,
  async render(context) {
    const { call, may, query } = context;
    const [practice, versions] = await Promise.all([
      call(getPractice, placeOf(context)),
      call(listPracticeVersions, { query: { limit: 10 } }),
    ]);
    const { definition, enabled, definedBy, inCatalogue } = practice;
    const reads = Object.entries(definition.reads).map(([source, need]) => `${source} (${need})`);
    const admin = may(putPractice);
    const reset = inCatalogue || query.project ? "Drop the changes" : "Remove";

    const side = (
      <Panel title="As it stands">
        <Facts
          of={[
            ["Defined by", `The ${definedBy}`],
            ["At worst", sentence(definition.severity)],
            [<Term of="source">Reads</Term>, reads.join(", ")],
            ["Last edited", versions.data[0] && <Time at={versions.data[0].createdAt} />],
          ]}
        />
        {admin && definedBy === (query.project ? "project" : "workspace") && (
          <Action
            name="reset"
            label={reset}
            confirm={`${reset}? Past observations keep their version.`}
          />
        )}
      </Panel>
    );

    return {
      title: definition.title,
      crumbs: [["Practices", placed(context, "/practices")]],
      lead: (
        <>
          <Badge tone={enabled ? "good" : "plain"}>{enabled ? "On" : "Off"}</Badge>{" "}
          <Meta
            of={[practice.practice, checkedBy(definition), query.project && `in ${query.project}`]}
          />
        </>
      ),
      actions: admin && <Switch of={practice} />,
      body: (
        <Split side={side}>
          {practice.catalogueUpdated && (
            <Note tone="warn">
              The catalogue has a newer text. Your edit stays until you drop it.
            </Note>
          )}
          {admin ? <Editor of={practice} /> : <Reading of={practice} />}
        </Split>
      ),
    };
  },
  forms: {
    switch: switchForm,
    save: {
      access: admins,
      async submit(context) {
        const { call, fields } = context;
        const current = await call(getPractice, placeOf(context));
        const written = definitionFrom(fields, current.definition);
        const body = { definition: written, ifVersion: fields.text("versionId") };
        await call(putPractice, { ...placeOf(context), body });
        return { notice: "Saved." };
      },
    },
    saveFile: {
      access: admins,
      async submit(context) {
        const { call, fields } = context;
        const current = await call(getPractice, placeOf(context));
        const read = readPracticeFile(fields.text("file"), current.definition);
        const file = must(
          "fault" in read ? refuse("invalid", "invalid_request", read.fault) : read,
        );
        const body = {
          definition: file.definition ?? current.definition,
          enabled: file.enabled ?? undefined,
          ifVersion: fields.text("versionId"),
        };
        await call(putPractice, { ...placeOf(context), body });
        return { notice: "Saved." };
      },
    },
    reset: {
      access: admins,
      async submit(context) {
        await context.call(resetPractice, placeOf(context));
        return { notice: "Done.", to: placed(context, "/practices") };
      },
    },
  },
});

export const newPracticePage = page({
  path: "/new-practice",
  section: "practices",
  access: admins,
  async render(context) {
    const blank = { ...definition.parse({ title: "-", criteria: "-" }), title: "", criteria: "" };
    return {
      title: "Write a practice",
      crumbs: [["Practices", placed(context, "/practices")]],
      body: (
        <Panel narrow>
          <Form name="create" submit="Save and turn on">
            <Input name="practice" label="Slug" placeholder="migrations-can-be-undone" required />
            <PracticeFields of={blank} />
          </Form>
        </Panel>
      ),
    };
  },
  forms: {
    async create(context) {
      const practice = context.fields.text("practice").trim();
      const named = { ...placeOf(context), params: { practice } };
      if (await orNull(context.call(getPractice, named))) {
        must(
          refuse("conflict", "slug_taken", `A practice "${practice}" exists. Choose another slug.`),
        );
      }
      await context.call(putPractice, {
        ...named,
        body: { definition: definitionFrom(context.fields) },
      });
      return { notice: "The practice is on.", to: placed(context, `/practices/${practice}`) };
    },
  },
});
