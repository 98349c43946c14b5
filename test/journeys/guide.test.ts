import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../servers/model.ts";
import { answerReviews } from "../support/answers.ts";
import { createRepository } from "../support/git.ts";
import { commandsOf, openTerminal } from "../support/page.ts";
import { before, change } from "../support/sample.ts";

const guide = "docs/guides/change.md";

test("the guide to checking a change prints what it shows", async () => {
  const problem = {
    quote: "  if (cents > 5000) return 0;",
    trigger: "An order of exactly 5000.",
    effect: "It pays for shipping.",
    fix: "  if (cents >= 5000) return 0;",
  };
  const model = await startModelServer({ answer: answerReviews({ "no-defects": [problem] }) });
  onTestFinished(() => model.stop());
  const { folder, git, commit } = createRepository();
  commit("Start the shop", before);
  git("switch", "--create", "offers");
  commit("Ship large orders for free", change);

  const { baseUrl, model: name, apiKey = "none" } = model.setting();
  const values = { "https://api.openai.com/v1": baseUrl, YOUR_MODEL: name, YOUR_KEY: apiKey };
  const { type } = openTerminal({ cwd: folder });
  const ran = [];
  for (const command of commandsOf(guide, values)) ran.push(await type(command));

  expect(ran.map(({ exitCode }) => exitCode)).toEqual([1, 1, 0, 1]);
  const shown = [...readFileSync(guide, "utf8").matchAll(/^```text\n(.*?)^```/gms)];
  expect(shown).toHaveLength(2);
  for (const [index, [, text]] of shown.entries()) expect(ran[index].output).toContain(text);
  expect(readFileSync("README.md", "utf8")).toContain(shown[0][1]);
  expect(readFileSync(join(folder, "src/shipping.js"), "utf8")).toContain(problem.fix);
});
