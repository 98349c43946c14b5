import { expect, test } from "vitest";
import { answerReviews } from "../../../support/answers.ts";
import { uploadFiles } from "../../../support/archives.ts";
import { reviewing, soon } from "../examine/setup.ts";

test("a generated file meets security scripts only, unless the scope says to read it", async () => {
  const p = { kinds: ["file"], reads: { file: "required" } };
  const { api, model } = await reviewing({ p }, answerReviews());
  await api.post("/projects", { slug: "shop" });
  const secure = "files-hold-no-credentials";
  const token = ["ghp", "R8kQ2vLx81mZpT4nWc7Ys0HdJf5Ub3Ae9GiO"].join("_");
  const checkout = await uploadFiles(api, { "api.ts": `// @generated\nuse("${token}");\n` });
  async function scan() {
    const { scanId } = await api.post("/projects/shop/scans", {
      checkout,
      practices: ["p", secure],
    });
    await expect.poll(async () => (await api.get(`/scans/${scanId}`)).endedAt, soon).not.toBeNull();
    return (await api.get(`/scans/${scanId}`)).practices;
  }

  expect((await scan())[secure].problems).toBe(1);
  expect(model.requests).toHaveLength(0);

  await api.put("/review-scope", { readPaths: ["api.ts"] });
  expect((await scan()).p.outcomes).toEqual({ met: 1 });
});
