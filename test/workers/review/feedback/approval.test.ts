import { expect, test } from "vitest";
import { people } from "../../../servers/forge/repository.ts";
import { flaws, newTeam, ownComments, ownNotes, withoutMarker } from "./team.ts";

test("an approval sends exactly the approved text, and a change of mode approves nothing", async () => {
  const { api, open, push, sent, list, forge } = await newTeam("approve_first");
  const pull = await open(flaws("major leak", "minor naming"));
  const [naming, leak] = await list("/feedback?status=awaiting_approval");

  await push(pull, { "src/shop.txt": "fine\nflaw major leak\nflaw minor naming\n" });
  await api.patch("", { feedbackMode: "automatic" });
  await sent();
  expect(forge.seen(/^POST/)).toEqual([]);

  const author = await api.member("author");
  expect((await author.send("POST", "/feedback/approve", { ids: [leak.id] })).status).toBe(403);
  await api.post("/feedback/reject", { ids: [naming.id] });
  await api.post("/feedback/approve", { ids: [leak.id] });
  await sent();
  expect(ownNotes(pull).map(withoutMarker)).toEqual([leak.text]);
  expect(ownNotes(pull)[0]).toMatchObject({ line: 2, commit: pull.head });
  expect(ownComments(pull)[0].body).not.toContain("naming");

  const again = await api.send("POST", "/feedback/approve", { ids: [leak.id] });
  expect(again.body.code).toBe("feedback_not_awaiting_approval");
  await push(pull, flaws("major leak", "minor naming"));
  expect(ownNotes(pull)).toHaveLength(1);
});

test("a note that is approved after a rebase sits where its line has moved to", async () => {
  const { api, repo, open, reviewed, sent, list } = await newTeam("approve_first");
  const stock = "one\ntwo\nthree\nfour\nfive\n";
  repo.commit("main", { "src/shop.txt": stock });
  const pull = await open({ "src/shop.txt": `${stock}flaw major leak\n` });
  repo.commit("main", { "src/shop.txt": `new\nnewer\n${stock}` });
  await pull.rebase();
  expect((await reviewed(pull)).practices).toMatchObject([{ status: "reused" }]);

  const [{ id }] = await list("/feedback?status=awaiting_approval");
  await api.post("/feedback/approve", { ids: [id] });
  await sent();
  expect(ownNotes(pull)).toMatchObject([{ line: 8, commit: pull.head }]);
});

test("a proposal leaves the queue while it is marked incorrect, and when its work closes", async () => {
  const { api, open, list } = await newTeam("approve_first");
  const pull = await open(flaws("major leak"));
  const waiting = () => list("/feedback?status=awaiting_approval");
  const [{ id, basis }] = await waiting();
  const mark = `/observations/${basis[0].observationId}/mark`;

  await api.put(mark, { reason: "The pool closes it." });
  expect((await api.send("POST", "/feedback/approve", { ids: [id] })).status).toBe(409);
  await api.delete(mark);
  expect(await waiting()).toMatchObject([{ id }]);

  await pull.close();
  await expect.poll(waiting).toEqual([]);
});

test("off silences every destination and still records, and null inherits again", async () => {
  const { api, open, list, memberFor, forge } = await newTeam();
  const developer = await memberFor(people.author);
  await api.put("/feedback/modes", { group: "house", mode: "off" });
  await open(flaws("major leak"));

  expect(await list("/observations")).toMatchObject([{ outcome: "not_met" }]);
  expect(forge.seen(/^POST/)).toEqual([]);
  expect((await developer.get("/feedback?destination=practice_page")).data).toEqual([]);
  expect((await developer.get("/me/practices")).practices).toEqual([]);

  const modeAfter = async (setting) => {
    await api.put("/feedback/modes", setting);
    const { practices } = await api.get("/feedback/modes?project=shop");
    const { mode, from } = practices.find(({ practice }) => practice === "sound");
    return `${mode} from ${from}`;
  };
  expect(await modeAfter({ project: "shop", mode: "approve_first" })).toBe(
    "approve_first from project",
  );
  expect(await modeAfter({ project: "shop", mode: null })).toBe("off from group");
  expect(await modeAfter({ group: "house", mode: null })).toBe("automatic from workspace");
  const unknown = await api.send("PUT", "/feedback/modes", { practice: "sonud", mode: "off" });
  expect(unknown.body.code).toBe("practice_not_found");
});

test("head, scope, mode and preference are checked again when a pause ends", async () => {
  const { api, repo, forge, reviewed, sent, list, memberFor } = await newTeam();
  const developer = await memberFor(people.author);

  async function heldWhile(change) {
    await api.patch("", { deliveryPaused: true, feedbackMode: "automatic" });
    const pull = await repo.openPull({ files: flaws(`major number ${repo.work.length}`) });
    await reviewed(pull);
    await change(pull);
    await api.patch("", { deliveryPaused: false });
    await sent();
    const [{ status, reason }] = await list("/feedback");
    return reason ?? status;
  }

  const unannounced = (act) => async (pull) => {
    repo.silent = true;
    await act(pull);
    repo.silent = false;
  };
  expect(await heldWhile(unannounced((pull) => pull.push({ "b.txt": "b\n" })))).toBe("head_moved");
  expect(await heldWhile(unannounced((pull) => pull.close()))).toBe("closed");
  expect(await heldWhile(() => api.patch("", { feedbackMode: "off" }))).toBe("mode_off");
  expect(await heldWhile(() => api.patch("", { feedbackMode: "approve_first" }))).toBe(
    "awaiting_approval",
  );
  expect(await heldWhile(() => api.put("/review-scope", { exceptPeople: ["author"] }))).toBe(
    "out_of_scope",
  );
  await api.put("/review-scope", {});
  expect(await heldWhile(() => developer.put("/me/feedback", { onWork: false }))).toBe(
    "developer_preference",
  );
  await developer.put("/me/feedback", { onWork: true });
  expect(forge.seen(/^POST/)).toEqual([]);

  const moved = async (pull) => {
    await pull.push({ "src/shop.txt": "fine\nflaw major number 6\n" });
    await reviewed(pull);
  };
  expect(await heldWhile(moved)).toBe("delivered");
  expect(ownNotes(repo.work[6])).toMatchObject([{ line: 2, commit: repo.work[6].head }]);

  await repo.work[0].push({ "c.txt": "c\n" });
  await expect.poll(() => ownNotes(repo.work[0])).toHaveLength(1);
});
