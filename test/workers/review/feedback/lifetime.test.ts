import { expect, onTestFinished, test } from "vitest";
import { answerReviews } from "../../../support/answers.ts";
import { addReviewingModel } from "../../../support/flawed.ts";
import { flaws, newTeam, noteOn, ownComments, ownNotes, sound } from "./team.ts";

const summaryOf = (pull) => ownComments(pull)[0]?.body;
const reads = (pull, words) => expect.poll(() => noteOn(pull, words)?.body);
const judged = (title) => ({ definition: { title, criteria: "Judge it." } });

test("a renamed file or title keeps its note, and a disputed one stays quiet", async () => {
  const team = await newTeam();
  await team.api.patch("/practices/no-focused-tests", { enabled: true });
  const focused = (title) => `test.only("${title}", () => {});\n`;
  const pull = await team.open({ "a.txt": "flaw major leak\n", "a.test.js": focused("adds") });
  await pull.reply(noteOn(pull, "leak"), "/assay wrong it is a sample");
  await reads(pull, "leak").toContain("Disputed.");

  await team.push(pull, { "a.txt": null, "b.txt": "flaw major leak\n" });
  await team.push(pull, { "a.test.js": focused("sums two numbers") });
  await team.push(pull, { "a.test.js": null, "b.test.js": focused("sums two numbers") });

  await expect.poll(() => summaryOf(pull)).toContain("b.test.js:1");
  expect(summaryOf(pull)).toContain("1 open problem");
  expect(ownNotes(pull)).toHaveLength(2);
  expect([summaryOf(pull), ...ownNotes(pull).map(({ body }) => body)].join()).not.toContain(
    "Fixed",
  );

  await team.push(pull, { "b.txt": "sound\n" });
  await team.push(pull, { "b.txt": "flaw major leak\n" });
  expect(ownNotes(pull)).toHaveLength(2);
});

test("after a practice is edited, a fix closes its note, and a change of mind is no fix", async () => {
  const team = await newTeam();
  const pull = await team.open(flaws("major mended", "minor excused", "major standing"));
  const source = sound.script.source.replace('=== "flaw"', '=== "flaw" && words[1] !== "minor"');
  await team.api.put("/practices/sound", { definition: { ...sound, script: { source } } });

  await team.push(pull, flaws("minor excused", "major standing"));

  await reads(pull, "mended").toMatch(/^\*\*Fixed\./);
  await reads(pull, "excused").toMatch(/^\*\*Closed\.\*\* Its practice was edited/);
  await expect.poll(() => summaryOf(pull)).toContain("1 open problem");
});

test("after a practice is turned off, a push closes its notes, until it is on again", async () => {
  const team = await newTeam();
  const pull = await team.open(flaws("major mended", "major standing"));
  await team.api.patch("/practices/sound", { enabled: false });

  await pull.push(flaws("major standing"));
  await reads(pull, "mended").toMatch(/^\*\*Fixed\./);
  await reads(pull, "standing").toMatch(/^\*\*Closed\.\*\* Its practice was turned off/);

  await team.api.patch("/practices/sound", { enabled: true });
  await team.push(pull, { "other.txt": "More\n" });
  await reads(pull, "standing").toMatch(/^\*\*Major/);
  expect(ownNotes(pull)).toHaveLength(2);
});

test("feedback from a practice that is off is neither approved nor sent", async () => {
  const team = await newTeam("approve_first");
  const pull = await team.open(flaws("major early", "minor late"));
  const [late, early] = await team.list("/feedback");
  await team.api.patch("", { deliveryPaused: true });
  await team.api.post("/feedback/approve", { ids: [early.id] });
  await team.api.patch("/practices/sound", { enabled: false });

  expect(await team.api.send("POST", "/feedback/approve", { ids: [late.id] })).toMatchObject({
    status: 409,
    body: { code: "practice_off", detail: expect.stringContaining("Turn the practice on") },
  });
  await team.api.patch("", { deliveryPaused: false });
  await expect
    .poll(() => team.api.get(`/feedback/${early.id}`))
    .toMatchObject({ status: "withheld", reason: "practice_off" });
  expect([...ownNotes(pull), ...ownComments(pull)]).toEqual([]);
});

test("a script's problem is posted while the model is down, and the rest follows", async () => {
  const team = await newTeam();
  await team.api.put("/practices/wise", judged("Be wise"));
  let down = true;
  const answer = (request) => (down ? { refuse: 503 } : answerReviews()(request));
  const model = await addReviewingModel(team.api, answer);
  onTestFinished(() => model.stop());

  const pull = await team.repo.openPull({ files: flaws("major urgent") });
  await expect.poll(() => summaryOf(pull)).toMatch(/Be wise: The model's/);
  expect(ownNotes(pull)).toHaveLength(1);

  down = false;
  await expect.poll(() => summaryOf(pull)).not.toContain("Not examined");
  expect(ownNotes(pull)).toHaveLength(1);
});

test("a summary names the practices and files that went unexamined", async () => {
  const team = await newTeam();
  await team.api.put("/practices/wise", judged("Be wise"));
  await team.api.put("/practices/kind", judged("Be kind"));
  const pull = await team.open({ ...flaws("major one"), "logo.png": Buffer.from([1, 0]) });

  await team.push(pull, { "src/shop.txt": "sound\n" });

  await expect.poll(() => summaryOf(pull)).toContain("Fixed:");
  expect(summaryOf(pull)).not.toContain("no open notes");
  expect(summaryOf(pull)).toContain("- Be kind · Be wise: No model is set");
  expect(summaryOf(pull)).toMatch(/^- `logo\.png`: /m);
});
