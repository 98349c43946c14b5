import { expect, onTestFinished, test } from "vitest";
import { people } from "../../../servers/forge/repository.ts";
import { startModelServer } from "../../../servers/model.ts";
import { answerReviews, practicesAsked } from "../../../support/answers.ts";
import { flaws, newTeam, noteOn } from "./team.ts";

test("disputes and marks reach later reviews, but nobody's own word reaches their own work", async () => {
  const { api, open, list } = await newTeam("automatic", { definition: { script: null } });
  const sound = ["leak", "naming", "order"].map((word) => ({ quote: `flaw minor ${word}` }));
  const model = await startModelServer({ answer: answerReviews({ sound }) });
  onTestFinished(model.stop);
  await api.post("/models", model.setting());

  async function disputed(word, facts) {
    const pull = await open(flaws(`minor ${word}`), facts);
    const before = (await list("/disputes")).length;
    await pull.reply(noteOn(pull, word), `/assay wrong ${word}\n### is fine`, facts.author);
    await expect.poll(() => list("/disputes")).toHaveLength(before + 1);
  }
  async function shownTo(author) {
    await open(flaws("minor leak"), { author });
    const { prompt } = model.requests.findLast((one) => practicesAsked(one).includes("sound"));
    return JSON.parse(/earlier problems wrong.*?: (\[.*)/.exec(prompt)?.[1] ?? "[]");
  }
  const reasons = async (author) =>
    (await shownTo(author)).map(({ reason }) => reason.split(/\s/)[0]);

  await api.put("/review-scope", { strangers: "full" });
  await disputed("leak", { author: people.author });
  await disputed("naming", { author: people.stranger, fork: true });
  expect(await shownTo(people.author)).toEqual([]);
  expect(await shownTo(people.reviewer)).toMatchObject([
    { path: "src/shop.txt", quote: "flaw minor leak", claim: expect.stringContaining("leak") },
  ]);

  await open(flaws("minor order"));
  const [{ id }] = await list("/observations");
  await api.put(`/observations/${id}/mark`, { reason: "order is free here" });
  await api.post(`/disputes/${(await list("/disputes")).at(-1).id}/exception`, {});
  expect(await reasons(people.author)).toEqual(["leak", "order"]);
});
