import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import type { DoorView } from "../../../core/witness/door/door.ts";
import { ApiClient } from "../../platform/client/client.ts";
import type { Login } from "../../platform/client/login.ts";
import { CliError, shellWords } from "../../platform/terminal.ts";
import { readCommits } from "../../review/examine/change.ts";
import { reviewLatestCommit, workOf } from "../../review/examine/submit.ts";
import { startLocalServer } from "../serve/server.ts";
import { flawedCommit, type Scene, scenes } from "./sample.ts";
import { Stage } from "./stage.ts";

const project = "shop";
const doorWaitMs = 60_000;
const lookEveryMs = 100;
const someTestsFailed = 1;
const hasFindings = 1;
const testCommand = `${shellWords([process.execPath])} --test --test-reporter=junit --test-reporter-destination="$ASSAY_JUNIT"`;

const say = (heading: string): void => console.log(`\n== ${heading}`);

async function loginAs(api: ApiClient, kind: "runner" | "reporter"): Promise<Login> {
  const { token } = await api.post<{ token: string }>("/tokens", {
    kind,
    project,
    name: `Demo ${kind}`,
  });
  return { ...api.login, token };
}

async function approveAsks(api: ApiClient): Promise<(RequirementView & Scene)[]> {
  const asked = [];
  for (const scene of scenes) {
    const { id } = await api.post<RequirementView>("/requirements", { ...scene.ask, project });
    const approved = await api.post<RequirementView>(`/requirements/${id}/approve`);
    console.log(`${approved.reference}: ${approved.title}`);
    asked.push({ ...approved, ...scene });
  }
  return asked;
}

/** What a team's CI does with each attempt. */
async function runCi(stage: Stage, api: ApiClient, reporter: Login, id: string): Promise<void> {
  const { attempt, criteria, reference, state } = await api.get<RequirementView>(
    `/requirements/${id}`,
  );
  if (!attempt?.head)
    throw new CliError(`The demo stopped. ${reference} is ${state}, with no commit.`);

  const { head } = attempt;
  const change = await readCommits(stage.clone, `origin/main..${head}`);
  const { reviewId } = await api.post<{ reviewId: string }>("/items", {
    ...(await workOf(change)),
    key: head,
    head,
    project,
  });
  await api.get(`/reviews/${reviewId}?wait=20`);

  const checks = criteria.flatMap(({ check }) => (check ? ["--check", check] : []));
  const out = join(stage.clone, "..", `report-${reference}`);
  const range = ["--base", "origin/main", "--head", head];
  await stage.assay(
    reporter,
    ["report", "run", "--test", testCommand, ...range, ...checks, "--out", out],
    someTestsFailed,
  );
  await stage.assay(reporter, ["report", "upload", out, "--project", project]);
}

async function openDoor(api: ApiClient, id: string): Promise<DoorView> {
  for (let waited = 0; waited < doorWaitMs; waited += lookEveryMs) {
    const door = await api.get<DoorView>(`/requirements/${id}/door`);
    if (door.openedAt) return door;
    await sleep(lookEveryMs);
  }
  throw new CliError("The demo stopped. An attempt never came to await verdict.");
}

async function play(stage: Stage, api: ApiClient): Promise<void> {
  say("1. Someone commits a flawed change, and Assay reviews it");
  await stage.makeRepository();
  await stage.git("switch", "--create", "tax");
  await stage.commit("Add tax to the total", flawedCommit);
  await reviewLatestCommit(api, stage.clone);

  say("2. Its tests pass. `assay prove` shows what they miss");
  console.log(await stage.assay(api.login, ["prove"], hasFindings));
  await stage.git("switch", "main");

  say("3. Two asks are written and approved");
  await api.post("/projects", { slug: project });
  const asked = await approveAsks(api);

  say("4. The runner takes both. Its agent is a fixed script, not a model");
  const agent = stage.agentFor(new Map(asked.map((scene) => [scene.reference, scene])));
  const order = [
    "--project",
    project,
    "--name",
    "demo-script",
    "--cost-class",
    "free",
    // The script is Assay's own, so the demo asks for no sandbox.
    "--uncontained",
    // A fixed script mends nothing.
    "--prove-rounds=0",
    "--agent",
    agent,
  ];
  await stage.assay(await loginAs(api, "runner"), ["runner", "--once", ...order]);
  console.log("Both times it claims that the tests pass and that every criterion is met.");

  say("5. Each change is reviewed, and the reporter runs the tests with and without it");
  const reporter = await loginAs(api, "reporter");
  await Promise.all(asked.map(({ id }) => runCi(stage, api, reporter, id)));
  for (const { id, reference } of asked) {
    const { ladder, disagreements } = await openDoor(api, id);
    console.log(reference);
    for (const { text, summary } of ladder) console.log(`  ${text}\n    ${summary}`);
    for (const disagreement of disagreements) console.log(`  ! ${disagreement}`);
  }
}

export async function demo({ port }: { port: number }): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "assay-demo-"));
  const server = await startLocalServer({ port, host: "127.0.0.1", state: join(home, "state") });
  process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));

  const api = new ApiClient({
    server: server.url,
    token: server.admin?.token ?? "",
    workspace: "demo",
  });
  console.log("A demo on a sample repository. It uses no network, and keeps nothing.");
  try {
    await api.post("/v1/workspaces", { slug: "demo", name: "Demo shop" });
    await play(new Stage(home), api);
  } catch (error) {
    await server.stop();
    throw error;
  }

  say("6. Both await your verdict");
  console.log(`${await server.signInLink()}?next=/w/demo/door`);
  console.log(`\nThe demo is serving at ${server.url}\nCtrl-C ends it.`);
}
