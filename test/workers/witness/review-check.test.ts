import { expect, test } from "vitest";
import { people } from "../../servers/forge/repository.ts";
import { headPipeline } from "../../servers/gitlab/views.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { flaws, newTeam, noteOn } from "../review/feedback/team.ts";

async function checkedTeam(options) {
  const team = await newTeam("automatic", options);
  const set = (settings) => team.api.patch("/projects/shop/witness", settings);
  await set({ reviewCheck: true });
  function checkAt({ head }) {
    const check = team.repo.checks.findLast(
      ({ sha, name }) => sha === head && name === "assay/review",
    );
    return check && `${check.conclusion ?? "pending"}: ${check.title}`;
  }
  const checkIs = (pull, words) => expect.poll(() => checkAt(pull)).toContain(words);
  return { ...team, set, checkAt, checkIs };
}

const fine = { "a.txt": "fine\n" };

test("it fails at the chosen severity, and follows marks, disputes, fixes and the setting", async () => {
  const { api, open, list, set, checkIs } = await checkedTeam();
  const pull = await open(flaws("major leak", "minor naming"));
  await checkIs(pull, "failure: 1 open problem rated major or worse");

  const [{ id }] = await list("/observations");
  await api.put(`/observations/${id}/mark`, { reason: "The pool closes it." });
  await checkIs(pull, "success");
  await api.delete(`/observations/${id}/mark`);
  await checkIs(pull, "failure");

  await pull.reply(noteOn(pull, "leak"), "/assay wrong it is closed", people.author);
  await checkIs(pull, "success: No open problem rated major or worse; 1 lesser; 1 disputed");
  await set({ reviewFailsOn: "minor" });
  await checkIs(pull, "failure: 1 open problem rated minor or worse");

  await pull.push({ "src/shop.txt": "fine\n" });
  await checkIs(pull, "success: No open problem");
});

test("it is pending while a review waits, and ends when the commit is left or the check is off", async () => {
  const { api, repo, set, checkIs } = await checkedTeam();
  await api.patch("", { quietWindowMs: 600_000 });
  const pull = await repo.openPull({ files: fine });
  const first = { head: pull.head };
  await checkIs(first, "pending");

  await pull.push({ "b.txt": "b\n" });
  await checkIs(first, "failure: Not reviewed: a newer commit came first");
  await checkIs(pull, "pending");

  const closed = await repo.openPull({ files: { "c.txt": "c\n" } });
  await checkIs(closed, "pending");
  await closed.close();
  await checkIs(closed, "failure: Not reviewed: the pull request was closed first");

  await set({ reviewCheck: false });
  await checkIs(pull, "success: This check was turned off");
});

test.each([
  [
    "a script that throws",
    { script: { source: "export default () => { throw 1; }" } },
    "script failed",
  ],
  ["no model", { script: null }, "No model is set"],
])("with %s it fails, whatever the severity", async (_, definition, reason) => {
  const { repo, set, checkIs } = await checkedTeam({ definition });
  await set({ reviewFailsOn: "never" });
  const pull = await repo.openPull({ files: fine });
  await checkIs(pull, "failure: 1 practice could not run");
  await checkIs(pull, reason);
});

test("work that is not reviewed ends with the reason, and passes only if the team left it out", async () => {
  const { api, repo, checkIs } = await checkedTeam({ definition: { reviewOn: {} } });
  const scope = {
    strangers: "skip",
    dependencyBots: "skip",
    exceptPeople: [people.reviewer.login],
  };
  await api.put("/review-scope", scope);
  const open = (name, facts) => repo.openPull({ files: { [name]: "fine\n" }, ...facts });

  await checkIs(await open("a", { author: people.reviewer }), "success: Not reviewed: its author");
  const bot = { ...people.author, id: 9901, login: "renovate[bot]" };
  await checkIs(
    await open("b", { author: bot }),
    "success: Not reviewed in full: it is a dependency",
  );

  const draft = await open("c", { draft: true });
  await checkIs(draft, "failure: Not reviewed: it is a draft");
  await draft.ready();
  await checkIs(draft, "success: No open problem");

  const forked = await open("d", { fork: true, author: people.stranger });
  await checkIs(forked, "failure: Not reviewed in full: a stranger's work");
  await forked.comment("/assay review", people.author);
  await checkIs(forked, "success: No open problem");
});

test("a stranger's dispute of their own work does not lift it", async () => {
  const { api, open, list, set, checkIs } = await checkedTeam();
  const pull = await open(flaws("major leak"), { fork: true, author: people.stranger });
  await pull.reply(noteOn(pull, "leak"), "/assay wrong trust me", people.stranger);
  await expect.poll(() => list("/disputes")).toHaveLength(1);
  await set({ reviewFailsOn: "minor" });
  await checkIs(pull, "failure: 1 open problem rated minor or worse");

  const [{ id }] = await list("/disputes");
  await api.put(`/disputes/${id}/ruling`, { ruling: "upheld" });
  await checkIs(pull, "success");
  await api.put(`/disputes/${id}/ruling`, { ruling: "rejected" });
  await checkIs(pull, "failure: 1 open problem");
});

test("a cancelled review ends it, and a request starts it again", async () => {
  const { api, repo, forge, list, checkIs } = await checkedTeam();
  const { release } = forge.fault(/^GET .*\/files/, { hold: "before" });
  const pull = await repo.openPull({ files: fine });
  await expect.poll(() => list("/reviews")).toHaveLength(1);
  await checkIs(pull, "pending");
  await api.post(`/reviews/${(await list("/reviews"))[0].id}/cancel`);
  await checkIs(pull, "failure: The review was cancelled");

  release();
  await api.post("/reviews", { project: "shop", pullRequest: pull.number });
  await checkIs(pull, "success");
});

test("turning it on judges the pull requests that are open", async () => {
  const { open, repo, set, checkAt, checkIs } = await checkedTeam();
  await set({ reviewCheck: false });
  const reviewed = await open(flaws("major leak"));
  repo.silent = true;
  const unseen = await repo.openPull({ files: fine });
  expect(checkAt(reviewed)).toBeUndefined();

  await set({ reviewCheck: true });
  await checkIs(reviewed, "failure: 1 open problem");
  await checkIs(unseen, "failure: This commit has not been reviewed");
});

test("on GitLab it makes no pipeline, and ends in each that comes", async () => {
  const { repo, open, checkIs } = await checkedTeam({ server: await startGitLab() });
  const pull = await open(flaws("major leak"));
  expect(headPipeline(repo, pull)).toBeNull();

  await repo.run(pull.head);
  await checkIs(pull, "failure: 1 open problem");
  expect(headPipeline(repo, pull).status).toBe("failed");

  await pull.reply(noteOn(pull, "leak"), "/assay wrong it is closed", people.author);
  await expect.poll(() => headPipeline(repo, pull).status).toBe("success");
});
