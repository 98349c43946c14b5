import { expect } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { zipOf } from "../../support/zip.ts";
import { boardOf } from "../ledger/board.ts";

/** `{name: "passed" | "failed" | "skipped"}` as JUnit. */
export function junit(results) {
  const children = {
    passed: "",
    failed: '<failure message="expected 2, got 3"/>',
    skipped: "<skipped/>",
  };
  const cases = Object.entries(results).map(
    ([name, status]) => `<testcase classname="cart" name="${name}">${children[status]}</testcase>`,
  );
  return `<testsuite name="shop">${cases.join("")}</testsuite>`;
}

const passingReport = await zipOf({ "junit.xml": junit({ "adds up": "passed" }) });

export const picture = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

export const cartSource = Array.from(
  { length: 30 },
  (_, line) => `export const n${line} = ${line};\n`,
).join("");
export const cartChange = { "src/cart.js": cartSource.replace("n20 = 20", "n20 = 21") };

/** A board on a test forge, and short ways to bring a pull request to the door. */
export async function witnessedBoard({ witness, workspace, ...settings } = {}) {
  const api = workspace ?? (await newWorkspace());
  const connected = await connectForge(api, { files: { "src/cart.js": cartSource }, ...settings });
  const board = await boardOf(api, connected.project);
  if (witness) await api.patch("/projects/shop/witness", witness);
  const { repo } = connected;

  const ask = (fields) =>
    board.approved({ criteria: [{ text: "It adds up.", check: "adds up" }], ...fields });
  const open = (requirement, facts) =>
    repo.openPull({ files: cartChange, body: `Assay: ${requirement.reference}`, ...facts });
  const pass = (head) =>
    repo.run(head, {
      artifacts: { tests: passingReport },
    });

  async function door(requirement) {
    await board.reaches(requirement, "validating");
    return api.get(`/requirements/${requirement.id}/door`);
  }

  async function atDoor(fields, facts) {
    const requirement = await ask(fields);
    const pull = await open(requirement, facts);
    await pass(pull.head);
    return { requirement, pull, door: await door(requirement) };
  }

  const releases = async () => (await api.get("/projects/shop/releases")).data;
  const releaseIs = (state) => expect.poll(async () => (await releases())[0]?.state).toBe(state);
  return { ...connected, ...board, ask, open, pass, door, atDoor, releases, releaseIs };
}
