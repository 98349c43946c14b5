import { createPublicKey, generateKeyPairSync, randomBytes } from "node:crypto";
import { jwtVerify } from "jose";
import { refuse } from "../forge/http.ts";
import { nextId, people } from "../forge/repository.ts";

let key = "";

/** In PKCS#1, as GitHub issues them. Making one is slow, so a process makes one at most. */
function privateKey() {
  key ||= generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    type: "pkcs1",
    format: "pem",
  });
  return key;
}

export const bearer = (context) => context.req.header("authorization")?.replace("Bearer ", "");

/** The server's one GitHub App. `tokens` maps each token to its holder and its permissions. */
export function appRoutes(app, tokens) {
  const githubApp = {
    id: nextId(),
    slug: "assay-app",
    get privateKey() {
      return privateKey();
    },
    webhookSecret: randomBytes(20).toString("hex"),
    /** Null while it is not installed. */
    installationId: nextId(),
    permissions: {
      contents: "read",
      actions: "read",
      secrets: "read",
      statuses: "read",
      pull_requests: "write",
      issues: "write",
      checks: "write",
    },
    tokenLifeMs: 3_600_000,
    /** Stands in for the person who confirms a manifest, and gives the code that they return with. */
    confirm(manifest) {
      const code = randomBytes(10).toString("hex");
      manifests.set(code, manifest);
      return code;
    },
  };
  const manifests = new Map();
  const identity = () => ({ id: githubApp.id, slug: githubApp.slug });

  const asApp = (method, path, handle) =>
    app.on(method, path, async (context) => {
      const rules = { algorithms: ["RS256"], issuer: String(githubApp.id) };
      const { payload } = await jwtVerify(
        bearer(context),
        createPublicKey(privateKey()),
        rules,
      ).catch(() => refuse(401, "A JSON web token could not be decoded"));
      if (payload.exp > Date.now() / 1000 + 600) refuse(401, "'exp' is too far in the future");
      return handle(context);
    });
  const installation = () => ({ id: githubApp.installationId ?? refuse(404, "Not Found") });

  asApp("GET", "/app", (context) => context.json(identity()));
  asApp("GET", "/app/installations", (context) =>
    context.json(githubApp.installationId ? [installation()] : []),
  );
  for (const owner of ["/repos/:owner/:name", "/orgs/:owner"]) {
    asApp("GET", `${owner}/installation`, (context) => context.json(installation()));
  }
  asApp("POST", "/app/installations/:id/access_tokens", (context) => {
    if (Number(context.req.param("id")) !== installation().id) refuse(404, "Not Found");
    const token = `ghs_${randomBytes(30).toString("hex")}`;
    const { permissions, tokenLifeMs } = githubApp;
    tokens.set(token, { holder: people.app, permissions });
    const expires_at = new Date(Date.now() + tokenLifeMs).toISOString();
    return context.json({ token, expires_at, permissions }, 201);
  });

  app.post("/app-manifests/:code/conversions", (context) => {
    const manifest = manifests.get(context.req.param("code")) ?? refuse(404, "Not Found");
    manifests.delete(context.req.param("code"));
    githubApp.permissions = manifest.default_permissions ?? githubApp.permissions;
    githubApp.webhookUrl = manifest.hook_attributes?.url;
    const html_url = `https://github.example/apps/${githubApp.slug}`;
    const secrets = { pem: privateKey(), webhook_secret: githubApp.webhookSecret };
    return context.json({ ...identity(), html_url, ...secrets }, 201);
  });
  return githubApp;
}
