import { expect, test } from "vitest";
import { people } from "../../../servers/forge/repository.ts";
import { startGitLab } from "../../../servers/gitlab.ts";
import { flaws, newTeam, noteOn, ownComments, ownNotes, withoutMarker } from "./team.ts";

test("a mark quietly retracts every copy, holds over later pushes, and can be undone", async () => {
  const { api, open, push, sent, list, memberFor, forge } = await newTeam();
  const developer = await memberFor(people.author);
  const pull = await open(flaws("major leak"));
  const [[note], [summary]] = [ownNotes(pull), ownComments(pull)];
  const before = [note, summary].map(withoutMarker);
  const [{ id }] = await list("/observations");

  await api.put(`/observations/${id}/mark`, { reason: "The pool closes it." });
  await push(pull, { "b.txt": "fine\n" });
  expect(note.body + summary.body).not.toContain("leak");
  expect((await developer.get("/feedback?destination=conversation")).data).toMatchObject([
    { state: "retracted" },
  ]);
  expect((await developer.get("/me/practices")).practices).toEqual([]);
  expect(await list("/feedback/noise")).toMatchObject([
    { practice: "sound", markedIncorrect: 1, noise: 1 },
  ]);

  await api.delete(`/observations/${id}/mark`);
  await sent();
  expect([note, summary].map(withoutMarker)).toEqual(before);
  expect(forge.seen(/^POST/)).toHaveLength(2);
  expect(await list("/marks")).toEqual([]);
});

test("the author or a writer can dispute, a stranger cannot, and an exception outlasts the work", async () => {
  const { api, open, sent, list } = await newTeam();
  const pull = await open(flaws("major leak", "minor naming", "minor order"));

  await pull.reply(noteOn(pull, "leak"), "/assay wrong trust me", people.stranger);
  await pull.comment("/assay wrong which one?", people.author);
  const refusals = async () =>
    (await list("/events")).filter(({ name }) => name === "dispute_refused");
  await expect.poll(refusals).toHaveLength(2);
  expect(await list("/disputes")).toEqual([]);

  await pull.comment("/assay wrong A2 the domain calls it that", people.reviewer);
  await pull.resolve(noteOn(pull, "order"));
  await expect.poll(() => ownComments(pull)[0].body).toContain("1 open problem");
  await sent();
  const [dispute] = await list("/disputes");
  expect(dispute).toMatchObject({ login: "reviewer", reason: "the domain calls it that" });
  expect(await list("/feedback/noise")).toMatchObject([{ posted: 3, disputed: 1 }]);

  const exception = await api.post(`/disputes/${dispute.id}/exception`, {});
  const next = await open(flaws("minor naming", "minor other"));
  expect(ownNotes(next)).toMatchObject([{ line: 2 }]);

  await api.delete(`/exceptions/${exception.id}`);
  expect(ownNotes(await open(flaws("minor naming")))).toHaveLength(1);
});

test("an upheld dispute retracts what the author was told alone, and a rejection restores it", async () => {
  const { api, open, list, memberFor } = await newTeam();
  const developer = await memberFor(people.author);
  const pull = await open(flaws("major leak"));
  await pull.reply(noteOn(pull, "leak"), "/assay wrong the pool closes it", people.author);
  await expect.poll(() => list("/disputes")).toHaveLength(1);
  const [{ id }] = await list("/disputes");

  for (const [ruling, state] of [
    ["upheld", "retracted"],
    ["rejected", "open"],
  ]) {
    await api.put(`/disputes/${id}/ruling`, { ruling });
    for (const destination of ["practice_page", "conversation"]) {
      const { data } = await developer.get(`/feedback?destination=${destination}`);
      expect(data, `${ruling}, ${destination}`).toMatchObject([{ state }]);
    }
  }
});

test("a reply that overtakes the news of its note still counts", async () => {
  const { repo, forge, list } = await newTeam();
  const held = forge.fault(/^POST .*reviews$/, { hold: "after" });
  const pull = await repo.openPull({ files: flaws("major leak", "minor naming") });
  await held.reached;
  await pull.reply(noteOn(pull, "leak"), "/assay wrong it is closed below");
  await expect
    .poll(async () => (await list("/events")).map(({ name }) => name))
    .toContain("commented");

  held.release();
  await expect.poll(() => noteOn(pull, "leak").body).toContain("**Disputed.**");
});

test("on GitLab, a note is disputed by a writer, and found resolved at the next review", async () => {
  const { open, push, list } = await newTeam("automatic", { server: await startGitLab() });
  const pull = await open(flaws("major leak", "minor naming"));

  await pull.reply(noteOn(pull, "leak"), "/assay wrong it is closed below", people.reviewer);
  await expect.poll(() => noteOn(pull, "leak").body).toContain("**Disputed.**");
  noteOn(pull, "naming").resolved = true;
  await push(pull, { "b.txt": "fine\n" });

  await expect
    .poll(async () => (await list("/feedback")).map(({ state }) => state))
    .toEqual(["resolved", "disputed"]);
  expect(ownNotes(pull)).toHaveLength(2);
});

test("on GitLab, a note on an unchanged line of a renamed file has both paths and both lines", async () => {
  const body = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");
  const source = `export default () => ({ outcome: "not_met", problems: [{ message: "Stale", duty: "to follow the import",
    citations: [{ source: "diff", path: "new.txt", startLine: 3, quote: "line 2" }] }] });`;
  const options = {
    server: await startGitLab(),
    files: { "old.txt": body },
    definition: { script: { source } },
  };
  const { open, forge } = await newTeam("automatic", options);
  await open({ "old.txt": null, "new.txt": `added\n${body}` });

  expect(forge.seen(/^POST .*discussions$/)).toMatchObject([
    {
      status: 201,
      body: { position: { old_path: "old.txt", new_path: "new.txt", old_line: 2, new_line: 3 } },
    },
  ]);
});
