import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorkspace } from "../../support/api.ts";
import { startServer } from "../../support/runtime.ts";
import { signedIn, visitor } from "../console/visitor.ts";

const grants = new Map();

/** GitHub's token and user routes. A bad code gets a 200 that holds an error, as it does there. */
const github = createServer(async (request, response) => {
  const send = (body) => response.end(JSON.stringify(body));
  if (request.url === "/api/v3/user") {
    return send(grants.get(request.headers.authorization.replace("Bearer ", "")).user);
  }
  const form = new URLSearchParams(await text(request));
  const challenge = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
  const sound =
    grants.get(form.get("code"))?.challenge === challenge &&
    request.headers.authorization === `Basic ${btoa("client:secret")}`;
  send(sound ? { access_token: form.get("code") } : { error: "bad_verification_code" });
});

let server = null;
let site = "";

beforeAll(async () => {
  await once(github.listen(0, "127.0.0.1"), "listening");
  site = `http://127.0.0.1:${github.address().port}`;
  const client = { ASSAY_GITHUB_CLIENT_ID: "client", ASSAY_GITHUB_CLIENT_SECRET: "secret" };
  server = await startServer({ variables: { ...client, ASSAY_GITHUB_URL: site }, onLog() {} });
});
afterAll(() => Promise.all([server.stop(), github.close()]));

/** Goes to GitHub as a user, and gives the address that GitHub sends the browser back to. */
async function authorize(browser, id, query = "") {
  const asked = new URL((await browser.get(`/sign-in/github${query}`)).location).searchParams;
  const code = randomUUID();
  grants.set(code, { challenge: asked.get("code_challenge"), user: { id, login: `user-${id}` } });
  return `${asked.get("redirect_uri")}?code=${code}&state=${asked.get("state")}`;
}

async function connected(apiUrl) {
  const workspace = await createWorkspace(server);
  const connection = await workspace.post("/connections", { forge: "github", apiUrl });
  const { id } = await workspace.member("author");
  return { workspace, id, accounts: `/connections/${connection.id}/accounts` };
}

test("an account signs in only to the seats that it is linked to, at that GitHub", async () => {
  const [home, elsewhere] = [await connected(`${site}/api/v3`), await connected(`${site}/other`)];
  const link = { member: elsewhere.id, login: "user-7", accountId: "7" };
  await elsewhere.workspace.post(elsewhere.accounts, link);
  const browser = visitor(server.url);
  expect((await browser.get(await authorize(browser, 7))).text).toContain("linked to no member");

  const member = await signedIn(home.workspace, home.id);
  await member.get(await authorize(member, 7, `?link=${home.workspace.slug}`));
  expect((await home.workspace.get(home.accounts)).data).toEqual([
    { accountId: "7", login: "user-7", memberId: home.id },
  ]);

  expect((await browser.get(await authorize(browser, 7))).location).toBe("/");
  expect((await browser.get(`/w/${home.workspace.slug}/account`)).status).toBe(200);
  expect((await browser.get(`/w/${elsewhere.workspace.slug}/account`)).status).toBe(404);
});

test("a return from GitHub counts only in the browser that left, with GitHub's own code", async () => {
  const [starter, other] = [visitor(server.url), visitor(server.url)];
  await authorize(other, 8);
  const back = await authorize(starter, 8);
  expect((await other.get(back)).text).toContain("did not start that sign-in");
  expect((await starter.get(back.replace("code=", "code=x"))).status).toBe(502);
});

test("linking an account takes a seat in that workspace", async () => {
  const { workspace, accounts } = await connected(`${site}/api/v3`);
  const stranger = visitor(server.url);
  const reply = await stranger.get(await authorize(stranger, 9, `?link=${workspace.slug}`));
  expect([reply.status, (await workspace.get(accounts)).data]).toEqual([404, []]);
});
