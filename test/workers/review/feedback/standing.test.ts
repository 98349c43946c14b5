import { expect, test } from "vitest";
import { connectForge } from "../../../servers/forge/connect.ts";
import { people } from "../../../servers/forge/repository.ts";
import { flaws, newTeam } from "./team.ts";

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
