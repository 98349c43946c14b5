import { expect, test } from "vitest";
import { newWorkspace } from "../../support/workspace.ts";
import { joinedBy, operatorLink, signedIn, visitor } from "../console/visitor.ts";
import { enrol, optionsFrom } from "./authenticator.ts";

const account = (workspace) => `/w/${workspace.slug}/account`;
const statusAt = async (browser, workspace) => (await browser.get(account(workspace))).status;

async function passkeySignIn(workspace, key, manner) {
  const browser = visitor(workspace.server.url);
  const passkey = key.get(await optionsFrom(browser, "/sign-in"), manner);
  return { browser, passkey, ...(await browser.post("/sign-in", "passkey", { passkey })) };
}

test("opening a link spends nothing, and of many who post it one gets in", async () => {
  const workspace = await newWorkspace();
  const { id } = await workspace.member("author");
  const { url } = await workspace.post(`/members/${id}/invitations`);
  expect((await visitor(workspace.server.url).get(url)).status).toBe(200);

  const racers = Array.from({ length: 5 }, () => visitor(workspace.server.url).post(url, "join"));
  const replies = (await Promise.all(racers)).toSorted((a, b) => a.status - b.status);
  expect(replies.map(({ status }) => status)).toEqual([303, 410, 410, 410, 410]);
  expect(replies[0].headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
});

test("an admin who invites the operator's own seat reaches no other workspace", async () => {
  const [home, other] = [await newWorkspace(), await newWorkspace()];
  const admin = await home.member("admin");
  const browser = await signedIn(admin, (await home.get("/me")).id);
  const { browser: byPasskey } = await passkeySignIn(home, await enrol(browser, home));

  for (const held of [browser, byPasskey]) {
    expect([await statusAt(held, home), await statusAt(held, other)]).toEqual([200, 404]);
    expect((await held.get("/workspaces")).text).not.toContain(other.slug);
    expect((await held.post("/workspaces", "create", { slug: "x", name: "x" })).status).toBe(403);
  }
  const operator = await joinedBy(await operatorLink(home.server));
  expect([await statusAt(operator, home), await statusAt(operator, other)]).toEqual([200, 200]);
});

test("a passkey's answer works once, at our origin, with its owner verified", async () => {
  const workspace = await newWorkspace();
  const { id } = await workspace.member("reader");
  const key = await enrol(await signedIn(workspace, id), workspace);

  const { browser, passkey } = await passkeySignIn(workspace, key);
  expect((await browser.get(account(workspace))).text).toContain("<dd>A passkey</dd>");
  await browser.post(account(workspace), "signOut");
  expect((await browser.post("/sign-in", "passkey", { passkey })).status).toBe(410);

  expect((await passkeySignIn(workspace, key, { at: "https://example.com" })).status).toBe(403);
  expect((await passkeySignIn(workspace, key, { verified: false })).status).toBe(403);
  const ownChallenge = { passkey: key.get({ challenge: "bWFkZSB1cA" }) };
  expect((await browser.post("/sign-in", "passkey", ownChallenge)).status).toBe(403);
});

test("signing out, a reset and removal each end a session at once", async () => {
  const workspace = await newWorkspace();
  const { id } = await workspace.member("author");
  const first = await signedIn(workspace, id);
  const key = await enrol(first, workspace);
  const copy = visitor(workspace.server.url);
  for (const [name, value] of first.cookies) copy.cookies.set(name, value);
  await first.post(account(workspace), "signOut");
  expect(await statusAt(copy, workspace)).toBe(303);

  const second = await signedIn(workspace, id);
  await workspace.delete(`/members/${id}/sign-ins`);
  expect(await statusAt(second, workspace)).toBe(303);
  expect((await passkeySignIn(workspace, key)).status).toBe(403);

  const third = await signedIn(workspace, id);
  await workspace.delete(`/members/${id}`);
  expect(await statusAt(third, workspace)).toBe(303);
});

test("only the admin token signs in by token, and never on to another site", async () => {
  const workspace = await newWorkspace();
  const browser = visitor(workspace.server.url);
  const { token } = await workspace.member("admin");
  const refused = await browser.post("/sign-in", "token", { token });
  expect([refused.status, refused.text.includes(token)]).toEqual([403, false]);

  const away = "/sign-in?next=//example.com/w/";
  expect((await browser.post(away, "token", { token: workspace.token })).location).toBe("/");
  expect(await statusAt(browser, workspace)).toBe(200);
});
