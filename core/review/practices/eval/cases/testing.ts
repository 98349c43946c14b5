import type { EvalCase } from "../case.ts";

const refund = `
+def refund_for(order, today):
+    """The amount to pay back, in cents."""
+    age = (today - order.delivered_on).days
+    if order.is_gift_card:
+        return 0
+    if age <= 14:
+        return order.total
+    if age <= 30 and order.unopened:
+        return order.total - order.shipping
+    if order.faulty and age <= 365:
+        return order.total // 2
+    return 0
+
+
+def can_refund(order, today):
+    return refund_for(order, today) > 0`;

const refundTests = `
+@pytest.mark.parametrize("facts, days, cents", [
+    ({"is_gift_card": True}, 1, 0), ({}, 14, 1000), ({}, 15, 0),
+    ({"unopened": True}, 30, 900), ({"faulty": True}, 365, 500),
+])
+def test_refund(facts, days, cents):
+    order = make_order(total=1000, shipping=100, **facts)
+    today = order.delivered_on + timedelta(days)
+    assert refund_for(order, today) == cents
+    assert can_refund(order, today) == (cents > 0)`;

export const testingCases: EvalCase[] = [
  {
    practice: "test-new-behaviour",
    title: "Work out refunds",
    files: { "shop/refunds.py": refund },
    faultAt: ["refund_for", "age", "order."],
  },
  {
    practice: "test-new-behaviour",
    title: "Work out refunds, by age and condition",
    files: { "shop/refunds.py": refund, "tests/test_refunds.py": refundTests },
  },
  {
    practice: "test-new-behaviour",
    title: "Merge overlapping bookings",
    files: {
      "src/bookings.ts": `
+export function mergeBookings(bookings: Booking[]): Booking[] {
+  const merged: Booking[] = [];
+  for (const next of bookings.toSorted((a, b) => a.from - b.from)) {
+    const last = merged.at(-1);
+    if (!last || next.from > last.to || next.room !== last.room) {
+      merged.push({ ...next });
+      continue;
+    }
+    last.to = Math.max(last.to, next.to);
+  }
+  return merged;
+}`,
      "test/rooms.test.ts": `
-test("a room has name", () => {
-  expect(room("A").name).toBe("A");
+test("a room has a name", () => {
+  expect(room("Attic").name).toBe("Attic");
 });`,
    },
    faultAt: ["mergeBookings", "merged", "next."],
  },
  {
    practice: "test-new-behaviour",
    title: "Give the booking types names",
    files: {
      "src/types.ts": `
+export interface Booking {
+  room: string;
+  from: number;
+  to: number;
+}
+
+export interface Room {
+  name: string;
+  seats: number;
+  floor: number;
+}
+
+export interface Guest {
+  name: string;
+  email: string;
+}`,
    },
  },
  {
    practice: "tests-can-fail",
    title: "Test the price lookup",
    files: {
      "test/prices.test.js": `
+test("looks up a price", async () => {
+  const lookUp = vi.fn().mockResolvedValue(499);
+  expect(await lookUp("tea")).toBe(499);
+});`,
    },
    faultAt: ["lookUp", "looks up a price"],
  },
  {
    practice: "tests-can-fail",
    title: "Test the basket's total",
    files: {
      "test/basket.test.js": `
+test("adds up the basket", async () => {
+  const lookUp = vi.fn().mockResolvedValue(499);
+  expect(await basketTotal(["tea", "tea"], lookUp)).toBe(998);
+});`,
    },
  },
  {
    practice: "tests-can-fail",
    title: "Test that bad dates are refused",
    files: {
      "tests/test_dates.py": `
+def test_refuses_month_thirteen():
+    try:
+        parse_date("2024-13-01")
+        assert False, "should have raised"
+    except Exception:
+        return`,
    },
    faultAt: ["assert False", "except Exception", "month_thirteen"],
  },
  {
    practice: "tests-can-fail",
    title: "Test the date round trip",
    files: {
      "tests/test_dates.py": `
+def test_leap_day_survives():
+    assert_round_trip(date(2024, 2, 29))`,
    },
  },
  {
    practice: "deterministic-tests",
    title: "Test the indexer",
    files: {
      "index/indexer_test.go": `
+func TestIndexes(t *testing.T) {
+	go indexer.Run(docs)
+	time.Sleep(50 * time.Millisecond)
+	require.Equal(t, 3, indexer.Count())
+}`,
    },
    faultAt: ["time.Sleep"],
  },
  {
    practice: "deterministic-tests",
    title: "Wait for the indexer in its test",
    files: {
      "index/indexer_test.go": `
+func TestIndexes(t *testing.T) {
+	go indexer.Run(docs)
+	done := func() bool { return indexer.Count() == 3 }
+	require.Eventually(t, done, generousTimeout, time.Millisecond)
+}`,
    },
  },
  {
    practice: "deterministic-tests",
    title: "Test the renewal date",
    files: {
      "spec/renewal_spec.rb": `
+it "renews on the same day next month" do
+  plan = Plan.new(started_on: Date.today)
+  expect(plan.renews_on.day).to eq(Date.today.day)
+end`,
    },
    faultAt: ["Date.today"],
  },
  {
    practice: "deterministic-tests",
    title: "Test the link parser",
    files: {
      "spec/link_spec.rb": `
+it "reads the host" do
+  expect(Link.parse("https://example.com/a").host).to eq("example.com")
+end`,
    },
  },
];
