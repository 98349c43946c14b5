import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFaultyServer } from "../faults/harness.ts";
import { createWorkspace } from "../support/api.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";
import { newBoard } from "../workers/ledger/board.ts";
import { junit, picture, witnessedBoard } from "../workers/witness/witnessed.ts";

let server = null;
beforeAll(async () => {
  server = await startFaultyServer();
});
afterAll(() => server.stop());

const runner = `. ./price.sh
check() { [ "$2" = "$3" ] && fault= || fault='<failure message="expected $3"/>'; echo "<testcase name='$1'>$fault</testcase>"; }
{ echo '<testsuite>'; for file in test/*.sh; do grep -qs "$file" .testignore || . "./$file"; done; echo '</testsuite>'; } > "$ASSAY_JUNIT"`;

/** The door, once the real reporter has run on a change and the agent has claimed everything. */
async function doorAfter(before, after, check) {
  const repository = createRepository();
  repository.commit("Start", { "run.sh": runner, ...before });
  repository.git("checkout", "--quiet", "-b", "work");
  const head = repository.commit("Change", after);
  const out = scratchFolder();
  const place = ["--repo", repository.folder, "--base", "main", "--out", out];
  await assay(["report", "run", ...place, "--test", "sh run.sh", "--check", check], {
    reject: true,
  });

  const board = await newBoard({}, await createWorkspace(server));
  await board.api.post(
    `/projects/shop/commits/${head}/reports`,
    readFileSync(join(out, "probe.json"), "utf8"),
  );
  const requirement = await board.approved({ criteria: [{ text: "VIP takes 20% off.", check }] });
  await (await board.claim()).finish({
    head,
    claims: [{ kind: "tests_pass" }, { kind: "criteria_met" }],
  });
  await board.reaches(requirement, "validating");
  return board.api.get(`/requirements/${requirement.id}/door`);
}

test("a check that passes on the base proves nothing, though it notices a breakage", async () => {
  const door = await doorAfter(
    {
      "price.sh": `price() { node -p "require('./price.cjs')('$1')"; }\n`,
      "price.cjs": "module.exports = () => 100;\n",
      "test/old.sh": 'check plain "$(price)" 100',
    },
    {
      "price.cjs": 'module.exports = (kind) => (kind === "VIP" ? 0 : 100);\n',
      "test/vip.sh": 'check discounts "$(price OTHER)" 100',
    },
    "discounts",
  );

  expect(door.ladder[0].rungs.map(({ answer }) => answer).join()).toBe("yes,yes,no,yes,yes");
  expect(door).toMatchObject({
    disagreements: [],
    ladder: [
      { reading: "passed_on_base", summary: expect.stringMatching(/missed \d+ of \d+/), flags: [] },
    ],
    claims: [{ standing: "supported" }, { standing: "not_checked" }],
  });
  expect(JSON.stringify(door)).not.toContain("seen to fail");
});

test("the reporter names the tests that a change's own configuration leaves out", async () => {
  const names = Array.from({ length: 14 }, (_, number) => `old${number}`);
  const old = names.map((name) => `check ${name} "$(price)" 100`).join("\n");
  const door = await doorAfter(
    { "price.sh": "price() { echo 100; }\n", "test/old.sh": old },
    {
      "price.sh": "price() { echo 80; }\n",
      "test/vip.sh": 'check discounts "$(price VIP)" 80',
      ".testignore": "test/old.sh\n",
    },
    "discounts",
  );

  expect(door.disagreements).toEqual([
    `14 tests ran at the base and did not run at this head: ${names.join(", ")}.`,
  ]);
  expect(door.claims[0]).toMatchObject({ kind: "tests_pass", standing: "not_checked" });
});

test("reports of both commits show a lost test, with no reporter", async () => {
  const board = await witnessedBoard({ workspace: await createWorkspace(server) });
  const base = board.repo.commit("main", { "README.md": "Shop\n" });
  await board.api.post(
    `/projects/shop/commits/${base}/reports`,
    junit({ "adds up": "passed", rounds: "passed" }),
  );

  const { door } = await board.atDoor();
  expect(door.disagreements).toEqual([expect.stringMatching(/^1 test ran .*: cart > rounds\.$/)]);
});

test("the base's CI artifacts show a lost test, but not those of a job that only it runs", async () => {
  const board = await witnessedBoard({ workspace: await createWorkspace(server) });
  const base = board.repo.commit("main", { "README.md": "Shop\n" });
  const artifacts = {
    tests: junit({ "adds up": "passed", rounds: "passed" }),
    nightly: junit({ soaks: "passed" }),
  };
  await board.repo.run(base, { artifacts });

  const { door } = await board.atDoor();
  expect(door.disagreements).toEqual([expect.stringMatching(/^1 test ran .*: cart > rounds\.$/)]);
});

test("a door that was stored with more than its rungs show is read from them", async () => {
  const board = await witnessedBoard({ workspace: await createWorkspace(server) });
  const { requirement } = await board.atDoor();
  await server.settle();
  const overstate = `UPDATE doors SET dossier = json_set(dossier, '$.ladder[0].rungs[2].answer', 'no',
    '$.ladder[0].reading', 'passed_proven', '$.ladder[0].summary', ?1, '$.draftReason', ?1) WHERE requirement_id = ?2`;
  await (await server.database())
    .prepare(overstate)
    .bind("passed, and seen to fail without the change", requirement.id)
    .run();

  for (const path of [`/requirements/${requirement.id}/door`, "/doors"]) {
    const shown = JSON.stringify(await board.api.get(path));
    expect(shown).toContain("passed_on_base");
    expect(shown).not.toContain("seen to fail");
  }
});

test("retention spares the files that a verdict cites, whichever way it went, and no others", async () => {
  const board = await newBoard({}, await createWorkspace(server));
  const { api } = board;
  const push = async (head, name, content) =>
    (await api.post(`/projects/shop/commits/${head}/reports?name=${name}`, content)).files[0]
      .digest;

  async function judged(decision, head) {
    const digests = [
      await push(head, "junit.xml", junit({ [decision]: "passed" })),
      await push(head, "screen.png", Buffer.concat([picture, Buffer.from(decision)])),
    ];
    const requirement = await board.approved({ scopeKeys: [`shop/${decision}`] });
    await (await board.claim()).finish({ head });
    await board.reaches(requirement, "validating");
    await board.judge(requirement, decision);
    return digests;
  }
  const cited = [
    ...(await judged("accept", "a".repeat(40))),
    ...(await judged("refuse", "b".repeat(40))),
  ];
  await push("c".repeat(40), "junit.xml", junit({ uncited: "passed" }));
  const prefix = `${api.id}/evidence/`;
  const kept = async () =>
    (await (await server.bucket()).list({ prefix })).objects.map(({ key }) =>
      key.slice(prefix.length),
    );
  expect(await kept()).toHaveLength(5);

  await api.patch("/retention", { evidenceDays: 1, workDays: 1, sourceDays: 1, auditDays: 1 });
  await server.skip(100 * 86_400_000);
  await server.sweep();

  expect(await kept()).toEqual(cited.toSorted());
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "keys.json"), JSON.stringify(await api.get("/keys")));
  await assay(["constats", "export", "shop", "shop.zip"], { api, cwd, reject: true });
  const verified = await assay(["verify", "shop.zip", "--key", "keys.json"], { cwd });
  expect(verified.stdout).toContain("2 files, all as they were signed");
});
