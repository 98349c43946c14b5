import { expect, test } from "vitest";
import { eras, overHttp } from "../../support/mcp.ts";
import { routesOf } from "../../support/routes.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { newBoard } from "../ledger/board.ts";

const reports = ["checkpoint", "offer", "finish"];
const all = ["practices", "requirement", "claim", ...reports];
const step = { summary: "Did a step.", proof: "1 test passed" };
const leaseIn = ({ text }) => JSON.parse(text.split("\n")[0]);

test.each(Object.keys(eras))("the official client takes work to its end (%s)", async (era) => {
  const board = await newBoard();
  const asked = await board.approved({ objective: "Round the total." });
  const { names, call } = await overHttp(board.runner, eras[era]);
  expect(await names()).toEqual(all);

  const claimed = await call("claim");
  expect(claimed.text).toContain("Round the total.");
  const { attemptToken } = leaseIn(claimed);
  expect((await call("claim")).text).toBe("Nothing can be claimed now.");
  expect(JSON.parse((await call("requirement", { attemptToken })).text).id).toBe(asked.id);
  expect((await call("practices", { attemptToken })).text).toContain("no-focused-tests");

  expect(await call("checkpoint", step)).toEqual({
    isError: true,
    text: expect.stringContaining("Pass attemptToken"),
  });
  expect((await call("checkpoint", { attemptToken, summary: "" })).text).toMatch(
    /summary.*invalid/,
  );
  expect((await call("checkpoint", { attemptToken, ...step })).isError).toBe(false);
  await call("finish", { attemptToken, claims: [{ kind: "tests_pass" }] });
  expect((await board.read(asked)).attempt.status).toBe("completed");
});

test("whatever the token, no tool approves, judges or changes a setting", async () => {
  const board = await newBoard();
  const { api } = board;
  const [draft] = [await board.draft(), await board.approved()];
  const callers = [
    [api, all],
    [await api.member("admin"), all],
    [await api.member("author"), all],
    [await api.member("reader"), []],
    [board.runner, all],
    [await api.agent("reporter"), []],
    [(await board.claim()).agent, ["practices", "requirement", ...reports]],
  ];
  const audit = await api.get("/audit");
  for (const [caller, names] of callers)
    expect(await (await overHttp(caller)).names()).toEqual(names);

  // No operation is a tool under its own name, and no argument turns a tool into another operation.
  const { call } = await overHttp(api);
  const operations = (await routesOf(api.server)).map(({ operationId }) => operationId);
  expect(operations).toContain("approveRequirement");
  const refusals = await Promise.all(operations.map((name) => call(name).catch(String)));
  expect(refusals.filter((text) => !/has no tool named/.test(text))).toEqual([]);
  expect((await call("requirement", { requirement: `${draft.id}/approve` })).isError).toBe(true);
  expect((await call("claim", { project: `../requirements/${draft.id}/approve` })).isError).toBe(
    true,
  );

  expect((await board.read(draft)).state).toBe("draft");
  expect(await api.get("/audit")).toEqual(audit);
});

test("a tool reaches only what its token does", async () => {
  const board = await newBoard();
  const other = await newBoard({ slug: "other" }, board.api);
  const [, foreign] = [await board.approved(), await other.approved()];
  const lease = await board.claim();
  const { call } = await overHttp(lease.agent);

  expect((await call("requirement", { requirement: foreign.id })).text).toContain("not_found");
  expect((await call("practices", { project: "other" })).text).toContain("not_found");
  const runner = await overHttp(board.runner);
  expect((await runner.call("claim", { project: "other" })).text).toContain("not_found");
  expect((await runner.call("practices", { attemptToken: board.api.token })).isError).toBe(true);

  const elsewhere = await overHttp(await newWorkspace());
  const report = await elsewhere.call("checkpoint", { attemptToken: lease.token, ...step });
  expect(report.text).toContain("workspace_not_found");
  for (const token of [undefined, "assay_runner_unknown"])
    expect((await board.api.as(token).send("POST", "/mcp", {})).status).toBe(401);
});

test("a person's token claims in the only project, and must choose among several", async () => {
  const board = await newBoard();
  await board.approved({ objective: "Round the total." });
  const { call } = await overHttp(board.api);
  expect((await call("claim")).text).toContain("Round the total.");

  await board.api.post("/projects", { slug: "other" });
  expect((await call("claim")).text).toContain("project: name one.");
});
