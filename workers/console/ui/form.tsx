import { type Child, createContext, type PropsWithChildren, useContext } from "hono/jsx";
import { type Failure, useDrawing } from "./drawing.ts";
import { wasOvertaken } from "./problems.ts";

const FailureContext = createContext<Failure | undefined>(undefined);

/** The refused post of the enclosing form, from which its fields take back what was typed. */
export function useFailure(): Failure | undefined {
  return useContext(FailureContext);
}

interface FormProps {
  /** One of the page's declared forms. */
  name: string;
  id?: string;
  submit?: string;
  /** The kind of its button. */
  look?: "primary" | "danger" | "plain";
  /** Folds the form away behind these words. */
  summary?: Child;
  values?: Record<string, string>;
  /** The version of what it edits, which it posts as `ifVersion`. */
  version?: string | number;
  /** The page's form that gives the options of a passkey prompt, which then comes before posting. */
  passkey?: string;
}

export function Hidden({ values }: { values: Record<string, string> }) {
  const inputs = Object.entries(values);
  return (
    <>
      {inputs.map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
    </>
  );
}

export function Form(props: PropsWithChildren<FormProps>) {
  const { name, id = "", submit, look = "primary", summary, values, passkey, children } = props;
  const { failure } = useDrawing();
  const own = failure?.form === name && failure.id === id ? failure : undefined;
  const identity = { _form: name, _id: id, _key: crypto.randomUUID() };
  // Until its writer has been told of a newer version, a form goes on naming the one they read.
  const version = own && !wasOvertaken(own) ? own.fields.text("ifVersion") : props.version;

  const form = (
    <form method="post" class="stack tight" data-passkey={passkey}>
      <Hidden values={{ ...identity, ...values, ...(passkey && { passkey: "" }) }} />
      {props.version !== undefined && <Hidden values={{ ifVersion: String(version) }} />}
      <FailureContext.Provider value={own}>{children}</FailureContext.Provider>
      {submit && (
        <div class="row">
          <button type="submit" class={look}>
            {submit}
          </button>
        </div>
      )}
      {passkey && (
        <>
          <output class="problem" />
          <noscript class="muted">A passkey needs JavaScript.</noscript>
        </>
      )}
    </form>
  );
  if (!summary) return form;
  return (
    <details class="fold" open={own !== undefined}>
      <summary>{summary}</summary>
      {form}
    </details>
  );
}

interface ActionProps {
  name: string;
  id?: string;
  label: string;
  values?: Record<string, string>;
  /** For what cannot be undone: the question that is asked first. */
  confirm?: string;
}

/** A form that is only a button. */
export function Action({ name, id = "", label, values, confirm }: ActionProps) {
  const key = crypto.randomUUID();
  const hidden = <Hidden values={{ _form: name, _id: id, _key: key, ...values }} />;
  if (!confirm) {
    return (
      <form method="post" class="action">
        {hidden}
        <button type="submit" class="small">
          {label}
        </button>
      </form>
    );
  }
  return (
    <form method="post" class="action">
      {hidden}
      <button type="button" class="small" popovertarget={key}>
        {label}
      </button>
      <div id={key} class="confirm" popover="auto">
        <p>{confirm}</p>
        <div class="row">
          <button type="submit" class="danger">
            {label}
          </button>
          <button type="button" popovertarget={key} popovertargetaction="hide">
            Cancel
          </button>
        </div>
      </div>
    </form>
  );
}
