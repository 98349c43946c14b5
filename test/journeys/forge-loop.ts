import { expect } from "vitest";
import { assay } from "../support/cli.ts";
import { boardOf } from "../workers/ledger/board.ts";

const lines = (...changed) =>
  `${Array.from({ length: 40 }, (_, index) => changed[index] ?? `const n${index} = ${index};`).join("\n")}\n`;
const edited = (changes) => lines(...Object.assign([], changes));

export const startingFiles = { "test/cart.test.js": lines(), "src/old.js": lines() };

/**
 * A pull request's whole life on one forge: notes on its lines, a fix, the door, a verdict, and the
 * release. `forge` gives `{token, push(files), open(title, body), check(sha), comments(), notes(),
 * merged()}`. `hear` runs before each look, and stands in for webhooks where there are none.
 */
export async function reviewAndRelease(api, forge, hear = async () => {}) {
  const seen = (look) => expect.poll(() => hear().then(look), { interval: 250 });
  const board = await boardOf(api, (await api.get("/projects")).data[0]);
  const requirement = await board.approved({ criteria: [{ text: "The cart adds up." }] });

  await forge.push({
    "test/cart.test.js": edited({ 29: 'test.only("adds up", () => check(1));' }),
    "src/old.js": null,
    "src/new näme.js": edited({ 6: "<<<<<<< HEAD", 8: "=======", 10: ">>>>>>> topic" }),
  });
  const body = `The cart added up wrongly, so this mends it and adds a test.\n\nAssay: ${requirement.reference}`;
  await forge.open("Make the cart add up", body);

  const placed = async () =>
    (await forge.notes()).map(({ path, line }) => `${path}:${line}`).toSorted();
  await seen(placed).toEqual([
    expect.stringMatching(/^src\/new näme\.js:(7|11)$/),
    "test/cart.test.js:30",
  ]);
  await seen(forge.comments).toHaveLength(1);

  const head = await forge.push({
    "test/cart.test.js": edited({ 29: 'test("adds up", () => check(1));' }),
    "src/new näme.js": edited({ 6: "const total = 7;" }),
  });
  await seen(async () => (await forge.notes()).map((note) => /fixed/i.test(note.body))).toEqual([
    true,
    true,
  ]);
  expect(await forge.comments()).toHaveLength(1);

  await forge.check(head);
  const door = async () => (await api.send("GET", `/requirements/${requirement.id}/door`)).body;
  await seen(async () => (await api.get(`/requirements/${requirement.id}`)).state).toBe(
    "validating",
  );
  expect((await door()).head).toBe(head);
  expect((await board.judge(requirement, "accept")).status).toBe(201);

  const env = { ASSAY_FORGE_TOKEN: forge.token };
  const released = await assay(["runner", "--release", "--once"], { api: board.runner, env });
  expect(released.exitCode, released.stdout + released.stderr).toBe(0);
  expect(await forge.merged()).toBe(true);
  const { slug } = (await api.get("/projects")).data[0];
  await seen(async () => (await api.get(`/projects/${slug}/releases`)).data).toMatchObject([
    { state: "merged" },
  ]);
}
