import { expect, inject, test } from "vitest";
import { consoleLimits } from "../../../core/platform/limits.ts";
import { newBoard } from "../ledger/board.ts";
import { enrol, optionsFrom } from "../workspaces/authenticator.ts";
import { fillIn, formNamed, formsIn, refusalIn, textOf } from "./html.ts";
import { signedIn, visitor } from "./visitor.ts";

async function atConsole() {
  const board = await newBoard();
  const browser = await signedIn(board.api, (await board.api.get("/me")).id);
  return { ...board, browser, base: `/w/${board.api.slug}` };
}

async function withOpenDoor() {
  const board = await atConsole();
  const requirement = await board.approved();
  await (await board.claim()).finish();
  await board.reaches(requirement, "validating");
  return { ...board, requirement, door: `${board.base}/door/${requirement.id}` };
}

test("a form that is sent twice takes effect once", async () => {
  const { api, browser, base } = await atConsole();
  const first = await fillIn(browser, `${base}/requirements/new`, "create", {
    title: "T",
    objective: "O",
  });
  expect((await first.again()).location).toBe(first.location);
  expect((await api.get("/requirements")).data).toHaveLength(1);
});

test("a refused form keeps a typed key for the retry, and no page holds it", async () => {
  const { api, browser, base } = await atConsole();
  const path = `${base}/models`;
  const typed = { slug: "Not A Slug", model: "m", baseUrl: api.server.url, apiKey: "sk-typed" };
  const first = await fillIn(browser, path, "create", typed);
  expect(refusalIn(first.text)).toMatch(/^Your name for it: Use up to 63/);

  const retry = ({ text }, changes) =>
    browser.post(path, "create", { ...formNamed(text, "create").fields, ...changes });
  const second = await retry(first, { slug: "Still Not" });
  expect(first.text + second.text).not.toContain("sk-typed");

  const [sealed] = formNamed(second.text, "create").fields.apiKey;
  const edited = await retry(second, { slug: "main", apiKey: sealed.slice(0, -8) });
  expect(refusalIn(edited.text)).toBe("API key: Clear it, and type it again whole.");

  expect((await retry(second, { slug: "main" })).status).toBe(303);
  await api.post("/models", { ...typed, slug: "twin", protocol: "openai" });
  // Two models share a pool only if they have one address and one key.
  expect((await api.get("/pools")).data).toHaveLength(1);
});

test("a limit is told beside its field, in the field's label and unit", async () => {
  const { browser, base } = await atConsole();
  const ask = { title: "T", objective: "O" };
  for (const [path, typed, told] of [
    [
      "/tokens",
      { name: "T", expiresInSeconds: "9999" },
      "Days until it expires: Use at most 3,650.",
    ],
    ["/tokens", { name: "T", expiresInSeconds: "0" }, "Days until it expires: Use more than 0."],
    ["/tokens", { name: " " }, "Name: Fill this in."],
    ["/requirements/new", { ...ask, "check.3": "a test" }, "Criterion 4: Fill this in."],
    ["/requirements/new", { ...ask, priority: "1.5" }, "Priority: Use a whole number."],
    [
      "/requirements/new",
      { ...ask, dependencies: "REQ-9" },
      'Depends on: This project has no requirement "REQ-9".',
    ],
  ]) {
    const { text } = await fillIn(browser, base + path, "create", typed);
    expect.soft(refusalIn(text)).toBe(told);
    expect.soft(textOf(formNamed(text, "create").html)).toContain(told.split(": ")[1]);
  }
});

test("saving an ask or a practice untouched changes nothing", async () => {
  const { api, browser, base, approved, read } = await atConsole();
  const first = await approved();
  const requirement = await approved({
    objective: "Two\nlines, & <more>.",
    criteria: [{ text: "One\nand two", check: "a, b" }, { text: "Three" }],
    dependencies: [first.reference],
    tags: ["a, b"],
    envelope: { timeSeconds: 100, excludedPaths: [], evidence: ["preview"], stacking: true },
  });
  await fillIn(browser, `${base}/requirements/${requirement.id}/edit`, "save");
  const { state, digest, tags } = requirement;
  expect(await read(requirement)).toMatchObject({ state, digest, tags });

  const practices = (await api.get("/practices")).data.filter((_, index) => index % 8 === 0);
  for (const { practice, versionId } of practices) {
    for (const form of ["save", "saveFile"]) {
      expect((await fillIn(browser, `${base}/practices/${practice}`, form)).status).toBe(303);
    }
    expect((await api.get(`/practices/${practice}`)).versionId, practice).toBe(versionId);
  }
});

