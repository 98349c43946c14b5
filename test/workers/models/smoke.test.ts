import { expect, test } from "vitest";
import { startModelServer } from "../../servers/model.ts";
import { newWorkspace } from "../../support/workspace.ts";

test.each(["openai", "anthropic"])(
  "a %s model answers, and its call is metered",
  async (protocol) => {
    const [api, provider] = await Promise.all([newWorkspace(), startModelServer()]);
    await api.post("/models", provider.setting({ protocol, prices: { input: 1, output: 2 } }));

    expect(await api.post("/models/test-model/try")).toMatchObject({ works: true });
    expect((await api.get("/usage")).data).toMatchObject([{ calls: 1, ...provider.metered }]);
    expect((await api.get("/pools")).data).toMatchObject([{ inFlight: 0, limit: 4 }]);
    expect((await api.get("/budgets")).data).toMatchObject([{ usedTokens: 7 }]);
    await provider.stop();
  },
);
