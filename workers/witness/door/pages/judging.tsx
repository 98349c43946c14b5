import { type Refusal, refuseField } from "../../../../core/platform/api/refusal.ts";
import { changesSince, factsOf, ownWords } from "../../../../core/witness/door/changes.ts";
import { reportsInfeasible } from "../../../../core/witness/door/claims.ts";
import type { DoorView } from "../../../../core/witness/door/door.ts";
import { doorMoved, type VerdictOrder } from "../../../../core/witness/verdict.ts";
import { type Failure, useDrawing } from "../../../console/ui/drawing.ts";
import { Form } from "../../../console/ui/form.tsx";
import { Check, Choices, Select, TextArea } from "../../../console/ui/inputs.tsx";
import { Copyable, Live, Note } from "../../../console/ui/parts.tsx";

const noteLabel = "What you tried, and what you saw";

/** Such as "criteria 1 and 3". Agreeing that work cannot be done accepts no failure. */
function failedCriteria(door: DoorView): string | null {
  const failed = door.ladder.filter(({ reading }) => reading === "failed");
  if (failed.length === 0 || reportsInfeasible(door)) return null;

  const numbers = new Intl.ListFormat("en").format(failed.map(({ criterion }) => `${criterion}`));
  return `${failed.length === 1 ? "criterion" : "criteria"} ${numbers}`;
}

/** Stops an acceptance over a failure until the judge confirms it. A moved door has its own refusal. */
export function unconfirmedFailure(door: DoorView, order: VerdictOrder): Refusal | null {
  const failed = failedCriteria(door);
  if (!failed || order.decision !== "accept" || order.doorDigest !== door.digest) return null;
  return refuseField("despiteFailure", `Tick this to accept work that failed ${failed}.`);
}

/** The refused post of either of a judge's forms, whose words are then shown from here. */
function useRefusedPost(): Failure | undefined {
  const { failure } = useDrawing();
  if (failure?.form !== "judge" && failure?.form !== "look") return undefined;

  failure.drawn.set("reason", { label: "Reason" }).set("note", { label: noteLabel });
  return failure;
}

function typedIn({ fields }: Failure): { reason: string; note: string } {
  return {
    reason: ownWords(fields.text("reason"), fields.text("draft")),
    note: fields.text("note"),
  };
}

function Changes({ since, of }: { since: Failure; of: DoorView }) {
  const { gone, come } = changesSince(since.fields.lines("seen"), of);
  const unnamed = come.length + gone.length === 0;
  if (unnamed && since.refusal.code !== doorMoved.code) return null;

  return (
    <Note tone="warn">
      <strong>What changed since you read it</strong>
      <ul>
        {come.map((fact) => (
          <li>Now: {fact}</li>
        ))}
        {gone.map((fact) => (
          <li>No longer: {fact}</li>
        ))}
        {unnamed && <li>Details of the evidence have changed, or are still being read.</li>}
      </ul>
    </Note>
  );
}

/** After the door has moved, the forms start afresh, and take back only the judge's own words. */
export function Judging({ of: door }: { of: DoorView }) {
  const { digest, draftReason, passkeyRequired } = door;
  const refused = useRefusedPost();
  const moved =
    refused?.refusal.code === doorMoved.code || refused?.fields.text("doorDigest") !== digest;
  const stale = moved ? refused : undefined;
  const typed = stale ? typedIn(stale) : { reason: "", note: "" };

  // A form takes back what a refused post held only if it has that post's id.
  const id = stale ? crypto.randomUUID() : refused?.id;
  const read = { doorDigest: digest, seen: factsOf(door).join("\n") };
  const accept = reportsInfeasible(door) ? "Accept: not done, agreed" : "Accept";
  const failed = failedCriteria(door);

  return (
    <>
      {stale && <Changes since={stale} of={door} />}
      <Form
        name="judge"
        id={id}
        values={{ ...read, draft: draftReason }}
        passkey={passkeyRequired ? "options" : undefined}
        submit={passkeyRequired ? "Confirm with your passkey" : "Seal the verdict"}
      >
        <TextArea
          name="reason"
          label="Reason"
          value={typed.reason ? `${draftReason}\n\n${typed.reason}` : draftReason}
          rows={12}
          hint="Drafted from the evidence. Make it your own."
          required
        />
        <Choices
          name="decision"
          label="Decision"
          choices={[["accept", accept], "refuse", ["retry", "Refuse, and retry"]]}
          one
        />
        {failed && (
          <Check
            name="despiteFailure"
            label={`Accept although ${failed} failed`}
            hint="Needed only to accept. The constat will show the failure."
          />
        )}
        {refused?.refusal.code === "head_not_confirmed" && (
          <Check
            name="unconfirmed"
            label="Go on without the forge"
            hint="The record will say that the head was not confirmed."
          />
        )}
      </Form>
      <hr />
      <Form
        name="look"
        id={id}
        values={read}
        summary={typed.note ? undefined : "Record your own look"}
        submit="Record"
        look="plain"
      >
        <TextArea name="note" label={noteLabel} value={typed.note} required />
        <Select name="result" label="Result" choices={["noted", "passed", "failed"]} />
      </Form>
    </>
  );
}

/** For a door that has shut under a judge. The page stays still, so that their words stay on it. */
export function Shut({ of: door, live }: { of: DoorView; live: boolean }) {
  const refused = useRefusedPost();
  if (!refused) return <Live when={live} />;

  const { reason, note } = typedIn(refused);
  return (
    <>
      <Changes since={refused} of={door} />
      {(reason || note) && (
        <>
          <p>Nothing was recorded. These are the words that you typed:</p>
          <Copyable text={reason || note} />
        </>
      )}
    </>
  );
}
