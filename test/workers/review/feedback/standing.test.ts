import { expect, test } from "vitest";
import { connectForge } from "../../../servers/forge/connect.ts";
import { people } from "../../../servers/forge/repository.ts";
import { seatAt } from "../../console/visitor.ts";
import { flaws, newTeam, noteOn, sound } from "./team.ts";

test("a developer's page shows their standing, and is closed to every other member", async () => {
  const { api, open, memberFor } = await newTeam("approve_first");
  const developer = await memberFor(people.author);
  await open(flaws("major leak"));
  expect((await developer.get("/me/practices")).practices).toMatchObject([
    { standing: "too_early", nextStep: null },
  ]);

  await open(flaws("minor naming"));
  await open({ "src/shop.txt": "neat and short\n" });
  expect((await developer.get("/me/practices")).practices).toMatchObject([
    {
      practice: "sound",
      standing: "needs_attention",
      score: 0.38,
      examples: [{ message: "neat and short", citation: { path: "src/shop.txt" } }],
      nextStep: { items: 2, text: expect.stringContaining("Read each line aloud") },
    },
  ]);

  // On another forge, the same id is somebody else.
  const { connection } = await connectForge(api, { slug: "elsewhere", files: { a: "a" } });
  const namesake = await api.member("author");
  const account = { member: namesake.id, login: "author", accountId: String(people.author.id) };
  await api.post(`/connections/${connection.id}/accounts`, account);

  const [piece] = (await developer.get("/feedback?destination=practice_page")).data;
  expect(await developer.get(`/feedback/${piece.id}`)).toMatchObject({
    headline: "Done well: Sound lines",
  });
  for (const other of [api, namesake, await memberFor(people.reviewer)]) {
    expect((await other.get("/me/practices")).practices).toEqual([]);
    expect((await other.get("/feedback?destination=practice_page")).data).toEqual([]);
    expect(
      (await other.get(`/feedback?destination=conversation&item=${piece.itemId}`)).data,
    ).toEqual([]);
    expect((await other.send("GET", `/feedback/${piece.id}`)).status).toBe(404);
  }
  expect((await (await api.member("reader")).send("GET", "/me/practices")).status).toBe(403);
});

test.each([sound.guidance, ""])(
  "a standing without quotes says all else the same, with the guidance %j",
  async (guidance) => {
    const { api, open, list, memberFor } = await newTeam("automatic", { definition: { guidance } });
    const developer = await memberFor(people.author);
    await open({ "src/shop.txt": "neat and short\n" });
    await open(flaws("major leak"));
    await open(flaws("major race"));
    const pull = await open(flaws("major typo"));
    await pull.reply(noteOn(pull, "typo"), "/assay wrong it is a name", people.author);
    await expect.poll(() => list("/disputes")).toHaveLength(1);

    const [whole] = (await developer.get("/me/practices")).practices;
    expect(whole).toMatchObject({
      exampleCount: 1,
      nextStep: { items: 2, text: expect.stringContaining(guidance || "Flawed: race") },
    });
    expect((await developer.get("/me/practices?quotes=none")).practices).toEqual([
      { ...whole, examples: [], nextStep: { ...whole.nextStep, basis: [] } },
    ]);
    expect((await developer.send("GET", "/me/practices?practice=other")).status).toBe(404);

    const seat = await seatAt(api, developer.id);
    const [, link] = /href="([^"]*)">Seen in 2 pieces of work · 1 good example/.exec(
      (await seat.open("/me")).text,
    );
    expect(await seat.read(link)).toMatch(/flaw major race.*flaw major leak.*neat and short/);
  },
);
