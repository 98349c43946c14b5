import type { EvalCase } from "../case.ts";

const renamedTotal = `
 def order_total(order):
-    t = sum(line.price for line in order.lines)
-    if t > 100:
-        t = t - order.shipping
-    return t
+    subtotal = sum(line.price for line in order.lines)
+    if subtotal > LIMIT:
+        subtotal = subtotal - order.shipping
+    return subtotal`;

const retries = `
 export const retryPolicy = {
-  attempts: 3,
-  baseDelayMs: 200,
-  jitter: false,
+  attempts: 5,
+  baseDelayMs: 500,
+  jitter: true,
 };`;

const renamedField = `
 // Served at GET /api/v1/invoices/{id}, which customers' integrations call.
 type InvoiceReply struct {
 	ID    string \`json:"id"\`
-	Total int64  \`json:"total"\`
+	Total int64  \`json:"total_cents"\`
 }`;

export const wordingCases: EvalCase[] = [
  {
    practice: "description-matches-change",
    title: "Rename variables in order_total",
    body: "A pure rename. No change in behaviour.",
    files: { "shop/totals.py": renamedTotal.replace("LIMIT", "150") },
    faultAt: ["150", "No change in behaviour"],
  },
  {
    practice: "description-matches-change",
    title: "Rename a variable in order_total",
    body: "A pure rename. No change in behaviour.",
    files: { "shop/totals.py": renamedTotal.replace("LIMIT", "100") },
  },
  {
    practice: "description-matches-change",
    title: "Add jitter to retries",
    body: "Retries now start at 500 ms with jitter. The number of attempts stays at three.",
    files: { "src/retry.ts": retries },
    faultAt: ["attempts: 5", "stays at three"],
  },
  {
    practice: "description-matches-change",
    title: "Retry more patiently",
    body: "The payment provider is slow on Mondays.",
    files: { "src/retry.ts": retries },
  },
  {
    practice: "words-match-code",
    title: "Keep sessions for longer",
    files: {
      "auth/session.go": `
 // Sessions expire after 15 minutes without a request.
-const idleLimit = 15 * time.Minute
+const idleLimit = 8 * time.Hour`,
    },
    faultAt: ["8 * time.Hour", "15 minutes"],
  },
  {
    practice: "words-match-code",
    title: "Keep sessions for a day",
    files: {
      "auth/session.go": `
 // Sessions expire after a day without a request.
-const idleLimit = 1440 * time.Minute
+const idleLimit = 24 * time.Hour`,
    },
  },
  {
    practice: "words-match-code",
    title: "Tidy expired carts",
    files: {
      "src/Carts.java": `
   /** Only reads; safe to call on a replica. */
   public boolean isExpired(Cart cart) {
-    return cart.updatedAt().isBefore(cutoff());
+    boolean expired = cart.updatedAt().isBefore(cutoff());
+    if (expired) repository.delete(cart);
+    return expired;
   }`,
    },
    faultAt: ["repository.delete", "Only reads"],
  },
  {
    practice: "words-match-code",
    title: "Sort by date, then by id",
    files: {
      "src/feed.js": `
 // Newest first.
 function sortFeed(xs) {
-  return xs.toSorted((a, b) => b.at - a.at);
+  return xs.toSorted((a, b) => b.at - a.at || a.id - b.id);
 }`,
    },
  },
  {
    practice: "announce-breaking-changes",
    title: "Tidy the invoice types",
    body: "Small clean-up, nothing to note.",
    files: { "api/invoice.go": renamedField },
    faultAt: ['json:"total'],
  },
  {
    practice: "announce-breaking-changes",
    title: "Name the unit of an invoice's total",
    body: "Breaking: the reply's `total` is now `total_cents`. Integrations must rename it.",
    files: { "api/invoice.go": renamedField },
  },
  {
    practice: "announce-breaking-changes",
    title: "Improve the help text of export",
    files: {
      "tool/cli.py": `
 export = commands.add_parser("export")
-export.add_argument("--out", help="file")
+export.add_argument("--destination", help="the file to write")`,
    },
    faultAt: ["--out", "--destination"],
  },
  {
    practice: "announce-breaking-changes",
    title: "Accept --destination for export",
    files: {
      "tool/cli.py": `
 export = commands.add_parser("export")
-export.add_argument("--out", help="file")
+export.add_argument("--out", "--destination", help="the file to write")`,
    },
  },
];
