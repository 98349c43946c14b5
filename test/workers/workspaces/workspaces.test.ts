import { once } from "node:events";
import { request } from "node:http";
import { expect, inject, test } from "vitest";
import { apiClient } from "../../support/api.ts";
import { newWorkspace } from "../../support/workspace.ts";

test("a change of settings is an audit event", async () => {
  const api = await newWorkspace();
  expect(await api.get("")).toMatchObject({
    quietWindowMs: 120_000,
    feedbackMode: "approve_first",
  });

  await api.patch("", { quietWindowMs: 0 });

  const { data } = await api.get("/audit");
  expect(data[0]).toMatchObject({ name: "workspace.updated", data: { quietWindowMs: 0 } });
});

test("bad input is refused with the field named", async () => {
  const api = await newWorkspace();

  const wrong = await api.send("PATCH", "", { quietWindowMs: -1 });
  expect(wrong.status).toBe(400);
  expect(wrong.headers.get("content-type")).toBe("application/problem+json");
  expect(wrong.body.errors[0].field).toBe("quietWindowMs");

  expect((await api.send("PATCH", "", "{")).body.code).toBe("malformed_json");
  expect((await api.send("GET", "/members?cursor=nonsense")).body.detail).toContain("cursor");
});

test("a body nested past the limit is refused by name", async () => {
  const api = await newWorkspace();
  const body = `{"kind": "runner", "name": ${"[".repeat(20_000)}${"]".repeat(20_000)}}`;

  const reply = await api.send("POST", "/tokens", body, { "idempotency-key": "deep" });

  expect(reply).toMatchObject({ status: 400, body: { code: "body_too_deep" } });
});

test("a byte order mark, an empty change and an empty cursor are taken as they are meant", async () => {
  const api = await newWorkspace();

  expect(await api.patch("", '\ufeff{"name": "Marked"}')).toMatchObject({ name: "Marked" });
  expect(await api.patch("", "")).toMatchObject({ name: "Marked" });
  expect((await api.get("/members?cursor=")).data).toHaveLength(1);
});

test.each([
  ["of a stated length", { "content-length": 2 ** 24 }],
  ["in chunks", {}],
])("a client can finish sending an oversized body %s, and reads its 413", async (_how, length) => {
  const api = await newWorkspace();
  const headers = { authorization: `Bearer ${api.token}`, ...length };
  const sending = request(api.base, { method: "PATCH", headers });

  sending.write(Buffer.alloc(2 ** 24));
  const [[reply]] = await Promise.all([once(sending, "response"), once(sending.end(), "finish")]);

  expect(reply.resume().statusCode).toBe(413);
});

test("a repeated Idempotency-Key gives the first reply, even when both arrive at once", async () => {
  const api = await newWorkspace();
  const key = { "idempotency-key": "one" };

  const replies = await Promise.all(
    [1, 2, 3].map(() => api.post("/tokens", { kind: "runner" }, key)),
  );

  expect(new Set(replies.map(({ token }) => token)).size).toBe(1);
  expect((await api.get("/tokens")).data).toHaveLength(1);
  const other = await api.send("POST", "/tokens", { kind: "reporter" }, key);
  expect(other.body.code).toBe("idempotency_key_reused");
});

test("a list pages through every row once", async () => {
  const api = await newWorkspace();
  for (const name of ["b", "c", "d", "e"]) await api.post("/members", { name });

  const first = await api.get("/members?limit=3");
  const second = await api.get(`/members?limit=3&cursor=${first.next}`);

  expect([...first.data, ...second.data].map(({ name }) => name).join("")).toBe("Adminbcde");
  expect(second.next).toBeNull();
});

test("a revoked or expired token stops at once, and a role is read on each request", async () => {
  const api = await newWorkspace();
  const admin = await api.member("admin");
  const revoked = await api.post("/tokens", { kind: "runner" });
  const brief = await api.post("/tokens", { kind: "runner", expiresInSeconds: 1 });

  await api.delete(`/tokens/${revoked.id}`);
  await api.patch(`/members/${admin.id}`, { role: "reader" });

  const codeFor = async (token) => (await api.as(token).send("GET", "/me")).body.code;
  expect(await codeFor(revoked.token)).toBe("token_revoked");
  expect((await admin.send("GET", "/audit")).status).toBe(403);
  await expect.poll(() => codeFor(brief.token)).toBe("token_expired");
});

test("an author issues tokens only for themselves", async () => {
  const api = await newWorkspace();
  const author = await api.member("author");
  const { id } = await api.get("/me");

  expect((await author.send("POST", "/tokens", { kind: "member" })).status).toBe(201);
  expect((await author.send("POST", "/tokens", { kind: "member", member: id })).status).toBe(403);
  expect((await author.send("POST", "/tokens", { kind: "runner" })).status).toBe(403);
});

test("a workspace keeps its last admin", async () => {
  const api = await newWorkspace();
  const { id } = await api.get("/me");

  expect((await api.send("DELETE", `/members/${id}`)).body.code).toBe("last_admin");
  expect((await api.send("PATCH", `/members/${id}`, { role: "author" })).status).toBe(409);
});

test("the OpenAPI document describes every operation once", async () => {
  const { paths } = await apiClient(inject("server").url).get("/openapi.json");
  const names = Object.values(paths).flatMap((path) =>
    Object.values(path).map((o) => o.operationId),
  );

  expect(names).toContain("createToken");
  expect(new Set(names).size).toBe(names.length);
});
