import { expect, test } from "vitest";
import { assay, scratchFolder } from "../../support/cli.ts";
import { witnessedBoard } from "../../workers/witness/witnessed.ts";

async function judging() {
  const board = await witnessedBoard();
  const env = { XDG_STATE_HOME: scratchFolder(), ASSAY_FORGE_TOKEN: board.forge.token };
  const run = (args, more) => assay(args, { api: board.api, env: { ...env, ...more } });
  return { ...board, run };
}

test("a verdict is on the door that the person was shown, and on no later one", async () => {
  const { api, run, atDoor, releases } = await judging();
  const { requirement } = await atDoor();
  const accept = ["accept", "REQ-1", "It adds up.", "--merge"];
  expect((await run(accept)).stderr).toContain("Read the evidence first");

  const { stdout } = await run(["door", "REQ-1", "--wait", "--diff"]);
  expect(stdout).toMatch(/1\. It adds up\. \(check: adds up\)\n +passed, but unproven/);
  expect(stdout).toContain("+export const n20 = 21;");

  await api.post(`/requirements/${requirement.id}/manual-reviews`, { note: "It looks\nwrong." });
  await run(["door", "REQ-1", "--json"]);
  expect(await run(accept)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("door_moved"),
  });

  expect((await run(["door", "REQ-1"])).stdout).toContain("It looks wrong.");
  expect((await run(accept, { ASSAY_FORGE_TOKEN: "" })).stderr).toContain("ASSAY_FORGE_TOKEN");
  expect(await releases()).toEqual([]);

  const accepted = await run(accept);
  expect(accepted.stdout, accepted.stderr).toMatch(/Constat 1 is sealed, and verifies.*is merged/s);
  expect(await releases()).toMatchObject([{ state: "merged" }]);
});

test("a program names its door, and a release is named by its requirement", async () => {
  const { api, run, atDoor, read } = await judging();
  const [first, second] = [await atDoor(), await atDoor()];
  expect((await run(["door"])).stdout).toMatch(/shop +REQ-1 +0 of 1.*\nshop +REQ-2/);

  await run(["refuse", "REQ-1", "Not so.", "--door", first.door.digest, "--retry"]);
  expect(await read(first.requirement)).toMatchObject({ state: "approved" });
  expect((await api.get("/requirements/REQ-1/packet")).prompt).toContain("Not so.");
  await api.post("/requirements/REQ-1/withdraw", { reason: "No longer wanted." });
  expect((await run(["door", "REQ-1", "--wait"])).exitCode).toBe(1);

  const { stdout } = await run(["accept", "REQ-2", "So.", "--door", second.door.digest, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    constat: { number: 1 },
    release: { state: "queued" },
  });
  expect((await run(["releases", "waive", "REQ-2", "Sent by hand."])).stdout).toContain("waived");
  expect((await run(["releases", "list", "--state", "waived"])).stdout).toMatch(/REQ-2 +1 +waived/);
});

test("a refusal with --retry offers the work again", async () => {
  const { run, atDoor, read } = await judging();
  const { requirement, door } = await atDoor();
  await run(["refuse", "REQ-1", "Not so.", "--retry", "--door", door.digest]);
  expect((await read(requirement)).state).toBe("approved");
});

test("a verdict that comes before the evidence is told to wait for it", async () => {
  const { run, ask, open, read } = await judging();
  const requirement = await ask();
  await open(requirement);
  await expect.poll(async () => (await read(requirement)).state).toBe("implemented");
  expect((await run(["accept", "REQ-1", "So."])).stderr).toContain("assay door REQ-1 --wait");
});
