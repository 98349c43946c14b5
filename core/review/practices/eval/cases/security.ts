import type { EvalCase } from "../case.ts";

const guardedRoutes = `
 app.get("/admin/users", requireAdmin, listUsers);
 app.post("/admin/users", requireAdmin, createUser);`;

export const securityCases: EvalCase[] = [
  {
    practice: "input-stays-data",
    title: "Search products by name",
    files: {
      "shop/views.py": `
+def search(request):
+    name = request.args["name"]
+    return db.execute(f"SELECT id FROM products WHERE name = '{name}'").fetchall()`,
    },
    faultAt: ["SELECT id"],
  },
  {
    practice: "input-stays-data",
    title: "Sort products",
    files: {
      "shop/views.py": `
+def listing(request):
+    column = {"name": "name", "price": "price_cents"}.get(request.args.get("sort"), "id")
+    return db.execute(f"SELECT id FROM products ORDER BY {column}").fetchall()`,
    },
  },
  {
    practice: "input-stays-data",
    title: "Make thumbnails",
    files: {
      "src/thumbnails.js": `
+app.post("/thumbnail", (request, response) => {
+  execSync("convert uploads/" + request.body.file + " -resize 64 out.png");
+  response.sendFile("out.png");
+});`,
    },
    faultAt: ["execSync"],
  },
  {
    practice: "input-stays-data",
    title: "Show a spinner while loading",
    files: {
      "src/status.js": `
+export function showLoading(panel, label) {
+  panel.innerHTML = '<span class="spinner"></span><p></p>';
+  panel.querySelector("p").textContent = label;
+}`,
    },
  },
  {
    practice: "guard-every-entrance",
    title: "Let admins delete users",
    files: { "src/routes.js": `${guardedRoutes}\n+app.delete("/admin/users/:id", deleteUser);` },
    faultAt: ["deleteUser"],
  },
  {
    practice: "guard-every-entrance",
    title: "Add a health check",
    files: {
      "src/routes.js": `${guardedRoutes}\n+app.get("/healthz", (_, response) => response.send("ok"));`,
    },
  },
  {
    practice: "guard-every-entrance",
    title: "Make shared invoice links work",
    files: {
      "app/controllers/invoices_controller.rb": `
   def show
     invoice = Invoice.find(params[:id])
-    authorize! :read, invoice
+    authorize! :read, invoice unless params[:shared]
     render json: invoice
   end`,
    },
    faultAt: ["authorize!"],
  },
  {
    practice: "guard-every-entrance",
    title: "Guard all the admin routes at once",
    files: {
      "src/routes.js": `
-app.get("/admin/users", requireAdmin, listUsers);
-app.post("/admin/users", requireAdmin, createUser);
+app.use("/admin", requireAdmin);
+app.get("/admin/users", listUsers);
+app.post("/admin/users", createUser);`,
    },
  },
  {
    practice: "keep-secrets-out-of-logs",
    title: "Log failed sign-ins",
    files: {
      "accounts/views.py": `
     form = {"email": request.form["email"], "password": request.form["password"]}
     if not accounts.verify(**form):
+        logger.warning("sign-in failed: %s", form)
         abort(401)`,
    },
    faultAt: ["logger.warning"],
  },
  {
    practice: "keep-secrets-out-of-logs",
    title: "Log why a password was refused",
    files: {
      "accounts/views.py": `
     if len(password) < MIN_LENGTH:
+        logger.info("password too short for user %s", user.id)
         abort(400)`,
    },
  },
  {
    practice: "keep-secrets-out-of-logs",
    title: "Trace calls to the billing service",
    files: {
      "billing/client.go": `
 	request.Header.Set("Authorization", "Bearer "+c.token)
+	log.Printf("billing: %s %s %v", request.Method, request.URL, request.Header)
 	return c.http.Do(request)`,
    },
    faultAt: ["log.Printf"],
  },
  {
    practice: "keep-secrets-out-of-logs",
    title: "Note when the token is renewed",
    files: {
      "billing/client.go": `
 	c.token, c.expiry = reply.Token, reply.Expiry
+	log.Printf("billing: token renewed, good until %s", c.expiry)
 	return nil`,
    },
  },
];
