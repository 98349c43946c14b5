import * as fc from "fast-check";
import { expect, test } from "vitest";
import { afterWrites } from "../../../core/outbox/pace.ts";
import { afterReport, canLandForMs } from "../../../core/outbox/progress.ts";

const sentAt = 1_000_000;
const sending = {
  status: "sending",
  order: { type: "comment" },
  sends: 1,
  stalls: 0,
  copies: {},
  sentAt,
};
const unconfirmed = { ...sending, status: "unconfirmed" };
const absent = (lookedAt) => ({ result: "absent", copies: {}, lookedAt });
const setback = (result, reason, retryAfterMs) => ({ result, reason, detail: "", retryAfterMs });

test("an action is sent again only after a readback that began once it could no longer land", () => {
  const late = sentAt + canLandForMs;
  expect(afterReport(unconfirmed, absent(late - 1), late + 9000).status).toBe("unconfirmed");
  expect(afterReport(unconfirmed, absent(late), late + 1)).toMatchObject({ status: "pending" });
  expect(afterReport({ ...unconfirmed, stalls: 9 }, absent(late - 5), late - 4).nextAt).toBe(late);
});

test("a lost reply is read back within a second, on any send", () => {
  const lost = setback("unknown", "forge_unavailable", 0);
  expect(afterReport({ ...sending, stalls: 7 }, lost, sentAt).nextAt).toBe(sentAt + 1000);
});

test("when readback cannot tell, nothing is reposted", () => {
  const later = sentAt + 10 * canLandForMs;
  for (const report of [
    setback("unknown", "readback_incomplete", null),
    setback("unknown", "forge_unavailable", 0),
    setback("refused", "revoked", null),
    { result: "withheld", reason: "superseded" },
  ]) {
    expect(afterReport(unconfirmed, report, later).status).toBe("unconfirmed");
  }
});

test("a definite refusal is retried after the forge's wait, or fails", () => {
  const limited = afterReport(
    { ...sending, sends: 99 },
    setback("refused", "rate_limited", 7000),
    sentAt,
  );
  expect(limited).toMatchObject({ status: "pending", nextAt: sentAt + 7000 });
  expect(afterReport(sending, setback("refused", "forbidden", null), sentAt).status).toBe("failed");
  expect(afterReport({ ...sending, sends: 12 }, absent(2 * sentAt), 2 * sentAt).status).toBe(
    "failed",
  );
});

test("notes that the forge acknowledged are never sent again, even if it does not list them", () => {
  const notes = { ...sending, order: { type: "notes", notes: [{ name: "a" }] } };
  const published = afterReport(notes, { result: "landed", copies: {} }, sentAt);
  expect(published).toMatchObject({ status: "published", nextAt: sentAt + 1000 });
  expect(afterReport({ ...notes, ...published }, absent(2 * sentAt), 2 * sentAt).status).toBe(
    "published",
  );
});

test("writes stay within the forge's limits for a minute and for an hour", async () => {
  const cost = { writes: 1, allowance: { perMinute: 80, perHour: 500 } };
  const pauses = fc.array(fc.constantFrom(0, 0, 0, 0, 5, 300, 4000), {
    minLength: 700,
    maxLength: 700,
  });
  await fc.assert(
    fc.property(pauses, (gaps) => {
      let [now, recent] = [0, []];
      const times = gaps.map((gap) => {
        const at = now + gap;
        ({ recent, nextWriteAt: now } = afterWrites(recent, cost, at));
        return at;
      });
      expect(times.every((at, index) => at - (times[index - 80] ?? -Infinity) > 60_000)).toBe(true);
      expect(times.every((at, index) => at - (times[index - 500] ?? -Infinity) > 3_600_000)).toBe(
        true,
      );
    }),
    { numRuns: 5 },
  );
  expect(afterWrites([], cost, 5).nextWriteAt).toBe(5);
  expect(afterWrites(Array(30).fill(1), cost, 5).nextWriteAt).toBe(1005);
});
