import type { PropsWithChildren } from "hono/jsx";
import { type Draft, draftOf } from "../../../core/ledger/requirements/ask.ts";
import { type Envelope, expectedEvidence } from "../../../core/ledger/requirements/envelope.ts";
import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import type { Fields } from "../../console/routing/fields.ts";
import { page } from "../../console/routing/page.ts";
import { Form } from "../../console/ui/form.tsx";
import { Check, Choices, Input, Pair, Select, TextArea } from "../../console/ui/inputs.tsx";
import { Panel, Split, Term } from "../../console/ui/parts.tsx";
import { allProjects } from "../../forges/projects/pages/list.tsx";
import { projectChoices } from "../../workspaces/pages/names.tsx";
import { getRequirement } from "../requirements/read.ts";
import { createRequirement, reviseRequirement } from "../requirements/write.ts";
import { NoProject } from "./board.tsx";
import { dependenciesOf } from "./words.tsx";

const blankCriteria = 4;
const commas = /[,\n]/;

function EnvelopeFields({ of }: { of: Envelope }) {
  return (
    <Panel title={<Term of="envelope">Envelope</Term>}>
      <div class="pair close">
        <Input name="spendUsd" label="Dollars" type="number" value={of.spendUsd} />
        <Input name="timeSeconds" label="Minutes" type="number" value={of.timeSeconds / 60} />
        <Input name="tokens" label="Tokens in all" type="number" value={of.tokens} />
        <Input
          name="automaticRetries"
          label="Automatic retries"
          type="number"
          value={of.automaticRetries}
        />
      </div>
      <Input
        name="packetBytes"
        label="Prompt size, in bytes"
        type="number"
        value={of.packetBytes}
        hint="At 12,000 it grows with the words."
      />
      <TextArea
        name="allowedPaths"
        label="May touch"
        value={of.allowedPaths.join("\n")}
        rows={2}
        code
      />
      <TextArea
        name="excludedPaths"
        label="May not touch"
        value={of.excludedPaths.join("\n")}
        rows={4}
        hint="One glob a line."
        code
      />
      <Choices
        name="evidence"
        label="Wait for this evidence"
        choices={expectedEvidence.options}
        chosen={of.evidence}
      />
      <Check
        name="stacking"
        label="May start while its dependencies await their verdicts"
        checked={of.stacking}
      />
    </Panel>
  );
}

function AskFields({
  of: { words, envelope, filing },
  children,
}: PropsWithChildren<{ of: Draft }>) {
  const rows = [...words.criteria, ...Array.from({ length: blankCriteria }, () => undefined)];
  return (
    <Split side={<EnvelopeFields of={envelope} />}>
      <Panel>
        {children}
        <Input name="title" label="Title" value={words.title} required />
        <TextArea
          name="objective"
          label="Objective"
          value={words.objective}
          hint="What should be true afterwards, in your own words."
          required
        />
        <Pair>
          <Input
            name="scopeKeys"
            label="Scope keys"
            value={words.scopeKeys.join(", ")}
            placeholder="repo/api, repo/docs"
            hint={
              <>
                What it touches. With no <Term of="scope key" />, the whole repository.
              </>
            }
          />
          <Input
            name="dependencies"
            label="Depends on"
            value={words.dependencies.join(", ")}
            placeholder="REQ-12"
          />
        </Pair>
      </Panel>
      <Panel
        title={<Term of="criterion">Criteria</Term>}
        aside="Save, and edit again, for more rows"
      >
        {rows.map((criterion, index) => (
          <div class="pair">
            <TextArea
              name={`text.${index}`}
              label={`Criterion ${index + 1}`}
              value={criterion?.text}
              rows={1}
            />
            <Input
              name={`check.${index}`}
              label="The test that shows it"
              value={criterion?.check}
              placeholder="Its name, file or pattern"
            />
          </div>
        ))}
      </Panel>
      <Panel>
        <TextArea
          name="body"
          label="Details"
          value={words.body}
          rows={5}
          hint="Markdown. A task list becomes the agent's steps."
        />
        <Pair>
          <Input name="kind" label="Kind" value={words.kind} />
          <Input name="priority" label="Priority" type="number" value={filing.priority} />
          <Input name="owner" label="Owner" value={filing.owner} />
          <Input name="tags" label="Tags" value={filing.tags.join(", ")} />
        </Pair>
      </Panel>
    </Split>
  );
}

