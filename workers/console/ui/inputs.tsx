import type { Child, PropsWithChildren } from "hono/jsx";
import { useFailure } from "./form.tsx";
import { sentence } from "./words.ts";

interface FieldProps {
  name: string;
  label: Child;
  hint?: Child;
  value?: string | number | null;
  required?: boolean;
  placeholder?: string;
}

/** What the field shows, and what the operation said was wrong with it. */
function useField({ name, value }: FieldProps): { text: string; problem?: string } {
  const failure = useFailure();
  if (!failure) return { text: String(value ?? "") };

  const errors = (failure.refusal.facts.errors ?? []) as { field: string; message: string }[];
  const problem = errors.find(({ field }) => `.${field}.`.includes(`.${name}.`))?.message;
  return { text: failure.fields.text(name), problem };
}

function Labelled(props: PropsWithChildren<{ field: FieldProps; problem?: string }>) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{props.field.label}</span>
      {props.children}
      {props.problem && <small class="problem">{props.problem}</small>}
      {props.field.hint && <small>{props.field.hint}</small>}
    </label>
  );
}

export function Input(field: FieldProps & { type?: "number" | "url" | "password" }) {
  const { text, problem } = useField(field);
  const { name, type = "text", required, placeholder } = field;
  return (
    <Labelled field={field} problem={problem}>
      <input
        name={name}
        type={type}
        required={required}
        placeholder={placeholder}
        value={type === "password" ? undefined : text}
        step={type === "number" ? "any" : undefined}
        autocomplete={type === "password" ? "new-password" : "off"}
        aria-invalid={problem && "true"}
      />
    </Labelled>
  );
}

export function TextArea(field: FieldProps & { rows?: number; code?: boolean }) {
  const { text, problem } = useField(field);
  const { name, rows = 3, required, placeholder, code } = field;
  return (
    <Labelled field={field} problem={problem}>
      <textarea
        name={name}
        rows={rows}
        required={required}
        placeholder={placeholder}
        class={code ? "mono" : undefined}
        spellcheck={!code}
        aria-invalid={problem && "true"}
      >
        {/* A parser drops one line end here, so text that starts with one keeps it. */}
        {`\n${text}`}
      </textarea>
    </Labelled>
  );
}

/** An enum value, or a value with its label. */
export type Choice = string | readonly [value: string, label: string];

const labelled = (choice: Choice) =>
  typeof choice === "string" ? ([choice, sentence(choice)] as const) : choice;

export function Select(field: FieldProps & { choices: readonly Choice[] }) {
  const { text, problem } = useField(field);
  return (
    <Labelled field={field} problem={problem}>
      <select name={field.name} required={field.required}>
        {field.choices.map(labelled).map(([value, label]) => (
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
  return (
    <label class="check">
      <input type="checkbox" name={props.name} checked={checked} />
      <span>
        {props.label}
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
          />
          <span>{text}</span>
        </label>
      ))}
    </fieldset>
  );
}

/** Fields side by side, as far as there is room. */
export function Pair({ children }: PropsWithChildren) {
  return <div class="pair">{children}</div>;
}
