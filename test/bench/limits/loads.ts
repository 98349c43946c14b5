import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { connectForge } from "../../servers/forge/connect.ts";
import { startModelServer } from "../../servers/model.ts";
import { answerReviews } from "../../support/answers.ts";
import { zipOf } from "../../support/zip.ts";

const times = (count, make) => Array.from({ length: Math.round(count) }, (_, at) => make(at));

function added(path, lines) {
  const header = `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}`;
  return `${header}\n@@ -0,0 +1,${lines.length} @@\n+${lines.join("\n+")}\n`;
}

/** Files of 20 KB of code, each line different. */
const code = (files, salt) =>
  times(files, (file) =>
    added(
      `src/m${file}.ts`,
      times(400, (line) => `export const total${line} = sum(rows${salt}, ${file}, ${line});`),
    ),
  ).join("");

async function ended(api, id) {
  for (;;) {
    const review = await api.get(`/reviews/${id}?wait=20`);
    if (review.endedAt) return review;
  }
}

async function submit(api, key, diff, practices) {
  const item = { kind: "commit_range", key, title: "A change", practices, sources: { diff } };
  return (await api.post("/items", item)).reviewId;
}

async function reviewed(api, diff) {
  const { observations } = await ended(api, await submit(api, "one", diff));
  if (observations.length === 0) throw new Error("The review observed nothing.");
}

async function pushed(api, report) {
  await api.post("/projects", { slug: "shop" });
  const path = `/projects/shop/commits/${"b".repeat(40)}/reports`;
  const { status, body } = await api.send("POST", path, report, {
    "content-type": "application/octet-stream",
  });
  if (status >= 500 || status === 400) throw new Error(JSON.stringify(body));
}

/** Reviews of four calls each, for a model that does not answer. */
async function waiting(api, count, files) {
  const { promise: released, resolve } = Promise.withResolvers();
  const answer = answerReviews();
  const model = await startModelServer({
    answer: (request) => released.then(() => answer(request)),
  });
  try {
    await api.post("/models", model.setting());
    const reads = [{}, { description: "required" }];
    const practices = ["a", "b"].flatMap((tier) => reads.map((_, at) => `${tier}${at}`));
    for (const slug of practices) {
      const definition = {
        title: slug,
        criteria: "Judge it.",
        reads: { diff: "required", ...reads[slug[1]] },
        tier: slug[0] === "a" ? "standard" : "deep",
      };
      await api.put(`/practices/${slug}`, { definition });
    }
    await pLimit(4).map(times(count, String), (key) =>
      submit(api, key, code(files, key), practices),
    );
    const capturing = async () =>
      (await api.get("/reviews?limit=200")).data.some(({ practices }) =>
        practices.some(({ status }) => status === "queued"),
      );
    while (await capturing()) await sleep(500);
    await sleep(3000);
    if (model.requests.length === 0) throw new Error("No call reached the model.");
  } finally {
    resolve();
    await model.stop();
  }
}

/** Each takes a workspace and a size, where 1 is the usual one. At 10 most are near their limits. */
export const loads = {
  "CSV files of 10,000 one-digit lines (50)": (api, size) =>
    reviewed(
      api,
      times(50 * size, (file) =>
        added(
          `data/${file}.csv`,
          times(10_000, (line) => line % 10),
        ),
      ).join(""),
    ),

  "A change of ordinary code (0.8 MB)": (api, size) => reviewed(api, code(40 * size, 0)),

  "Reviews of 160 KB that wait for a permit (50)": (api, size) => waiting(api, 50 * size, 8),

  "50 reviews that wait for a permit (160 KB)": (api, size) => waiting(api, 50, 8 * size),

  async "A scan with a workspace's script (30 files)"(api, size) {
    const source = `export default () => {
      const held = Array.from({ length: 20 }, () => new Uint8Array(1_000_000));
      return { outcome: "met", summary: String(held.length) };
    };`;
    const definition = {
      title: "S",
      criteria: "Judge it.",
      kinds: ["file"],
      reads: { file: "required" },
      script: { source },
    };
    await api.put("/practices/s", { definition });
    await connectForge(api, {
      files: Object.fromEntries(
        times(30 * size, (at) => [`src/${at}.ts`, `export const n = ${at};\n`]),
      ),
    });
    const { scanId } = await api.post("/projects/shop/scans", { practices: ["s"] });
    while (!(await api.get(`/scans/${scanId}`)).endedAt) await sleep(200);
    const { practices } = await api.get(`/scans/${scanId}`);
    if (practices.s.outcomes.met !== 30 * size) throw new Error(JSON.stringify(practices));
  },

  async "A script that spends its steps (a tenth)"(api, size) {
    const source = `export default () => {
      for (let step = 0; step < ${2_000_000 * size}; step++);
      return { outcome: "met", summary: "Counted." };
    };`;
    await api.put("/practices/s", {
      definition: { title: "S", criteria: "Count.", script: { source } },
    });
    await ended(api, await submit(api, "one", code(1, 0), ["s"]));
  },

  async "A script whose pattern backtracks (4 characters)"(api, size) {
    const source = `export default () => ({ outcome: "met", summary: String(/^(a+)+$/.test("${"a".repeat(4 * size)}!")) });`;
    await api.put("/practices/s", {
      definition: { title: "S", criteria: "Match.", script: { source } },
    });
    await ended(api, await submit(api, "one", code(1, 0), ["s"]));
  },

  async "A script that loops over a slow built-in (0.2 MB)"(api, size) {
    const source = `export default () => { for (const text = "a".repeat(${200_000 * size}); ; ) text.indexOf("b"); };`;
    await api.put("/practices/s", {
      definition: { title: "S", criteria: "Search.", script: { source } },
    });
    await ended(api, await submit(api, "one", code(1, 0), ["s"]));
  },

  "A JUnit report of failures (2.3 MB)": (api, size) =>
    pushed(
      api,
      `<testsuite>${times(30_000 * size, (at) => `<testcase name="t${at}"><failure message="expected ${at} to be 1"/></testcase>`).join("")}</testsuite>`,
    ),

  "A CTRF report (2.3 MB)": (api, size) =>
    pushed(
      api,
      JSON.stringify({
        results: {
          tests: times(30_000 * size, (at) => ({
            name: `the cart adds up its lines, case ${at}`,
            status: "passed",
            duration: 1,
          })),
        },
      }),
    ),

  async "Reports of 10 MB that arrive together (1)"(api, size) {
    await api.post("/projects", { slug: "shop" });
    const report = `<testsuite>${times(250_000, (at) => `<testcase name="the cart adds ${at}"/>`).join("")}</testsuite>`;
    const headers = { "content-type": "application/octet-stream" };
    await Promise.all(
      times(size, (at) =>
        api.post(`/projects/shop/commits/${"b".repeat(40)}/reports?name=${at}`, report, headers),
      ),
    );
  },

  "A JSON report of empty objects (2.3 MB)": (api, size) =>
    pushed(api, `{"results":{"tests":[${"{},".repeat(780_000 * size)}{}]}}`),

  "An artifact of boxed comments (100 files)": async (api, size) =>
    pushed(
      api,
      await zipOf(
        Object.fromEntries(
          times(100 * size, (at) => [
            `${at}.info`,
            Buffer.from(`${"# Nightly build          #\n".repeat(24)}done\n`),
          ]),
        ),
      ),
    ),
};
