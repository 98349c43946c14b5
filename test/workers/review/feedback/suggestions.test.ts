import { expect, test } from "vitest";
import { startGitLab } from "../../../servers/gitlab.ts";
import { flaws, newTeam, ownComments, ownNotes } from "./team.ts";

/** The lines from `open` to `close` are a problem, with a fix. */
const source = `export default ({ sources }) => {
  const { path, text } = sources.diff.files[0];
  const lines = text.split("\\n");
  const quote = lines.slice(lines.indexOf("open"), lines.indexOf("close") + 1).join("\\n");
  return { outcome: "not_met", problems: [{ message: "Leaks", fix: "using", citations: [{ path, quote }] }] };
};`;
const definition = { script: { source } };

test.each([
  ["github", "```suggestion\nusing\n```"],
  ["gitlab", "```suggestion:-1+0\nusing\n```"],
])(
  "on %s a fix is a suggestion on its lines, also once they have moved",
  async (service, block) => {
    const server = service === "gitlab" ? await startGitLab() : undefined;
    const { open, push, list, api, sent } = await newTeam("approve_first", { definition, server });
    const pull = await open({ "a.txt": "open\nclose\n" });
    await push(pull, { "a.txt": "above\nabove\nopen\nclose\n" });
    const [{ id, text }] = await list("/feedback?status=awaiting_approval");
    await api.post("/feedback/approve", { ids: [id] });
    await sent();

    expect(text).toContain(block);
    expect(ownNotes(pull)).toMatchObject([{ line: 4, body: expect.stringContaining(text) }]);
    if (service === "github") expect(ownNotes(pull)[0].startLine).toBe(3);
  },
);

test("a queued suggestion does not follow its note to other lines", async () => {
  const { repo, reviewed, api, sent } = await newTeam("automatic", { definition });
  await api.patch("", { deliveryPaused: true });
  const pull = await repo.openPull({ files: { "a.txt": "open\nclose\n" } });
  await reviewed(pull);
  await pull.push({ "a.txt": "open\nprecious\nclose\n" });
  await reviewed(pull);
  await api.patch("", { deliveryPaused: false });
  await expect.poll(() => ownNotes(pull)).toHaveLength(1);
  await sent();
  expect(ownNotes(pull)[0].body).not.toContain("```suggestion");
});

test("a repeated problem has one note, which names every place as they move", async () => {
  const { open, push } = await newTeam();
  const pull = await open(flaws("major leak", "major leak", "major leak"));
  expect(ownNotes(pull)).toHaveLength(1);
  expect(ownNotes(pull)[0].body).toContain("**Also at:** `src/shop.txt:2`, `src/shop.txt:3`");
  expect(ownNotes(pull)[0].body).not.toContain("flaw major leak");
  expect(ownComments(pull)[0].body).toContain("and 2 more places");

  await push(pull, flaws("major leak", "trivial nit", "major leak"));
  await expect.poll(() => ownNotes(pull)[0].body).toContain("**Also at:** `src/shop.txt:3`\n");
  expect(ownNotes(pull)).toHaveLength(1);
});
