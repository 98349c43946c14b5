import type { Child, PropsWithChildren } from "hono/jsx";
import { useFailure } from "./form.tsx";
import { problemsOf, wasOvertaken } from "./problems.ts";
import { sentence } from "./words.ts";

interface FieldProps {
  name: string;
  label: Child;
  hint?: Child;
  value?: string | number | null;
  required?: boolean;
  placeholder?: string;
}

interface Refused {
  problem?: string;
  /** For the control: marks it as wrong, and brings the first such one into view. */
  marks: { "aria-invalid"?: "true"; autofocus?: boolean };
  /** Whether someone else has saved since this form was first drawn. */
  overtaken?: boolean;
}

/** Enters a field of a refused form, and gives what the operation said was wrong with it. */
function useRefusal({ name, label }: Pick<FieldProps, "name" | "label">, secret = false): Refused {
  const failure = useFailure();
  if (!failure) return { marks: {} };

  failure.drawn.set(name, { label, secret });
  const problems = problemsOf(failure);
  const problem = problems.find((one) => one.name === name)?.text;
  if (!problem) return { marks: {}, overtaken: wasOvertaken(failure) };
  return { problem, marks: { "aria-invalid": "true", autofocus: problems[0]?.name === name } };
}

function Theirs({ text }: { text: string }) {
  return <small class="theirs written">Saved now: {text || "nothing"}</small>;
}

function useField(field: FieldProps, secret = false) {
  const saved = String(field.value ?? "");
  const text = useFailure()?.fields.text(field.name) ?? saved;
  const { overtaken, ...refusal } = useRefusal(field, secret);
  return { ...refusal, text, theirs: overtaken && text !== saved ? saved : undefined };
}

interface LabelledProps {
  field: FieldProps;
  problem?: string;
  theirs?: string;
}

function Labelled({ field, problem, theirs, children }: PropsWithChildren<LabelledProps>) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{field.label}</span>
      {children}
      {problem && <small class="problem">{problem}</small>}
      {theirs !== undefined && <Theirs text={theirs} />}
      {field.hint && <small>{field.hint}</small>}
    </label>
  );
}

/** Names a field of a person's own words, which are shown to them if its form has gone. */
function Worded({ name }: { name: string }) {
  return <input type="hidden" name="_worded" value={name} />;
}

export function Input(field: FieldProps & { type?: "number" | "url" | "password" }) {
  const { name, type = "text", required, placeholder } = field;
  const secret = type === "password";
  const { text, marks, ...said } = useField(secret ? { ...field, value: "" } : field, secret);
  return (
    <Labelled field={field} {...said}>
      <input
        name={name}
        type={type}
        required={required}
        placeholder={placeholder}
        value={text}
        step={type === "number" ? "any" : undefined}
        autocomplete={secret ? "new-password" : "off"}
        {...marks}
      />
      {secret && <input type="hidden" name="_secret" value={name} />}
      {secret && text && <input type="hidden" name="_sealed" value={name} />}
      {type === "text" && <Worded name={name} />}
    </Labelled>
  );
}

export function TextArea(field: FieldProps & { rows?: number; code?: boolean }) {
  const { text, marks, ...said } = useField(field);
  const { name, rows = 3, required, placeholder, code } = field;
  return (
    <Labelled field={field} {...said}>
      <textarea
        name={name}
        rows={rows}
        required={required}
        placeholder={placeholder}
        class={code ? "mono" : undefined}
        spellcheck={!code}
        {...marks}
      >
        {/* A parser drops one line end here, so text that starts with one keeps it. */}
        {`\n${text}`}
      </textarea>
      <Worded name={name} />
    </Labelled>
  );
}

/** An enum value, or a value with its label. */
export type Choice = string | readonly [value: string, label: string];

const labelled = (choice: Choice) =>
  typeof choice === "string" ? ([choice, sentence(choice)] as const) : choice;

export function Select(field: FieldProps & { choices: readonly Choice[] }) {
  const { text, marks, problem, theirs } = useField(field);
  const choices = field.choices.map(labelled);
  return (
    <Labelled field={field} problem={problem} theirs={choices.find(([one]) => one === theirs)?.[1]}>
      <select name={field.name} required={field.required} {...marks}>
        {choices.map(([value, label]) => (
          <option value={value} selected={value === text}>
            {label}
          </option>
        ))}
      </select>
    </Labelled>
  );
}

export function Check(props: Pick<FieldProps, "name" | "label" | "hint"> & { checked?: boolean }) {
  const checked = useFailure()?.fields.flag(props.name) ?? props.checked;
  const { problem, marks, overtaken } = useRefusal(props);
  return (
    <label class="check">
      <input type="checkbox" name={props.name} checked={checked} {...marks} />
      <span>
        {props.label}
        {problem && <small class="problem">{problem}</small>}
        {overtaken && !checked !== !props.checked && <Theirs text={checked ? "off" : "on"} />}
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}

interface ChoicesProps extends Pick<FieldProps, "name" | "label"> {
  choices: readonly Choice[];
  chosen?: readonly string[];
  /** Exactly one must be picked. */
  one?: boolean;
}

export function Choices({ name, label, choices, chosen = [], one }: ChoicesProps) {
  const picked = useFailure()?.fields.all(name) ?? chosen;
  const { problem, marks, overtaken } = useRefusal({ name, label });
  const named = (values: readonly string[]) =>
    choices
      .map(labelled)
      .flatMap(([value, text]) => (values.includes(value) ? text : []))
      .join(", ");
  return (
    <fieldset class={one ? "choices one" : "choices"}>
      <legend>{label}</legend>
      {choices.map(labelled).map(([value, text]) => (
        <label class="check">
          <input
            name={name}
            value={value}
            required={one}
            type={one ? "radio" : "checkbox"}
            checked={picked.includes(value)}
            {...marks}
          />
          <span>{text}</span>
        </label>
      ))}
      {problem && <small class="problem">{problem}</small>}
      {overtaken && named(picked) !== named(chosen) && <Theirs text={named(chosen)} />}
    </fieldset>
  );
}

/** Fields side by side, as far as there is room. */
export function Pair({ children }: PropsWithChildren) {
  return <div class="pair">{children}</div>;
}
