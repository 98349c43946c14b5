import { expect, test } from "vitest";
import { cap } from "../../../cli/models/usage.ts";
import { assay } from "../../support/cli.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { newProvider } from "../../workers/models/setup.ts";

test("an admin adds a model, tries it, caps it and reads what it used", async () => {
  const [api, provider] = [await newWorkspace(), await newProvider()];
  const run = (line, options) => assay(line.split(" "), { api, ...options });

  const add = `models add main --url ${provider.url} --model test-1 --prices 3,15 --key-stdin`;
  expect((await run(add, { input: "wrong\n" })).stdout).toMatch(/main +openai +test-1/);
  expect(await run("models try main")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("answered 401"),
  });
  await run("models set main --key-env KEY", { env: { KEY: "test-model-key" } });
  expect((await run("models try main")).stdout).toMatch(/^main answered/);

  const [assigned, pools, budget, usage] = await Promise.all([
    run("models assign review main --tier deep"),
    run("pools main --maximum 3 --json"),
    run("budget --tokens none --usd $12.50"),
    run("usage --by model"),
  ]);
  expect(assigned.stdout).toMatch(/review +deep +main +- +assignment/);
  expect(JSON.parse(pools.stdout)).toMatchObject([{ models: ["main"], maximum: 3 }]);
  expect(budget.stdout).toMatch(/\d+ of no cap +\S+ of \$12\.50/);
  expect(usage.stdout).toMatch(new RegExp(`main +1 +${provider.metered.inputTokens} +0 +2`));
});

test("a cap is read as people write one, and refused where that is ambiguous", () => {
  const written = ["50000000", "50,000,000", "50_000_000", "50M", "0.05b"];
  expect(written.map(cap)).toEqual(Array(5).fill(50_000_000));
  for (const text of ["12,50", "-1", "", "5 million"]) expect(() => cap(text)).toThrow("amount");
});
