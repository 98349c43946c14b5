import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { brokenCart, cart } from "../../support/cart.ts";
import { assay, loginVariables, scratchFolder } from "../../support/cli.ts";
import { eras, overStandardInput } from "../../support/mcp.ts";
import { newBoard } from "../../workers/ledger/board.ts";
import { isRunning } from "../ledger/rig.ts";

test("with no token, the official client reviews and proves uncommitted work", async () => {
  const { folder, git } = brokenCart();
  const stored = git("count-objects");
  const { names, call, faults } = await overStandardInput(folder);
  expect(await names()).toEqual(["review", "prove"]);

  expect(await call("review")).toEqual({
    isError: false,
    text: expect.stringMatching(/^notes\.txt:1 /m),
  });
  const told = [];
  const proof = await call("prove", { format: "json" }, { onprogress: (one) => told.push(one) });
  expect(JSON.parse(proof.text).findings).toMatchObject([{ kind: "failing_test", test: "adds" }]);
  expect(told.map(({ message }) => message).join()).toContain("Running ");

  for (const given of [{ commits: "--fix" }, { commits: "a\0" }, { repo: "none" }, { fix: true }])
    expect((await call("review", given)).isError).toBe(true);
  await expect(call("claim")).rejects.toThrow("no tool named claim");
  expect([faults, git("count-objects")]).toEqual([[], stored]);
});

test.each(["is cancelled", "loses its client"])("a proof that %s ends its tests", async (how) => {
  const { client, call } = await overStandardInput(brokenCart().folder, {}, eras["per request"]);
  const started = join(scratchFolder(), "started");
  const cancel = new AbortController();
  const command = `touch ${started}; sleep 600; true`;
  const proving = call("prove", { test: command }, { signal: cancel.signal }).catch(() => "ended");
  await expect.poll(() => existsSync(started)).toBe(true);
  expect(isRunning(started)).toBe(true);

  if (how === "is cancelled") cancel.abort();
  else await client.close();
  expect(await proving).toBe("ended");
  await expect.poll(() => isRunning(started)).toBe(false);
});

test("with a token it adds the server's tools, and under a runner finish only notes", async () => {
  const board = await newBoard();
  const asked = await board.approved();
  const claims = join(scratchFolder(), "claims.jsonl");
  const login = { ...loginVariables((await board.claim()).agent), ASSAY_CLAIMS_FILE: claims };
  const { names, call } = await overStandardInput(scratchFolder(), login);

  expect((await names()).join()).toBe("review,prove,practices,requirement,checkpoint,offer,finish");
  expect(JSON.parse((await call("requirement")).text).id).toBe(asked.id);
  expect((await call("finish", { claims: [{ kind: "all_good" }] })).isError).toBe(true);
  await call("finish", { claims: [{ kind: "tests_pass" }] });
  expect(readFileSync(claims, "utf8")).toBe('{"kind":"tests_pass"}\n');
  expect((await board.read(asked)).attempt.status).toBe("running");

  const refused = await overStandardInput(scratchFolder(), { ...login, ASSAY_TOKEN: "unknown" });
  expect(await refused.names()).toEqual(["review", "prove"]);
  expect((await refused.call("requirement")).text).toContain("token_unknown");
});

test("the stop hook sends an agent back three times at most, and only after a change", async () => {
  const { folder, write } = brokenCart();
  write({ "cart.js": cart["cart.js"] });
  async function stop(again, change) {
    if (change) write({ "other.txt": change });
    const input = JSON.stringify({ session_id: "a", cwd: folder, stop_hook_active: again });
    return JSON.parse((await assay(["stop-hook"], { input })).stdout);
  }

  expect(await stop(false)).toEqual({
    decision: "block",
    reason: expect.stringContaining("notes.txt:1"),
  });
  expect(await stop(true)).toEqual({});
  expect((await stop(true, "2")).decision).toBe("block");
  expect((await stop(true, "3")).decision).toBe("block");
  expect(await stop(true, "4")).toEqual({ systemMessage: expect.stringContaining("remain") });
  write({ "notes.txt": null });
  expect(await stop(false)).toEqual({});

  for (const input of ["not JSON", JSON.stringify({ cwd: scratchFolder() })])
    expect((await assay(["stop-hook"], { input })).exitCode).toBe(1);
});