test("of two editors, the second is told, keeps their words and sees the other's", async () => {
  const { api, browser, base, draft } = await atConsole();
  const [{ practice, definition }] = (await api.get("/practices")).data;
  const ask = `/requirements/${(await draft()).id}`;
  const theirs = { definition: { ...definition, guidance: "theirs" } };

  for (const [path, record, edit] of [
    [`${ask}/edit`, ask, () => api.patch(ask, { tags: ["theirs"] })],
    [
      `/practices/${practice}`,
      `/practices/${practice}`,
      () => api.put(`/practices/${practice}`, theirs),
    ],
  ]) {
    const save = ({ text }, title) =>
      browser.post(base + path, "save", { ...formNamed(text, "save").fields, ...title });
    const opened = await browser.get(base + path);
    await edit();

    // Mending another mistake first must not slip past the warning.
    const told = await save(await save(opened, { title: "" }), { title: "Mine" });
    expect([told.status, refusalIn(told.text)]).toEqual([
      409,
      expect.stringContaining("after you"),
    ]);
    expect(told.text).toContain("Saved now: theirs");
    expect(JSON.stringify(await api.get(record))).toContain("theirs");

    expect((await save(told)).status).toBe(303);
    expect(JSON.stringify(await api.get(record))).toContain('"title":"Mine"');
  }
});

test("dropping the changes to a practice leaves it on or off", async () => {
  const { api, browser, base } = await atConsole();
  const all = (await api.get("/practices")).data;
  for (const on of [true, false]) {
    for (const place of ["", "?project=shop"]) {
      const { practice, definition } = all.filter((one) => one.enabled === on)[place ? 1 : 0];
      const path = `/practices/${practice}${place}`;
      await api.put(path, { definition: { ...definition, title: "Ours" }, enabled: !on });
      await fillIn(browser, base + path, "reset");
      expect(await api.get(path)).toMatchObject({ definition, enabled: !on });
    }
  }
});

test("the later of two judges is told who decided, and keeps their reason", async () => {
  const { browser, door, judge, requirement } = await withOpenDoor();
  const { fields } = formNamed((await browser.get(door)).text, "judge");
  await judge(requirement, "accept");

  const { text } = await browser.post(door, "judge", {
    ...fields,
    decision: "refuse",
    reason: "Too slow.",
  });
  expect(refusalIn(text)).toBe("Admin has already accepted it, so this verdict was not recorded.");
  expect(text).toContain("Too slow.");
});

test("words typed into a form that has since gone are shown", async () => {
  const { api, browser, base, draft } = await atConsole();
  const path = `/requirements/${(await draft()).id}`;
  const { fields } = formNamed((await browser.get(base + path)).text, "attach");
  await api.post(`${path}/withdraw`, { reason: "No." });

  const { text } = await browser.post(base + path, "attach", { ...fields, text: "Long notes." });
  expect(refusalIn(text)).toBe("The requirement is withdrawn, which does not allow this.");
  expect(text).toContain("Long notes.");
});

test("a form sent after its session ended is kept, and goes through after signing in", async () => {
  const { api, browser, base, draft } = await atConsole();
  const path = `/requirements/${(await draft()).id}`;
  const { fields } = formNamed((await browser.get(base + path)).text, "attach");
  const stranger = visitor(api.server.url);

  const held = await stranger.post(base + path, "attach", { ...fields, text: 'Long\r\n"notes".' });
  expect([held.status, textOf(held.text)]).toEqual([
    401,
    expect.stringContaining('Long\n"notes".'),
  ]);

  const again = await browser.post(base + path, "attach", formNamed(held.text, "attach").fields);
  expect(again.status).toBe(303);
  const [{ digest }] = (await api.get(path)).contexts;
  expect((await api.get(`${path}/context/${digest}`)).text).toBe('Long\n"notes".');

  const keyed = formsIn((await browser.get(`${base}/models`)).text).find(
    (one) => one.fields.apiKey,
  );
  const typed = { ...keyed.fields, model: "their-model", apiKey: "typed-key" };
  const { text } = await stranger.post(`${base}/models`, keyed.name, typed);
  expect([text.includes("their-model"), text.includes("typed-key")]).toEqual([true, false]);
});

