import { addressOf } from "../../../../adapters/platform/items.ts";
import { accountToVouchFor } from "../../../../core/forges/record.ts";
import { minuteMs } from "../../../../core/platform/time.ts";
import { type Vouched, vouchTask } from "../../../../core/review/intake/state.ts";
import { isDue, untilAnswered } from "../../platform/deadlines.ts";
import type { AbsorbedEvent } from "../../platform/kind.ts";
import type { WorkStep } from "./step.ts";

const answerKeptMs = 10 * minuteMs;
const ask = untilAnswered(vouchTask, { firstMs: 10_000 });
const triesAtMost = 3;

/** Runs after each event, so that all who read the record see what the forge said of its author. */
export function keepVouched({ state, item, now }: WorkStep, event: AbsorbedEvent): void {
  const { record, vouching } = state;
  const answer = event.name === "vouched" ? (event.data as Vouched) : null;
  if (answer && answer.askedAt === vouching?.askedAt) {
    Object.assign(vouching, { canWrite: answer.canWrite, dueAt: null });
  }
  if (!record || item.projectId === null || !accountToVouchFor(record)) return;

  if (!vouching || now >= vouching.askedAt + answerKeptMs) {
    state.vouching = { askedAt: now, canWrite: false, tries: 0, dueAt: now };
  } else if (vouching.canWrite) {
    record.trusted = true;
  }
}

/** With no answer after the last try, the author stays a stranger until the work next changes. */
export function askToVouch(step: WorkStep): void {
  const { state, item, now } = step;
  const { record, vouching } = state;
  if (!vouching || !isDue(vouching.dueAt, now)) return;

  const account = record && accountToVouchFor(record);
  if (!account || ++vouching.tries > triesAtMost) {
    state.vouching = null;
    return;
  }
  const payload = { item: addressOf(item), account, askedAt: vouching.askedAt };
  vouching.dueAt = ask(step, { sandbox: `vouch/${item.id}`, key: `${vouching.askedAt}`, payload });
}
