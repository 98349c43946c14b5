import { severity } from "../../../../core/review/examine/observation.ts";
import {
  type Definition,
  developerRole,
  practiceKind,
  reviewOn,
} from "../../../../core/review/practices/definition.ts";
import type { Fields } from "../../../console/routing/fields.ts";
import {
  Check,
  type Choice,
  Choices,
  Input,
  Pair,
  Select,
  TextArea,
} from "../../../console/ui/inputs.tsx";

const reviewers: Choice[] = [
  ["assay", "Assay"],
  ["people", "People"],
  ["nobody", "Nobody: guidance only"],
];

export function PracticeFields({ of }: { of: Definition }) {
  const hint = of.script
    ? "A script checks this practice, so these words only describe it."
    : "What decides between met and not met. The model is given exactly this.";
  return (
    <>
      <Input name="title" label="Title" value={of.title} required />
      <TextArea
        name="criteria"
        label="Criteria"
        value={of.criteria}
        rows={6}
        hint={hint}
        required
      />
      <TextArea
        name="guidance"
        label="Guidance"
        value={of.guidance}
        rows={5}
        hint="Why it matters and what good looks like. People read this."
      />
      <Pair>
        <Input name="group" label="Group" value={of.group} required />
        <Select name="severity" label="At worst" choices={severity.options} value={of.severity} />
        <Select name="about" label="About the" choices={developerRole.options} value={of.about} />
      </Pair>
      <Pair>
        <Select name="reviewedBy" label="Reviewed by" choices={reviewers} value={of.reviewedBy} />
        <Input name="reviewedByReason" label="If people, why" value={of.reviewedByReason} />
      </Pair>
      <Choices name="kinds" label="Applies to" choices={practiceKind.options} chosen={of.kinds} />
      <Choices
        name="events"
        label="Review on"
        choices={reviewOn.shape.events.unwrap().element.options}
        chosen={of.reviewOn.events}
      />
      <Check name="drafts" label="Review drafts too" checked={of.reviewOn.drafts} />
      <Pair>
        {(["paths", "ignorePaths"] as const).map((name) => (
          <TextArea
            name={name}
            label={name === "paths" ? "Only these paths" : "Never these paths"}
            value={of.appliesWhen[name].join("\n")}
            hint="One glob a line."
            rows={2}
            code
          />
        ))}
      </Pair>
    </>
  );
}

/** A form sends its boxes in its own order, which must not count as an edit. */
function inOrderOf(ticked: string[], current: string[] = []): string[] {
  return [...new Set([...current.filter((one) => ticked.includes(one)), ...ticked])];
}

/** The form's fields, over what the form does not show. */
export function definitionFrom(fields: Fields, current?: Definition): object {
  const texts = [
    "title",
    "criteria",
    "guidance",
    "group",
    "severity",
    "about",
    "reviewedBy",
    "reviewedByReason",
  ];
  const paths = { paths: fields.lines("paths"), ignorePaths: fields.lines("ignorePaths") };
  return {
    ...current,
    ...Object.fromEntries(texts.map((name) => [name, fields.text(name)])),
    kinds: inOrderOf(fields.all("kinds"), current?.kinds),
    reviewOn: {
      events: inOrderOf(fields.all("events"), current?.reviewOn.events),
      drafts: fields.flag("drafts"),
    },
    appliesWhen: { ...current?.appliesWhen, ...paths },
  };
}
