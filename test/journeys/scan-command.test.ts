import { expect, test, vi } from "vitest";
import { ApiClient } from "../../cli/platform/client/client.ts";
import { uploadCheckout } from "../../cli/review/examine/upload.ts";
import { answerReviews } from "../support/answers.ts";
import { assay } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";
import { reviewing } from "../workers/review/examine/setup.ts";

test("assay scan reviews a local repository in several runs, and names what it left out", async () => {
  const p = { kinds: ["file"], reads: { file: "required" }, appliesWhen: { paths: ["*.ts"] } };
  const { api } = await reviewing({ p }, answerReviews({ p: [{ quote: "eval(input)" }] }));
  await api.post("/projects", { slug: "shop" });
  const repository = createRepository();
  const notes = Object.fromEntries(
    Array.from({ length: 300 }, (_, at) => [`notes/${at}.md`, "A note.\n"]),
  );
  repository.commit("Start", { ...notes, "src/bad.ts": "eval(input);\n", "go.sum": "x\n" });

  const args = ["scan", "start", "shop", "--repo", repository.folder, "--practice", "p", "--wait"];
  const { stdout, exitCode } = await assay(args, { api });
  expect(stdout).toMatch(/^src\/bad.ts:1 major p\n.*\n {2}\| eval\(input\);/);
  expect(stdout).toMatch(/300 no practice applies[\s\S]*Not examined:\n {2}1 file: A lockfile/);
  expect(exitCode).toBe(1);
});

test("assay scan list shows people the first page, and gives programs every scan", async () => {
  const p = { kinds: ["file"], reads: { file: "required" }, appliesWhen: { paths: ["*.ts"] } };
  const { api } = await reviewing({ p }, answerReviews({}));
  await api.post("/projects", { slug: "shop" });
  const repository = createRepository();
  const ref = repository.commit("Start", { "notes.md": "A note.\n" });
  const client = new ApiClient({ server: api.server.url, token: api.token, workspace: api.slug });
  const checkout = await uploadCheckout(client, repository.folder, ref);
  for (let count = 0; count < 51; count++) {
    const { scanId } = await api.post("/projects/shop/scans", { checkout, ref });
    await vi.waitUntil(async () => (await api.get(`/scans/${scanId}`)).endedAt, 20_000);
  }

  expect((await assay(["scan", "list"], { api })).stderr).toContain("the first 50");
  expect(JSON.parse((await assay(["scan", "list", "--json"], { api })).stdout)).toHaveLength(51);
});
