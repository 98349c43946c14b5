import { expect, test } from "vitest";
import { newWorkspace } from "../../support/workspace.ts";
import { converse, hearNotices, newProvider, withModel } from "./setup.ts";

test("a key is used and never shown, in a reply or in the audit log", async () => {
  const { api, provider, call } = await withModel({ apiKey: "key-one" }, { apiKey: " key-one\n" });
  expect(await call()).toMatchObject({ works: true });

  provider.set({ apiKey: "key-two" });
  const changed = await api.patch("/models/test-model", { apiKey: "key-two" });
  expect(await call()).toMatchObject({ works: true });

  const shown = [
    changed,
    ...(await Promise.all(["/models", "/audit", "/pools"].map((path) => api.get(path)))),
  ];
  expect(changed.hasApiKey).toBe(true);
  expect(JSON.stringify(shown)).not.toMatch(/key-(one|two)/);
});

test("a stored key is never sent to a new address", async () => {
  const [{ api, call }, elsewhere] = [await withModel(), await newProvider({ apiKey: "" })];

  const moved = await api.send("PATCH", "/models/test-model", { baseUrl: elsewhere.url });
  expect(moved).toMatchObject({ status: 422, body: { code: "api_key_needed" } });
  await api.patch("/models/test-model", { baseUrl: elsewhere.url, apiKey: null });
  await call();
  expect(elsewhere.requests).toMatchObject([{ apiKey: undefined }]);
});

test.each([
  ["openai", (url) => `${url}/`],
  ["openai", (url) => ` ${url}/chat/completions `],
  ["anthropic", (url) => url.replace("/v1", "")],
  ["anthropic", (url) => `${url}/messages`],
])("an %s address works as people paste it", async (protocol, pasted) => {
  const [api, provider] = [await newWorkspace(), await newProvider()];
  await api.post("/models", provider.setting({ protocol, baseUrl: pasted(provider.url) }));
  expect(await api.post("/models/test-model/try")).toMatchObject({ works: true });
});

test("a bad setting is refused with its field named", async () => {
  const { api, provider } = await withModel();
  const faults = [
    { baseUrl: "localhost:11434" },
    { baseUrl: provider.url.replace("//", "//user:secret@") },
    { baseUrl: `${provider.url}?key=secret` },
    { apiKey: "Bearer secret" },
    { protocol: "gemini" },
    { prices: { input: -1, output: 1 } },
    { maxOutputTokens: 200_000 },
  ];
  for (const fault of faults) {
    const { status, body } = await api.send(
      "POST",
      "/models",
      provider.setting({ slug: "b", ...fault }),
    );
    expect([status, body.detail]).toEqual([400, expect.stringContaining(Object.keys(fault)[0])]);
    expect(body.detail).not.toContain("secret");
  }
  expect((await api.send("POST", "/models", provider.setting())).body.code).toBe("slug_taken");
  expect((await api.get("/models")).data).toHaveLength(1);
});

test("sizes follow the context that the server tells, until an admin sets them", async () => {
  const { api, provider, call } = await withModel({
    listed: [{ id: "test-1", max_model_len: 32_000 }],
  });
  const set = (fields) => api.patch("/models/test-model", fields);
  expect(await set({})).toMatchObject({ contextTokens: 32_000, maxOutputTokens: 8000 });
  expect(await set({ contextTokens: 200_000 })).toMatchObject({ maxOutputTokens: 25_000 });

  await set({ maxOutputTokens: 90_000 });
  await set({ effort: "high" });
  await call();
  expect(provider.requests[0].body).toMatchObject({ max_tokens: 90_000, reasoning_effort: "high" });
  expect(await set({ maxOutputTokens: null })).toMatchObject({ maxOutputTokens: 25_000 });
});

test.each([
  [{ json: { word: "heron" } }, true, null],
  ["Fine.", true, expect.stringContaining("may not manage a review")],
  [{ thinks: 30_000 }, false, expect.stringContaining("ran out of room")],
])("a try is made as a review is, and judges the answer %j", async (answer, works, detail) => {
  const { provider, call } = await withModel({ answer: () => answer });
  expect(await call()).toMatchObject({ works, detail });
  expect(provider.requests).toMatchObject([
    { maxOutputTokens: 25_000, body: { response_format: { type: "json_schema" } } },
  ]);
});

test("the first model serves every purpose until another is assigned, or none", async () => {
  const { api, provider } = await withModel({ answer: ({ model }) => model }, { model: "first" });
  await api.post("/models", provider.setting({ slug: "other", model: "second" }));
  expect((await converse(api)).answer).toBe("first");

  const path = "/model-assignments/conversation/standard";
  await api.put(path, { model: "other" });
  expect((await converse(api)).answer).toBe("second");
  const { data } = await api.get("/model-assignments");
  expect(data.filter(({ model }) => model === "other").map(({ purpose }) => purpose)).toEqual(
    Array(3).fill("conversation"),
  );
  expect((await api.send("DELETE", "/models/other")).body.code).toBe("model_assigned");

  await api.put(path, { model: null });
  expect((await api.get("/model-assignments")).data.at(-1).model).toBeNull();
  await api.delete(path);
  await api.delete("/models/other");
  expect((await converse(api)).answer).toBe("first");
});

test("the fallback answers during an outage, and only then", async () => {
  const { api, provider } = await withModel();
  const spare = await newProvider({ answer: () => "From the spare." });
  await api.post("/models", spare.setting({ slug: "spare", protocol: "anthropic" }));
  const assignment = { model: "test-model", fallback: "spare" };
  await api.put("/model-assignments/conversation/standard", assignment);

  provider.set({ answer: () => ({ refuse: 400 }) });
  expect(await converse(api)).toMatchObject({ stopReason: "rejected" });
  expect(spare.requests).toEqual([]);

  provider.set({ answer: () => ({ refuse: 502 }) });
  expect(await converse(api)).toMatchObject({ status: "complete", answer: "From the spare." });
});

test("a broken stream is sent again, unless its text has been passed on", async () => {
  const { api, provider, call } = await withModel();
  provider.set({ answer: () => ({ text: "Half", cut: provider.requests.length !== 2 }) });
  expect(await call()).toMatchObject({ works: true });

  expect(await converse(api)).toMatchObject({ answer: "Half", stopReason: "broken_stream" });
  expect(provider.requests).toHaveLength(3);
});

test("insufficient_quota stops the model and tells the admin, until a call is answered", async () => {
  const refuse = { status: 429, error: { type: "insufficient_quota", message: "No credit." } };
  const { api, provider, call } = await withModel({ answer: () => ({ refuse }) });
  const notices = await hearNotices(api);

  expect(await converse(api)).toMatchObject({ stopReason: "quota" });
  expect(await converse(api)).toMatchObject({ stopReason: "quota" });
  expect(provider.requests).toHaveLength(1);
  const stops = [{ model: "test-model", reason: "quota" }];
  expect(await api.get("/pools/test-model")).toMatchObject({ limit: 4, stops });
  await expect.poll(notices).toEqual(["credential_broken"]);

  provider.set({ answer: () => "Paid." });
  expect(await call()).toMatchObject({ works: true });
  expect(await converse(api)).toMatchObject({ answer: "Paid." });
});

test("a 429 that only mentions quota in prose is retried", async () => {
  const refuse = { status: 429, error: { message: "Quota exceeded for requests a minute." } };
  const { provider, call } = await withModel();
  provider.set({ answer: () => (provider.requests.length === 1 ? { refuse } : "Fine.") });

  expect(await call()).toMatchObject({ works: true });
});
