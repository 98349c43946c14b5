import { expect, test } from "vitest";
import { connectForge } from "../../../servers/forge/connect.ts";
import { answerReviews } from "../../../support/answers.ts";
import { uploadFiles } from "../../../support/archives.ts";
import { reviewing, soon } from "../examine/setup.ts";

const practices = {
  p: { kinds: ["file"], reads: { file: "required" }, appliesWhen: { paths: ["*.ts"] } },
};
const findEval = answerReviews({ p: [{ quote: "eval(input)" }] });
const sourceFiles = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`src/${at}.ts`, `export const n = ${at};\n`]),
  );

async function scanning(answer = findEval, files = null) {
  const { api, model } = await reviewing(practices, answer);
  const forge = files
    ? await connectForge(api, { files })
    : await api.post("/projects", { slug: "shop" });
  const start = async (order) =>
    (await api.post("/projects/shop/scans", { practices: ["p"], ...order })).scanId;
  async function ended(id) {
    await expect.poll(async () => (await api.get(`/scans/${id}`)).endedAt, soon).not.toBeNull();
    return api.get(`/scans/${id}`);
  }
  const scan = async (order) => ended(await start(order));
  const resume = async (id, body) => ended((await api.post(`/scans/${id}/resume`, body)).scanId);
  return { api, model, repo: forge.repo, start, ended, scan, resume };
}

test("a scan lists every file, and a second pays only for changed blobs", async () => {
  const files = {
    ...sourceFiles(4),
    "src/bad.ts": "\neval(input);\n",
    "src/fixed.ts": "eval(input); // for now\n",
    "README.md": "Hello\n",
    "yarn.lock": "x\n",
    "logo.png": Buffer.from([1, 0]),
    "src/empty.ts": "",
  };
  const { api, model, repo, scan } = await scanning(findEval, files);
  expect(await scan()).toMatchObject({
    status: "complete",
    version: repo.bare.tip("main"),
    progress: { ended: 10, total: 10 },
    files: { examined: 6, no_practice_applies: 1, excluded: 3 },
    exclusions: { lockfile: 1, binary: 1, empty: 1 },
    practices: { p: { outcomes: { met: 4, not_met: 2 }, problems: 2 } },
    usage: { calls: 8 },
  });

  repo.commit("main", {
    "src/fixed.ts": "parse(input);\n",
    "src/bad.ts": null,
    "lib/bad.ts": files["src/bad.ts"],
  });
  const second = await scan();
  expect(second.files).toMatchObject({ examined: 1, reused: 5 });
  expect(model.requests).toHaveLength(9);

  const report = await api.get(`/scans/${second.id}/report`);
  expect(report.data).toMatchObject([
    { path: "lib/bad.ts", citations: [{ path: "lib/bad.ts", startLine: 2 }] },
  ]);
  const { data: observations } = await api.get("/observations?practice=p");
  expect(observations.find(({ path }) => path === "src/fixed.ts").absentProblems).toHaveLength(1);
});

test("a file that a script passed at one path is judged again at another", async () => {
  const { api, scan } = await scanning();
  const practice = "files-hold-no-credentials";
  const text = `${["PASSWORD", '"k9Tq2vLx81mZp"'].join(" = ")}\n`;
  const problemsAt = async (path) => {
    const checkout = await uploadFiles(api, { [path]: text });
    return (await scan({ practices: [practice], checkout })).practices[practice].problems;
  };

  expect(await problemsAt("test/db.py")).toBe(0);
  expect(await problemsAt("src/db.py")).toBe(1);
});

test("a scan stops within its budget, and resuming it pays for no file twice", async () => {
  const { api, model, scan, resume } = await scanning();
  const stopped = await scan({
    checkout: await uploadFiles(api, sourceFiles(8)),
    budgetTokens: 17_000,
  });
  expect(stopped).toMatchObject({ status: "partial", stopReason: "budget_exhausted" });
  expect(stopped.usage.tokens).toBeLessThanOrEqual(17_000);
  expect(stopped.files.examined).toBeGreaterThan(0);

  const { data } = await api.get(`/scans/${stopped.id}/files?state=withheld`);
  expect(data.map(({ reason }) => reason)).toEqual(
    Array(8 - stopped.files.examined).fill("budget_exhausted"),
  );

  const resumed = await resume(stopped.id, { budgetTokens: 100_000 });
  expect(resumed).toMatchObject({
    status: "complete",
    resumes: stopped.id,
    version: stopped.version,
  });
  expect(model.requests).toHaveLength(8);
});

test("a scan stops when the cost of its calls cannot be verified", async () => {
  const { api, model, scan } = await scanning(async (request) => ({
    ...(await findEval(request)),
    usage: false,
  }));
  const stopped = await scan({ checkout: await uploadFiles(api, sourceFiles(12)) });
  expect(stopped).toMatchObject({ status: "partial", stopReason: "usage_unverifiable" });
  expect(model.requests.length).toBeLessThanOrEqual(6);
});

test("a project has one scan at a time, and a cancelled one withholds what it did not reach", async () => {
  const { api, model, start, ended, resume } = await scanning(() => ({ hang: true }));
  const checkout = await uploadFiles(api, sourceFiles(1));
  const id = await start({ checkout });
  await expect.poll(() => model.requests.length, soon).toBe(1);

  const code = async (...call) => (await api.send(...call)).body.code;
  expect(await code("POST", "/projects/shop/scans", { checkout })).toBe("scan_in_progress");
  expect(await code("GET", `/scans/${id}/report`)).toBe("scan_in_progress");
  expect(await code("POST", `/scans/${id}/resume`)).toBe("scan_not_stopped");

  await api.post(`/scans/${id}/cancel`);
  expect(await ended(id)).toMatchObject({ status: "cancelled", files: { withheld: 1 } });
  expect((await api.get(`/reviews/${id}`)).practices).toMatchObject([
    { status: "withheld", reason: "cancelled" },
  ]);

  model.set({ answer: findEval });
  expect((await resume(id)).status).toBe("complete");
});

test("a scan that cannot be done says why", async () => {
  const { api, scan } = await scanning();
  const refusal = async (order) =>
    (await api.send("POST", "/projects/shop/scans", order)).body.code;
  const checkout = "0".repeat(64);

  expect(await refusal({})).toBe("no_checkout");
  expect(await refusal({ checkout, practices: ["nonesuch"] })).toBe("no_practice_selected");
  expect(await scan({ checkout })).toMatchObject({
    status: "failed",
    stopReason: "source_unavailable",
  });
});