function criteriaFrom(fields: Fields): object[] {
  const criteria = [];
  for (let index = 0; fields.flag(`text.${index}`); index++) {
    const [text, check] = [fields.optional(`text.${index}`), fields.optional(`check.${index}`)];
    if (!text && !check) continue;

    for (const part of ["text", "check"]) {
      fields.sentAs.set(`criteria.${criteria.length}.${part}`, `${part}.${index}`);
    }
    criteria.push({ text: text ?? "", check });
  }
  return criteria;
}

/** A list that was left as it was drawn stays as it is, even if an entry holds a comma. */
function listFrom(fields: Fields, name: string, drawn: string[] = []): string[] {
  return fields.text(name) === drawn.join(", ") ? drawn : fields.lines(name, commas);
}

function askFrom(fields: Fields, current?: RequirementView): object {
  return {
    title: fields.text("title"),
    objective: fields.text("objective"),
    criteria: criteriaFrom(fields),
    scopeKeys: listFrom(fields, "scopeKeys", current?.scopeKeys),
    dependencies: fields.lines("dependencies", commas),
    body: fields.text("body"),
    kind: fields.optional("kind"),
    priority: fields.number("priority"),
    owner: fields.optional("owner") ?? null,
    tags: listFrom(fields, "tags", current?.tags),
    envelope: {
      spendUsd: fields.number("spendUsd"),
      timeSeconds: fields.number("timeSeconds", 60),
      tokens: fields.number("tokens"),
      packetBytes: fields.number("packetBytes"),
      automaticRetries: fields.number("automaticRetries"),
      allowedPaths: fields.lines("allowedPaths"),
      excludedPaths: fields.lines("excludedPaths"),
      evidence: fields.all("evidence"),
      stacking: fields.flag("stacking"),
    },
  };
}

export const newAskPage = page({
  path: "/requirements/new",
  section: "board",
  access: authors,
  async render(context) {
    const projects = await allProjects(context);
    const form = (
      <Form name="create" submit="Save as a draft">
        <AskFields of={draftOf({ title: "", objective: "" })}>
          <Select
            name="project"
            label="Project"
            choices={projectChoices(projects)}
            value={context.query.project}
          />
        </AskFields>
      </Form>
    );
    return {
      title: "Write an ask",
      crumbs: [["Board", `${context.base}/requirements`]],
      lead: "It stays a draft, which no runner sees, until you approve it.",
      body: projects.length > 0 ? form : <NoProject context={context} />,
    };
  },
  forms: {
    async create({ call, fields, base }) {
      const body = { ...askFrom(fields), project: fields.text("project") };
      return { to: `${base}/requirements/${(await call(createRequirement, { body })).id}` };
    },
  },
});

export const editAskPage = page({
  path: "/requirements/{requirement}/edit",
  section: "board",
  access: authors,
  async render(context) {
    const { call, base } = context;
    const found = await call(getRequirement);
    const dependencies = (await dependenciesOf(context, found)).map(({ reference }) => reference);
    return {
      title: `Edit ${found.reference}`,
      crumbs: [
        ["Board", `${base}/requirements`],
        [found.reference, `${base}/requirements/${found.id}`],
      ],
      lead:
        found.approval &&
        "Changing the words or the envelope makes it a draft again, to be approved anew.",
      body: (
        <Form name="save" version={found.revision} submit="Save">
          <AskFields
            of={{ words: { ...found, dependencies }, envelope: found.envelope, filing: found }}
          />
        </Form>
      ),
    };
  },
  forms: {
    async save({ call, fields, base }) {
      const current = await call(getRequirement);
      const body = { ...askFrom(fields, current), ifRevision: fields.text("ifVersion") };
      const { id } = await call(reviseRequirement, { body });
      return { notice: "Saved.", to: `${base}/requirements/${id}` };
    },
  },
});
