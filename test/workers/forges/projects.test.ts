import { expect, test } from "vitest";
import { fillIn } from "../console/html.ts";
import { signedIn } from "../console/visitor.ts";
import { newBoard } from "../ledger/board.ts";

test("a project's page saves its own settings, and those of the witness's panel", async () => {
  const { api } = await newBoard();
  const browser = await signedIn(api, (await api.get("/me")).id);
  const page = `/w/${api.slug}/projects/shop`;

  await fillIn(browser, page, "save", { lanes: "5" });
  await fillIn(browser, page, "witness", { targetBranch: "release" });

  expect(await api.get("/projects/shop")).toMatchObject({ lanes: 5 });
  expect(await api.get("/projects/shop/witness")).toMatchObject({ targetBranch: "release" });
});
