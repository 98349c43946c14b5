import { expect, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { people } from "../../servers/forge/repository.ts";
import { answerReviews } from "../../support/answers.ts";
import { endedReview } from "../../support/until.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { adminAt, seatAt } from "../console/visitor.ts";
import { reviewing } from "./examine/setup.ts";
import { flaws, newTeam, noteOn, ownComments, sound } from "./feedback/team.ts";

test("a new practice is tried on past work while it is off, and records nothing", async () => {
  const { api, review } = await reviewing(
    { p: {} },
    answerReviews({ q: [{ quote: "eval(input)" }] }),
  );
  await review({ "a.ts": "eval(input);\n" });
  const admin = await adminAt(api);

  const written = {
    practice: "q",
    title: "No eval",
    criteria: "None.",
    kinds: "commit_range",
    off: "",
  };
  const { location } = await admin.submit("/new-practice", "create", written);
  const { words } = await admin.submit(location, "try");
  expect(words).toMatch(/Tried on A change.*Not met.*eval\(input\)/);
  expect(await api.get("/practices/q")).toMatchObject({ enabled: false });
  expect((await api.get("/observations?practice=q")).data).toEqual([]);

  await admin.submit(location, "switch");
  expect(await api.get("/practices/q")).toMatchObject({ enabled: true });
});

test("a project inherits a practice again, and a link to a practice always leads to it", async () => {
  const api = await newWorkspace();
  const { id } = await api.post("/projects", { slug: "shop" });
  await api.put("/practices/sound", { definition: sound });
  await api.put("/practices/local?project=shop", { definition: { ...sound, title: "Only here" } });
  const admin = await adminAt(api);

  await admin.submit("/practices/sound?project=shop", "switch");
  await admin.submit("/practices/sound?project=shop", "inherit");
  const inherited = { enabled: true, enabledBy: "workspace" };
  expect(await api.get("/practices/sound?project=shop")).toMatchObject(inherited);

  for (const path of ["/practices/local", `/practices/local?project=${id}`]) {
    expect((await admin.open(path)).path).toMatch(/local\?project=shop$/);
  }
  await api.delete("/practices/local?project=shop");
  expect(await admin.read("/practices/local?project=shop")).toMatch(/Only here.*has been removed/);
  expect((await admin.open("/practices/never")).status).toBe(404);
});

test("a mark still shows after a push, beside a new problem that it does not cover", async () => {
  const { api, open, push, reviewed } = await newTeam();
  const admin = await adminAt(api);
  const pull = await open(flaws("major leak"));
  await admin.submit(`/reviews/${(await reviewed(pull)).id}`, "mark", { reason: "It is closed." });

  await push(pull, flaws("major leak", "minor naming"));
  const path = `/reviews/${(await reviewed(pull)).id}`;
  expect(await admin.read(path)).toMatch(
    /some of this incorrect: It is closed. Flawed: leak.*Mark as/,
  );
  expect((await admin.open(path)).text).toContain("/practices/sound?project=");

  await admin.submit(path, "unmark");
  expect((await api.get("/marks")).data).toEqual([]);
});

test("an author reads the words about their draft, and reaches their 21st conversation", async () => {
  const { api, open, memberFor, list } = await newTeam();
  const member = await memberFor(people.author);
  await open(flaws("major leak"), { draft: true });
  const [item] = await list("/items?kind=pull_request");
  const [author, admin] = [await seatAt(api, member.id), await adminAt(api)];

  for (const path of ["/me", `/items/${item.id}`]) {
    expect(await author.read(path)).toMatch(/To work on: Sound lines.*Flawed: leak/);
    expect(await admin.read(path)).not.toContain("To work on");
  }

  await member.post("/conversations", { title: "The oldest" });
  await Promise.all(Array.from({ length: 20 }, () => member.post("/conversations", {})));
  const { text } = await author.open("/me");
  expect(text).not.toContain("The oldest");
  expect(await author.read(/href="([^"]*)">Next page/.exec(text)[1])).toContain("The oldest");
});

test("a question that nothing can answer is foretold, kept, and leaves no conversation", async () => {
  const api = await newWorkspace();
  const admin = await adminAt(api);
  expect(await admin.read("/me")).toContain("until an admin adds a model");

  const { words } = await admin.submit("/me", "ask", { question: "Where do I start?" });
  expect(words).toMatch(/no model to talk to.*Where do I start\?/);
  expect((await api.get("/conversations")).data).toEqual([]);
});

test("an item's timeline says what became of a write to the forge", async () => {
  const { api, open, list } = await newTeam();
  await open(flaws("major leak"));
  const [item] = await list("/items?kind=pull_request");

  const words = await (await adminAt(api)).read(`/items/${item.id}`);
  expect(words).toContain("Assay wrote to the forge");
  expect(words).not.toContain("Action settled");
});

test("a stopped scan names the files that it left out, and resumes with a new budget", async () => {
  const { api, model } = await reviewing({ p: { kinds: ["file"], reads: { file: "required" } } });
  const files = { "a.ts": "one();\n", "b.ts": "two();\n", "yarn.lock": "x\n" };
  const { forge } = await connectForge(api, { files });
  const admin = await adminAt(api);
  const { scanId } = await api.post("/projects/shop/scans", { practices: ["p"], budgetTokens: 10 });
  await endedReview(api, scanId);

  const path = `/scans/${scanId}`;
  expect(await admin.read(path)).toMatch(/1 of 3 files.*2 files left out.*a\.ts b\.ts/);
  expect(await admin.read(`${path}/files?state=excluded`)).toContain("yarn.lock");
  expect(await admin.read("/scans")).toContain("1 of 3");

  const held = forge.fault(/^GET /, { hold: "before" });
  const { location: second } = await admin.submit(path, "resume");
  await admin.submit(second, "cancel");
  held.clear();
  const { location } = await admin.submit(second, "resume", { budgetTokens: "500000" });
  const resumed = location.split("/").at(-1);
  await endedReview(api, resumed);
  expect(await api.get(`/scans/${resumed}`)).toMatchObject({
    status: "complete",
    order: { budgetTokens: 500_000 },
    progress: { ended: 3, total: 3 },
  });
  expect(model.requests.length).toBeGreaterThanOrEqual(2);
});

test("a backfill is estimated and started, and a schedule added and removed", async () => {
  const { api, repo, list } = await newTeam();
  repo.hooks = [];
  await repo.openPull({ files: flaws("major leak") });
  const admin = await adminAt(api);

  expect((await admin.submit("/backfills", "plan")).words).toMatch(
    /1 pull request of shop.*Estimated/,
  );
  expect(await list("/reviews")).toEqual([]);
  await admin.submit("/backfills", "start");
  await expect.poll(() => list("/reviews")).toMatchObject([{ origin: "backfill" }]);

  const refused = await admin.submit("/schedules", "create", { timezone: "Mars" });
  expect([refused.status, refused.words]).toEqual([
    400,
    expect.stringContaining("is no time zone"),
  ]);
  await admin.submit("/schedules", "create", { covers: "open_issues" });
  expect(await list("/schedules")).toMatchObject([{ covers: "open_issues", cron: "0 6 * * MON" }]);
  await admin.submit("/schedules", "remove");
  expect(await list("/schedules")).toEqual([]);
});

test("an admin reads a disputed note and rules on it, and the note and the standing follow", async () => {
  const { api, open, list, memberFor } = await newTeam();
  const member = await memberFor(people.author);
  const pull = await open(flaws("critical leak"));
  const note = () => noteOn(pull, "leak");
  const misses = async () =>
    (await member.get("/me/practices")).practices.flatMap(({ history }) => history);
  await pull.reply(note(), "/assay wrong it is closed below", people.author);
  await expect.poll(() => list("/disputes")).toMatchObject([{ ruling: null }]);
  const [admin, page] = [await adminAt(api), "/feedback/disputes"];
  expect(await admin.read(page)).toMatch(/Not decided.*Flawed: leak.*it is closed below/);

  await admin.submit(page, "reject");
  await expect.poll(() => note().body).toMatch(/^\*\*This stands/);
  await expect.poll(() => ownComments(pull)[0].body).toContain("1 open problem");
  expect(await misses()).toHaveLength(1);
  await pull.reply(note(), "/assay wrong I insist", people.author);
  await expect.poll(() => noteOn(pull, "decided that it stands")).toBeDefined();

  await admin.submit(page, "uphold");
  await expect.poll(() => note().body).toMatch(/^\*\*Withdrawn/);
  expect(await misses()).toEqual([]);

  expect((await admin.submit(page, "except")).words).toContain("Standing exception");
  const [{ id }] = await list("/disputes");
  const again = await api.send("POST", `/disputes/${id}/exception`, {});
  const rejected = await api.send("PUT", `/disputes/${id}/ruling`, { ruling: "rejected" });
  expect([again.body.code, rejected.body.code]).toEqual(["exception_exists", "exception_exists"]);
  await open(flaws("critical leak"));
  expect(await misses()).toEqual([]);
});
