import type { EvalCase } from "../case.ts";

export const errorCases: EvalCase[] = [
  {
    practice: "failures-stay-visible",
    title: "Load the account's balance",
    files: {
      "src/balance.ts": `
+export async function balanceOf(id: string): Promise<number> {
+  try {
+    return (await ledger.read(id)).cents;
+  } catch {
+    return 0;
+  }
+}`,
    },
    faultAt: ["catch", "return 0"],
  },
  {
    practice: "failures-stay-visible",
    title: "Read prices through the cache",
    files: {
      "src/prices.ts": `
+export async function priceOf(sku: string): Promise<number> {
+  // The cache only saves time, so its failure is a miss.
+  const cached = await cache.get(sku).catch(() => undefined);
+  return cached ?? (await database.price(sku));
+}`,
    },
  },
  {
    practice: "failures-stay-visible",
    title: "Save the profile",
    files: {
      "profile/save.go": `
+func Save(w http.ResponseWriter, p Profile) {
+	if err := store.Put(p); err != nil {
+		log.Print(err)
+	}
+	fmt.Fprint(w, "Your profile was saved.")
+}`,
    },
    faultAt: ["store.Put", "log.Print", "was saved"],
  },
  {
    practice: "failures-stay-visible",
    title: "Write the report atomically",
    files: {
      "report/write.go": `
+func publish(draft, path string) error {
+	if err := os.Rename(draft, path); err != nil {
+		_ = os.Remove(draft)
+		return fmt.Errorf("publish %s: %w", path, err)
+	}
+	return nil
+}`,
    },
  },
  {
    practice: "errors-name-their-cause",
    title: "Check imported rows",
    files: {
      "importer/rows.py": `
+def check(rows, columns):
+    for number, row in enumerate(rows, 1):
+        for column in columns:
+            if column not in row:
+                raise ValueError("bad data")`,
    },
    faultAt: ["bad data"],
  },
  {
    practice: "errors-name-their-cause",
    title: "Refuse a wrong password",
    files: {
      "accounts/sign_in.py": `
+def sign_in(email, password):
+    user = users.find(email)
+    if user is None or not user.has_password(password):
+        raise SignInFailed("The email or the password is wrong.")
+    return user`,
    },
  },
  {
    practice: "errors-name-their-cause",
    title: "Wrap errors from the settings file",
    files: {
      "src/Settings.java": `
     try {
       return parser.parse(Files.readString(path));
+    } catch (IOException | ParseException e) {
+      throw new IllegalStateException("Something went wrong");
     } finally {`,
    },
    faultAt: ["Something went wrong"],
  },
  {
    practice: "errors-name-their-cause",
    title: "Name the settings file in its errors",
    files: {
      "src/Settings.java": `
     try {
       return parser.parse(Files.readString(path));
+    } catch (IOException | ParseException e) {
+      throw new IllegalStateException("Cannot read the settings in " + path, e);
     } finally {`,
    },
  },
  {
    practice: "release-what-you-take",
    title: "Reserve a seat",
    files: {
      "seats/hall.go": `
+func (h *Hall) Reserve(seat int) error {
+	h.mu.Lock()
+	if h.taken[seat] {
+		return ErrTaken
+	}
+	h.taken[seat] = true
+	h.mu.Unlock()
+	return nil
+}`,
    },
    faultAt: ["mu.Lock", "ErrTaken"],
  },
  {
    practice: "release-what-you-take",
    title: "Free a seat",
    files: {
      "seats/hall.go": `
+func (h *Hall) Free(seat int) error {
+	h.mu.Lock()
+	defer h.mu.Unlock()
+	if !h.taken[seat] {
+		return ErrFree
+	}
+	delete(h.taken, seat)
+	return nil
+}`,
    },
  },
  {
    practice: "release-what-you-take",
    title: "Find a customer",
    files: {
      "src/customers.js": `
+export async function findCustomer(id) {
+  const client = await pool.connect();
+  const { rows } = await client.query(byId, [id]);
+  if (rows.length === 0) return null;
+  client.release();
+  return rows[0];
+}`,
    },
    faultAt: ["pool.connect", "return null", "client.release"],
  },
  {
    practice: "release-what-you-take",
    title: "Open the day's journal",
    files: {
      "journal/files.py": `
+def open_journal(day):
+    """The caller closes it, usually in a with block."""
+    return open(FOLDER / f"{day}.log", "a")`,
    },
  },
];
