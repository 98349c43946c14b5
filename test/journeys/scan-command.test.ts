import { expect, test } from "vitest";
import { answerReviews } from "../support/answers.ts";
import { assay } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";
import { reviewing } from "../workers/measure/setup.ts";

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
