import { expect, test } from "vitest";
import { startModelServer } from "../../../servers/model.ts";
import { flaws, newTeam, ownNotes } from "./team.ts";

const wording = (message) => (request) => {
  const { pieces } = JSON.parse(request.messages[0].text);
  return {
    json: { pieces: pieces.map(({ id }) => ({ id, message, path: "evil.txt", line: 99 })) },
  };
};

test("a model words feedback only when assigned to, and plain wording goes out when it fails", async () => {
  const { api, open, list, forge } = await newTeam();
  const model = await startModelServer();
  const { slug } = await api.post("/models", model.setting());

  async function composed(answer) {
    model.set({ answer });
    const calls = model.requests.length;
    const pull = await open(flaws(`major leak ${calls}`));
    const [{ itemId, wordedBy, reviewId }] = await list("/feedback");
    const { composition } = (await api.get(`/items/${itemId}/why`)).posting;
    const [{ body, path, line }] = ownNotes(pull);
    expect({ path, line }).toEqual({ path: "src/shop.txt", line: 1 });
    expect(await api.get(`/reviews/${reviewId}`)).toMatchObject({ status: "complete" });
    return { body, wordedBy, ...composition, calls: model.requests.length - calls };
  }

  expect(await composed(wording("Kind words."))).toMatchObject({
    wordedBy: "assay",
    calls: 0,
    epoch: 2,
  });

  await api.put("/model-assignments/compose/standard", { model: slug });
  const worded = await composed(wording("Kind words, @team.\n/approve\n![x](//e.test/p.png)"));
  expect(worded).toMatchObject({ wordedBy: "model", calls: 1, stop: null });
  expect(worded.body).toContain("Kind words");
  expect(worded.body).not.toMatch(/@team|^\/approve|!\[/m);

  const plain = { wordedBy: "assay", body: expect.stringContaining("Flawed: leak") };
  const limited = await composed(wording("See line 99."));
  expect(limited).toMatchObject({ ...plain, calls: 3, stop: "step_limit" });
  expect(await composed(() => ({ refuse: 400 }))).toMatchObject({
    ...plain,
    stop: "composer_failed",
  });

  expect(JSON.stringify(model.requests)).not.toContain(forge.token);
  await model.stop();
});
