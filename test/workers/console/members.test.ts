import { expect, test } from "vitest";
import { newWorkspace } from "../../support/workspace.ts";
import { fillIn, formNamed, refusalIn, textOf } from "./html.ts";
import { signedIn, visitor } from "./visitor.ts";

async function team() {
  const api = await newWorkspace();
  const admin = await api.member("admin", "Team lead");
  const browser = await signedIn(api, admin.id);
  const base = `/w/${api.slug}`;
  const read = async (path, by = browser) =>
    textOf((await by.get(base + path)).text.replaceAll("<", " <")).replaceAll(/\s+/g, " ");
  return { api, admin, browser, base, read, operator: (await api.get("/me")).id };
}

test("a second click on an invitation signs in the same browser, and no other", async () => {
  const { api, admin, base } = await team();
  const { url } = await api.post(`/members/${admin.id}/invitations`);
  const [dropped, kept, late, other] = Array.from({ length: 4 }, () => visitor(api.server.url));
  const { fields } = formNamed((await kept.get(url)).text, "join");
  const others = formNamed((await other.get(url)).text, "join").fields;

  await Promise.all([dropped.post(url, "join", fields), kept.post(url, "join", fields)]);
  await late.post(url, "join", fields);
  for (const browser of [dropped, kept, late]) expect((await browser.get(base)).status).toBe(200);
  expect((await other.post(url, "join", others)).status).toBe(410);

  await fillIn(kept, `${base}/account`, "signOut");
  expect((await late.post(url, "join", fields)).status).toBe(410);
});

test("the operator cannot be removed, demoted or erased, and a reset says what it leaves", async () => {
  const { api, admin, browser, base, read, operator } = await team();
  for (const request of [
    ["DELETE", `/members/${operator}`],
    ["PATCH", `/members/${operator}`, { role: "author" }],
    ["POST", "/erasures", { member: operator }],
  ]) {
    expect((await admin.send(...request)).body.code).toBe("operator_stays");
  }
  expect((await api.get("/me")).role).toBe("admin");

  await fillIn(browser, `${base}/members/${operator}`, "reset");
  expect(await read("/members")).toContain(
    "Only what was made for them in this workspace is gone.",
  );
});

test("removing or demoting a project's only judge is warned of", async () => {
  const { api, browser, base, read } = await team();
  const { id } = await api.member("author");
  await api.post("/projects", { slug: "shop", judges: [id] });
  const path = `${base}/members/${id}`;
  const warning = "Nobody else can give a verdict in shop.";
  expect(formNamed((await browser.get(path)).text, "remove").html).toContain(warning);

  const demoted = await fillIn(browser, path, "update", { role: "reader" });
  expect(refusalIn(demoted.text)).toMatch(/^Role: .* the only judge of shop/);
  expect((await fillIn(browser, path, "update", { role: "reader", unjudged: "on" })).status).toBe(
    303,
  );
  expect(await read(`/members/${id}`)).not.toContain(warning);
});

test("unticking a project's last judge is refused until it is meant, and then shown", async () => {
  const { api, admin, browser, base, read } = await team();
  await api.post("/projects", { slug: "shop", judges: [admin.id] });
  const save = (typed) => fillIn(browser, `${base}/projects/shop`, "save", typed);
  const warning = "It has no judge, so nobody can give a verdict.";

  const refused = await save({ judges: [], lanes: "7" });
  expect(refusalIn(refused.text)).toMatch(/^Judges: nobody could give a verdict in shop/i);
  expect(formNamed(refused.text, "save").fields.lanes).toEqual(["7"]);
  expect((await api.get("/projects/shop")).judges).toEqual([admin.id]);
  expect(await read("/projects/shop")).not.toContain(warning);

  await save({ judges: [], unjudged: "on" });
  expect(await read("/projects/shop")).toContain(warning);
  await save({ lanes: "3" });
  expect(await api.get("/projects/shop")).toMatchObject({ judges: [], lanes: 3 });
});

test("erasing a project's only judge says which project has none", async () => {
  const { api, browser, base, read } = await team();
  const { id } = await api.member("author");
  await api.post("/projects", { slug: "shop", judges: [id] });
  await fillIn(browser, `${base}/settings/data`, "eraseMember", { member: id, sure: "on" });
  expect(await read("/settings/data")).toContain("Nobody can now give a verdict in shop.");
});

test("a reset ends a member's tokens", async () => {
  const { api, browser, base } = await team();
  const author = await api.member("author");
  await fillIn(browser, `${base}/members/${author.id}`, "reset");
  expect((await author.send("GET", "/me")).body.code).toBe("token_revoked");
});

test("even a reader sees, and can end, what an admin made in their name", async () => {
  const { api, admin, base, read } = await team();
  const reader = await api.member("reader");
  const browser = await signedIn(api, reader.id);
  const { id } = await admin.post("/tokens", { kind: "member", member: reader.id, name: "Spare" });
  const { url } = await admin.post(`/members/${reader.id}/invitations`);
  const account = await read("/account", browser);
  expect(account).toContain("“Spare” made by Team lead");
  expect(account).toContain("signs in as you made by Team lead just now not used yet");

  const others = await admin.post("/tokens", { kind: "member" });
  expect((await browser.post(`${base}/account`, "revoke", { _id: others.id })).status).toBe(404);
  await browser.post(`${base}/account`, "revoke", { _id: id });
  await fillIn(browser, `${base}/account`, "endLink");
  expect(await read("/account", browser)).not.toContain("Spare");
  expect((await fetch(url)).status).toBe(410);
});

test("the audit log names what changed, and forgets a name on erasure", async () => {
  const { api, browser, base, read } = await team();
  const { id } = await api.member("author", "Newcomer");
  await api.post("/projects", { slug: "shop" });
  await api.patch("/projects/shop/witness", { evidenceDeadlineSeconds: 120 });
  const token = await api.post("/tokens", { kind: "runner", name: "Nightly", project: "shop" });
  await api.delete(`/tokens/${token.id}`);
  await fillIn(browser, `${base}/members/${id}`, "update", { role: "admin" });
  await api.delete(`/members/${id}`);

  const log = await read("/settings/audit");
  for (const line of [
    "Token issued Nightly Kind: runner Project: shop",
    "Token revoked Nightly",
    "Judging settings updated shop Evidence deadline: 2 minutes",
    "Member updated Newcomer Role: from author to admin Team lead",
    "Member removed Newcomer",
  ]) {
    expect.soft(log).toContain(line);
  }
  await api.post("/erasures", { member: id });
  await expect.poll(async () => read("/settings/audit")).not.toContain("Newcomer");
});

test("a token that is tied to the wrong thing is refused with the reason", async () => {
  const { api, admin, browser, base } = await team();
  await api.post("/projects", { slug: "shop" });
  const typed = { name: "Laptop", kind: "member", project: "shop" };
  const refused = await fillIn(browser, `${base}/tokens`, "create", typed);
  expect(refusalIn(refused.text)).toBe(
    "Project: Only a runner's or CI's token can be tied to one project.",
  );

  const order = { name: "Runner", kind: "runner", member: admin.id };
  const { status, body } = await admin.send("POST", "/tokens", order);
  expect([status, body.code]).toEqual([400, "invalid_request"]);
  expect(body.detail).toBe("member: a runner's or CI's token belongs to no member");
});
