import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../../cli/operations/serving.ts";
import { apiClient } from "../../support/api.ts";
import { assay, scratchFolder } from "../../support/cli.ts";

test.each(["first"])(
  "state written by the %s migration set opens whole, and work goes on",
  async (name) => {
    const base = join(import.meta.dirname, name);
    const state = scratchFolder();
    const env = { ASSAY_ADMIN_TOKEN: "a-token-for-this-test-alone" };
    await assay(["restore", `${base}.tar.gz`, "--state", state], { reject: true });
    const { url } = await serve(state, { env });
    const api = apiClient(`${url}/v1/workspaces/getting-started`, env.ASSAY_ADMIN_TOKEN);

    for (const [path, reply] of Object.entries(JSON.parse(readFileSync(`${base}.json`, "utf8")))) {
      expect(await api.get(path), path).toMatchObject(reply);
    }

    const [{ id }] = (await api.get("/requirements?state=validating")).data;
    const { door } = await api.get(`/requirements/${id}`);
    await api.post(`/requirements/${id}/verdicts`, {
      decision: "accept",
      reason: "It works.",
      doorDigest: door.digest,
    });
    expect((await api.get("/projects/shop/constats")).data).toHaveLength(2);
    const [item] = (await api.get("/items?kind=commit_range")).data;
    const { reviewId } = await api.post("/reviews", {
      item: item.id,
      practices: ["no-pasted-credentials"],
      force: true,
    });
    expect((await api.get(`/reviews/${reviewId}?wait=30`)).sealedAt).not.toBeNull();
  },
);