test("a card on the board says why it waits", async () => {
  const { browser, base, approved } = await atConsole();
  await approved({ dependencies: [(await approved()).reference] });
  const board = textOf((await browser.get(`${base}/requirements`)).text);
  expect(board).toContain("Waiting. It needs REQ-1");
  expect(board).toContain("Waiting. No runner has asked for it yet.");
});

test("approval is of the words that were on the page", async () => {
  const { api, browser, base, draft, read } = await atConsole();
  const requirement = await draft();
  const path = `${base}/requirements/${requirement.id}`;
  const { fields } = formsIn((await browser.get(path)).text).find(({ name }) => name === "approve");
  await api.patch(`/requirements/${requirement.id}`, { objective: "Something else." });

  expect((await browser.post(path, "approve", fields)).status).toBe(409);
  expect((await read(requirement)).state).toBe("draft");
});

test("the door preselects no decision, and takes no verdict without one", async () => {
  const { browser, door, read, requirement } = await withOpenDoor();
  expect((await fillIn(browser, door, "judge")).status).toBe(400);
  expect((await read(requirement)).state).toBe("validating");

  expect((await fillIn(browser, door, "judge", { decision: "refuse" })).status).toBe(303);
  await fillIn(browser, door, "retry", { reason: "Once more." });
  expect((await read(requirement)).state).toBe("approved");
});

test("a passkey confirms only its own judge's verdict, word for word", async () => {
  const { api, browser, door } = await withOpenDoor();
  await api.patch("/projects/shop/witness", { passkeyRequired: true });
  const key = await enrol(browser, api);
  const othersKey = await enrol(await signedIn(api, (await api.member("admin")).id), api);
  const { fields } = formsIn((await browser.get(door)).text).find(({ name }) => name === "judge");
  const verdict = { ...fields, decision: "accept", reason: "Two\r\nlines. " };
  const options = await optionsFrom(browser, door, verdict);

  const send = (changes) =>
    browser.post(door, "judge", { ...verdict, passkey: key.get(options), ...changes });
  for (const changes of [
    { passkey: "" },
    { passkey: othersKey.get(options) },
    { reason: "Other." },
    { decision: "refuse" },
  ]) {
    expect((await send(changes)).status, JSON.stringify(changes)).toBe(403);
  }
  expect((await browser.get((await send()).location)).text).toContain(
    "With a passkey, bound to this verdict",
  );
});

test("a shared constat needs no account, until its link is revoked", async () => {
  const { browser, base, judge, requirement } = await withOpenDoor();
  await judge(requirement, "accept");
  const path = `${base}/projects/shop/constats/1`;
  const { text } = await fillIn(browser, path, "share", { label: "For the auditor" });
  expect(text).toContain("For the auditor");
  const [url] = /http[^<"]+\/shared\/\w+/.exec(text);
  expect(await (await fetch(url)).text()).toContain("Signature checked");

  await fillIn(browser, path, "revoke");
  expect((await fetch(url)).ok).toBe(false);
});

test("browser faults are counted up to a limit, and carry no text", async () => {
  const { url } = inject("server");
  const report = async (fault) => {
    const init = { method: "POST", headers: { origin: url }, body: JSON.stringify(fault) };
    return (await fetch(`${url}/browser-faults`, init)).status;
  };
  const fault = { name: "TypeError", section: "door", line: 3 };
  expect(await report({ ...fault, name: "a message" })).toBe(400);

  // Twice the limit and one more meets it, even if a minute ends on the way.
  const length = 2 * consoleLimits.browserFaultsPerMinute + 1;
  const statuses = await Promise.all(Array.from({ length }, () => report(fault)));
  expect(new Set(statuses)).toEqual(new Set([204, 429]));
  expect(statuses.filter((status) => status === 204).length).toBeGreaterThanOrEqual(
    consoleLimits.browserFaultsPerMinute,
  );
});
