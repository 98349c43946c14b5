import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import type { Page } from "../../console/routing/page.ts";
import { Form } from "../../console/ui/form.tsx";
import { Input, TextArea } from "../../console/ui/inputs.tsx";
import { raiseBudget, retryRequirement, withdrawRequirement } from "../requirements/write.ts";

/** The moves that a requirement's state allows, other than approving and judging. */
export function Moves({ of: { legalMoves, budget } }: { of: RequirementView }) {
  return (
    <>
      {legalMoves.includes("retry") && (
        <Form name="retry" submit="Retry">
          <TextArea
            name="reason"
            label="What should the next attempt do differently?"
            hint="The agent is given this."
            required
          />
        </Form>
      )}
      {legalMoves.includes("raise_budget") && (
        <Form name="raise" summary="Raise the budget" submit="Raise" look="plain">
          <Input name="spendUsd" label="Dollars" type="number" value={budget.spendUsd} />
          <Input name="timeSeconds" label="Minutes" type="number" value={budget.timeSeconds / 60} />
          <Input name="tokens" label="Tokens in all" type="number" value={budget.tokens} />
          <Input
            name="packetBytes"
            label="Prompt size, in bytes"
            type="number"
            value={budget.packetBytes}
          />
          <Input name="reason" label="Why" required />
        </Form>
      )}
      {legalMoves.includes("withdraw") && (
        <Form name="withdraw" summary="Withdraw" submit="Withdraw for good" look="danger">
          <Input name="reason" label="Why it is no longer wanted" required />
        </Form>
      )}
    </>
  );
}

export const moveForms: Page["forms"] = {
  retry: {
    access: authors,
    async submit({ call, fields, base }) {
      const { id } = await call(retryRequirement, { body: { reason: fields.text("reason") } });
      return { notice: "It is ready for another attempt.", to: `${base}/requirements/${id}` };
    },
  },
  raise: {
    access: authors,
    async submit({ call, fields }) {
      const body = {
        spendUsd: fields.number("spendUsd"),
        timeSeconds: fields.number("timeSeconds", 60),
        tokens: fields.number("tokens"),
        packetBytes: fields.number("packetBytes"),
        reason: fields.text("reason"),
      };
      await call(raiseBudget, { body });
      return { notice: "The budget is raised." };
    },
  },
  withdraw: {
    access: authors,
    async submit({ call, fields, base }) {
      const { id } = await call(withdrawRequirement, { body: { reason: fields.text("reason") } });
      return { notice: "It is withdrawn.", to: `${base}/requirements/${id}` };
    },
  },
};
