import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assay, scratchFolder } from "../../support/cli.ts";
import { signedIn } from "../console/visitor.ts";
import { newBoard } from "../ledger/board.ts";
import { witnessedBoard } from "./witnessed.ts";

const infeasible = { claims: [{ kind: "infeasible", text: "The API is gone." }] };

test.each([
  ["no forge", newBoard],
  ["a forge", witnessedBoard],
])("with %s, an accepted infeasible answer is not done, and dependents wait", async (_, start) => {
  const board = await start();
  const { api } = board;
  const ask = await board.approved();
  const dependent = await board.approved({ dependencies: [ask.id], envelope: { stacking: true } });
  await (await board.claim()).finish(infeasible);

  expect((await board.judge(ask, "accept")).body).toMatchObject({ constat: { number: 1 } });
  expect(await board.claim()).toBeNull();
  expect(await board.read(ask)).toMatchObject({ state: "not_done", settled: null });
  expect((await board.read(dependent)).waiting).toMatchObject([
    { code: "dependency_unmet", detail: expect.stringContaining("not done, agreed") },
  ]);
  expect((await api.get(`/requirements/${ask.id}/replay`)).divergences).toEqual([]);

  const browser = await signedIn(api, (await api.get("/me")).id);
  const pages = [`requirements/${ask.id}`, `door/${ask.id}`, "requirements?station=cancelled"];
  pages.push("constats", "projects/shop/constats/1");
  for (const page of pages) {
    const { text } = await browser.get(`/w/${api.slug}/${page}`);
    expect(text, page).toContain("Not done, agreed");
  }
  expect((await assay(["req", "show", ask.id], { api })).stdout).toContain("not done, agreed");
  expect((await assay(["constats", "list", "shop"], { api })).stdout).toContain("not done, agreed");
  const [constat, keys] = ["constat.json", "keys.json"].map((name) => join(scratchFolder(), name));
  writeFileSync(constat, JSON.stringify(await api.get("/projects/shop/constats/1")));
  writeFileSync(keys, JSON.stringify(await api.get("/keys")));
  expect((await assay(["verify", constat, "--key", keys])).stdout).toContain("Not done, agreed");

  await api.patch(`/requirements/${ask.id}`, { objective: "Use the new API." });
  await board.move(ask, "approve");
  await (await board.claim()).finish();
  await board.judge(ask, "accept");
  expect((await board.claim()).packet.reference).toBe(dependent.reference);
});
