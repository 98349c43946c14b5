import { admins, authors } from "../../../../core/platform/access.ts";
import { notFound, refuse } from "../../../../core/platform/api/refusal.ts";
import { definition } from "../../../../core/review/practices/definition.ts";
import { readPracticeFile, writePracticeFile } from "../../../../core/review/practices/markdown.ts";
import { must, orNull } from "../../../console/routing/fields.ts";
import { type PageContext, page, type View } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input, TextArea } from "../../../console/ui/inputs.tsx";
import { Markdown } from "../../../console/ui/markdown.tsx";
import { Badge, Facts, Meta, Note, Panel, Split, Term, Time } from "../../../console/ui/parts.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { getProject } from "../../../forges/projects/projects.ts";
import { getPractice, listPracticeVersions, type PracticeView } from "../reading.ts";
import { putPractice, resetPractice, switchPractice } from "../writing.ts";
import { definitionFrom, PracticeFields } from "./fields.tsx";
import { checkedBy, placed, placeOf, Switch, switchForm } from "./list.tsx";

function Editor({ of: { definition, enabled, versionId } }: { of: PracticeView }) {
  return (
    <>
      <Panel title="Edit">
        <Form name="save" version={versionId} submit="Save as a new version">
          <PracticeFields of={definition} />
        </Form>
      </Panel>
      <Form
        name="saveFile"
        version={versionId}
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

function Reading({ of: { definition } }: { of: Pick<PracticeView, "definition"> }) {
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

function inProject({ base, params, http }: PageContext<"{practice}">, slug: string): Response {
  return http.redirect(`${base}/practices/${params.practice}?project=${slug}`, 303);
}

/** A link can outlive its practice, or come from a page that does not know which project has it. */
async function elsewhere(context: PageContext<"{practice}">): Promise<View | Response> {
  const { call, base, params } = context;
  for (const { slug } of await allProjects(context)) {
    if (await orNull(call(getPractice, { query: { project: slug } })))
      return inProject(context, slug);
  }

  const { data } = await call(listPracticeVersions, { query: { limit: 1 } });
  const last = must(data[0] ?? notFound("practice", params.practice));
  return {
    title: last.definition.title,
    crumbs: [["Practices", `${base}/practices`]],
    lead: "This practice has been removed. These were its last words.",
    body: <Reading of={last} />,
  };
}

export const practicePage = page({
  path: "/practices/{practice}",
  section: "practices",
  access: authors,
  async render(context) {
    const { call, may, query } = context;
    const [practice, project, versions] = await Promise.all([
      orNull(call(getPractice, placeOf(context))),
      query.project && orNull(call(getProject, { params: { project: query.project } })),
      call(listPracticeVersions, { query: { limit: 10 } }),
    ]);
    if (!practice) return elsewhere(context);
    if (project && project.slug !== query.project) return inProject(context, project.slug);

    const { definition, enabled, enabledBy, definedBy, inCatalogue } = practice;
    const reads = Object.entries(definition.reads).map(
      ([source, need]) => `${sentence(source)} (${need})`,
    );
    const admin = may(putPractice);
    const reset = inCatalogue || query.project ? "Drop the changes" : "Remove";

    const side = (
      <Panel title="As it stands">
        <Facts
          of={[
            ["Defined by", `The ${definedBy}`],
            [`Turned ${enabled ? "on" : "off"} by`, `The ${enabledBy}`],
            ["At worst", sentence(definition.severity)],
            [<Term of="source">Reads</Term>, reads.join(", ")],
            ["Last edited", versions.data[0] && <Time at={versions.data[0].createdAt} />],
          ]}
        />
        {admin && enabledBy === "project" && (definedBy !== "project" || inCatalogue) && (
          <Action name="inherit" label="Inherit on or off again" />
        )}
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
      actions: admin && (
        <>
          <a class="button" href={placed(context, `/practices/${practice.practice}/trial`)}>
            Try it on past work
          </a>
          <Switch of={practice} />
        </>
      ),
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
    inherit: {
      access: admins,
      async submit(context) {
        const body = { enabled: null };
        const { enabled } = await context.call(switchPractice, { ...placeOf(context), body });
        return {
          notice: `The project inherits again, so the practice is ${enabled ? "on" : "off"}.`,
        };
      },
    },
    save: {
      access: admins,
      async submit(context) {
        const { call, fields } = context;
        const current = await call(getPractice, placeOf(context));
        const written = definitionFrom(fields, current.definition);
        const body = { definition: written, ifVersion: fields.text("ifVersion") };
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
          "fault" in read ? refuse("invalid", "invalid_request", `file: ${read.fault}`) : read,
        );
        const body = {
          definition: file.definition ?? current.definition,
          enabled: file.enabled ?? undefined,
          ifVersion: fields.text("ifVersion"),
        };
        await call(putPractice, { ...placeOf(context), body });
        return { notice: "Saved." };
      },
    },
    reset: {
      access: admins,
      async submit(context) {
        await context.call(resetPractice, {
          query: { ...placeOf(context).query, keep: "enabled" },
        });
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
          <Form name="create">
            <Input name="practice" label="Slug" placeholder="migrations-can-be-undone" required />
            <PracticeFields of={blank} />
            <div class="row">
              <button type="submit" name="off" class="primary">
                Save, and try it first
              </button>
              <button type="submit">Save and turn on</button>
            </div>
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
          refuse("conflict", "slug_taken", `practice: "${practice}" exists. Choose another slug.`),
        );
      }
      const enabled = !context.fields.flag("off");
      await context.call(putPractice, {
        ...named,
        body: { definition: definitionFrom(context.fields), enabled },
      });
      return enabled
        ? { notice: "The practice is on.", to: placed(context, `/practices/${practice}`) }
        : { notice: "It is saved, and off.", to: placed(context, `/practices/${practice}/trial`) };
    },
  },
});
