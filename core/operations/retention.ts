import * as z from "zod";

const days = z.int().min(1).max(36_500);

export const retention = z.strictObject({
  sourceDays: days.describe("Captured sources, checkouts, and the record kept with each event."),
  workDays: days.describe(
    "Closed work that nothing has touched, with its reviews and feedback; and old scans.",
  ),
  evidenceDays: days.describe("Reports and screenshots that no verdict cites."),
  auditDays: days.describe("Audit events."),
});
export type Retention = z.infer<typeof retention>;

export const defaultRetention: Retention = {
  sourceDays: 30,
  workDays: 400,
  evidenceDays: 400,
  auditDays: 800,
};

/** How long a repeated `Idempotency-Key` is recognised. */
export const receiptDays = 7;
/** How long an expired token still says that it has expired. */
export const expiredTokenDays = 30;
