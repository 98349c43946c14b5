import { expect, test } from "vitest";
import { people } from "../../servers/forge/repository.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { adminAt } from "../console/visitor.ts";
import { newBoard } from "../ledger/board.ts";
import { reviewing } from "../review/examine/setup.ts";
import { flaws, newTeam } from "../review/feedback/team.ts";
import { witnessedBoard } from "../witness/witnessed.ts";

const page = "/settings/data";

test("a member, and a forge account by its login, are erased once that is confirmed", async () => {
  const { api, open, list } = await newTeam("off");
  await open(flaws("major leak"));
  const { id } = await api.member("author");
  const admin = await adminAt(api);

  expect((await admin.submit(page, "eraseMember", { member: id })).status).toBe(400);
  expect(await list("/members")).toHaveLength(2);
  await admin.submit(page, "eraseMember", { member: id, sure: "on" });
  expect(await list("/members")).toHaveLength(1);

  await admin.submit(page, "eraseAccount", { login: people.author.login, sure: "on" });
  await expect.poll(() => list("/items?kind=pull_request")).toEqual([]);
});

test("a workspace is deleted only by its own slug", async () => {
  const api = await newWorkspace();
  const admin = await adminAt(api);
  expect((await admin.submit(page, "delete", { confirm: "yes" })).status).toBe(400);
  expect((await admin.submit(page, "delete", { confirm: api.slug })).status).toBe(303);
  expect((await api.send("GET", "")).status).toBe(404);
});

test("a long ask is approved and handed out, and a size that was chosen can be raised", async () => {
  const { api, draft, claim, read } = await newBoard();
  const admin = await adminAt(api);
  const body = "Keep each line of the invoice.\n".repeat(500);
  const long = await draft({ body });
  await admin.submit(`/requirements/${long.id}`, "approve");
  expect((await claim()).packet.bytes).toBeGreaterThan(body.length);

  const capped = await draft({ body, envelope: { packetBytes: 5000 } });
  const path = `/requirements/${capped.id}`;
  expect((await admin.submit(path, "approve")).words).toContain("allow a larger prompt size");
  await admin.submit(`${path}/edit`, "save", { packetBytes: "30000" });
  await admin.submit(path, "approve");
  expect((await read(capped)).state).toBe("approved");
});

test("the door opens while the forge hangs, and the diff has a page that waits", async () => {
  const { api, forge, atDoor } = await witnessedBoard();
  const { requirement } = await atDoor();
  const admin = await adminAt(api);

  const hung = forge.fault(/^GET /, { hold: "before", times: 100 });
  expect(await admin.read(`/door/${requirement.id}`)).toContain("The forge is slow");
  hung.clear();
  expect(await admin.read(`/door/${requirement.id}/change`)).toContain("n20 = 21");
});

test("a model that keeps reviews waiting is named on the overview", async () => {
  const { api, model } = await reviewing({ p: {} }, undefined, { prices: { input: 1, output: 1 } });
  await api.patch("/budget", { monthlyUsd: 5 });
  const admin = await adminAt(api);
  expect(await admin.read("")).not.toContain("The model");

  const unpriced = await admin.submit("/models/test-model", "save", { input: "", output: "" });
  expect([unpriced.status, unpriced.words]).toEqual([400, expect.stringContaining("Zero will do")]);
  await api.patch("/models/test-model", { prices: null });
  for (const path of ["", "/models", "/usage"]) {
    expect(await admin.read(path)).toContain("The model test-model has no prices");
  }

  await api.patch("/budget", { monthlyUsd: null });
  await api.patch("/models/test-model", { apiKey: `${model.setting().apiKey}-wrong` });
  await api.post("/models/test-model/try");
  expect(await admin.read("")).toContain("The model test-model is stopped");
});
