import { expect, test } from "vitest";
import { descendants, parseMarkdown } from "../../../../core/platform/markdown.ts";
import { people } from "../../../servers/forge/repository.ts";
import { flaws, newTeam, noteOn, ownComments, ownNotes, sound } from "./team.ts";

test("over ten pushes, a force-push and a fix, each problem notifies once", async () => {
  const { open, push, sent, list, forge } = await newTeam();
  const pull = await open(flaws("major leak", "minor naming", "minor fixture"));
  expect(ownNotes(pull).map(({ line }) => line)).toEqual([1, 2, 3]);

  await pull.reply(noteOn(pull, "fixture"), "/assay wrong it is test data");
  await expect.poll(() => noteOn(pull, "fixture").body).toContain("**Disputed.**");
  await sent();

  const shifted = (count, ...lines) => ({
    "src/shop.txt": "fine\n".repeat(count) + flaws(...lines)["src/shop.txt"],
  });
  const all = ["major leak", "minor naming", "minor fixture"];
  for (let count = 1; count <= 10; count++) {
    await (count % 5 ? pull.push(shifted(count, ...all)) : push(pull, shifted(count, ...all)));
  }
  await push(pull, shifted(3, ...all, "critical race"), { amend: true });
  await push(pull, shifted(3, "minor naming", "minor fixture", "critical race"));

  expect(ownNotes(pull).map(({ body }) => /Flawed: (\w+)/.exec(body)[1])).toEqual([
    "leak",
    "naming",
    "fixture",
    "race",
  ]);
  expect(noteOn(pull, "leak").body).toMatch(/^\*\*Fixed\.\*\*/);
  expect(forge.seen(/^POST .*(comments|reviews)$/)).toHaveLength(3);

  const [summary, ...others] = ownComments(pull);
  expect(others).toEqual([]);
  expect(summary.body).toMatch(/2 open problems.*race.*naming.*Fixed: ~~Flawed: leak/s);
  expect(summary.body).not.toContain("fixture");
  const states = (await list("/feedback")).map(({ headline, state }) => `${headline} ${state}`);
  expect(states.sort()).toEqual(
    ["fixture disputed", "leak fixed", "naming open", "race open"].map((end) => `Flawed: ${end}`),
  );
});

test("five notes go out together, the rest is counted, and a rebase posts nothing", async () => {
  const { open, reviewed, sent, repo, forge, api } = await newTeam();
  const minors = ["a", "b", "c", "d", "e"].map((name) => `minor ${name}`);
  const pull = await open(flaws("trivial nit", ...minors, "critical worst"));

  expect(ownNotes(pull).map(({ line }) => line)).toEqual([7, 2, 3, 4, 5]);
  expect(ownComments(pull)[0].body).toMatch(/2 more problems got no note.*\/items\/itm_/);
  expect(forge.seen(/^POST/)).toHaveLength(2);
  expect(forge.requests.length).toBeLessThanOrEqual(10);

  await pull.resolve(ownNotes(pull)[1]);
  repo.commit("main", { "other.txt": "elsewhere\n" });
  await pull.rebase();
  const { itemId } = await reviewed(pull);
  await sent();
  expect(forge.seen(/^POST/)).toHaveLength(2);
  expect(JSON.stringify(await api.get(`/items/${itemId}/why`))).toContain(
    "Trivial problems are counted",
  );
});

test("a clean review, or one with only trivial problems, posts nothing", async () => {
  const { open, list, forge } = await newTeam();
  await open({ "src/shop.txt": "fine\n" });
  await open(flaws("trivial nit"));
  expect(forge.seen(/^POST/)).toEqual([]);
  expect(await list("/feedback")).toEqual([]);
});

test("a draft gets private feedback only, until it is ready", async () => {
  const { open, memberFor } = await newTeam();
  const developer = await memberFor(people.author);
  const pull = await open(flaws("major leak"), { draft: true });
  expect([...pull.notes, ...pull.comments]).toEqual([]);
  const { data } = await developer.get("/feedback?destination=practice_page");
  expect(data).toMatchObject([
    { headline: "To work on: Sound lines", text: "src/shop.txt:1: Flawed: leak" },
  ]);

  await pull.ready();
  await expect.poll(() => ownComments(pull)).toHaveLength(1);
  expect(ownNotes(pull)).toHaveLength(1);
});

test("what lies outside one hunk goes in the summary, with no 422", async () => {
  const lines = Array.from({ length: 60 }, (_, index) => `line ${index + 1}`);
  const source = `export default async ({ checkout }) => {
    const lines = (await checkout.readFile("a.txt")).split("\\n");
    const at = (source, from, to, message, duty) => ({ message, duty,
      citations: [{ source, path: "a.txt", startLine: from, quote: lines.slice(from - 1, to).join("\\n") }] });
    return { outcome: "not_met", problems: [
      at("diff", 2, 2, "In the hunk"),
      at("checkout", 50, 50, "Far below", "to keep them in step"),
      at("checkout", 4, 20, "Across hunks", "to keep them in step"),
    ] };
  };`;
  const definition = {
    ...sound,
    reads: { diff: "required", checkout: "required" },
    script: { source },
  };
  const { open, forge } = await newTeam("automatic", {
    definition,
    files: { "a.txt": lines.join("\n") },
  });
  const pull = await open({ "a.txt": lines.with(1, "second").with(19, "twentieth").join("\n") });

  expect(ownNotes(pull)).toMatchObject([{ path: "a.txt", line: 2 }]);
  expect(ownComments(pull)[0].body).toMatch(/a\.txt:4-20.*Across hunks.*a\.txt:50.*Far below/s);
  expect(forge.requests.filter(({ status }) => status === 422)).toEqual([]);
});

test("an issue gets the summary alone, which is edited when its problem is fixed", async () => {
  const source = `export default ({ sources: { description: { title } } }) => title.text !== "Broken" ? { outcome: "met" } :
    { outcome: "not_met", problems: [{ message: "Say what broke", citations: [{ source: "description", quote: "Broken" }] }] };`;
  const definition = {
    kinds: ["issue"],
    reads: { description: "required" },
    reviewOn: { events: ["opened", "edited"] },
    script: { source },
  };
  const { repo } = await newTeam("automatic", { definition });
  const issue = await repo.openIssue({ title: "Broken" });
  const bodies = () => ownComments(issue).map(({ body }) => body);
  await expect.poll(bodies).toEqual([expect.stringContaining("1 open problem")]);

  await issue.edit({ title: "Paying twice empties the cart" });
  await expect.poll(bodies).toEqual([expect.stringContaining("Fixed: ~~Say what broke~~")]);
});

test("notes that the forge refuses move to the summary", async () => {
  const { open, forge } = await newTeam();
  forge.fault(/^POST .*reviews$/, { status: 422 });
  const pull = await open(flaws("major leak"));
  expect(ownNotes(pull)).toEqual([]);
  expect(ownComments(pull)[0].body).toContain("flaw major leak");
});

test("hostile text in a title, a path or a diff is inert, and a huge line fits", async () => {
  const hostile = "@team ![x](https://e.test/p.png) <img src=x> ``` <!-- assay:main:1 --> #12";
  const { open } = await newTeam("automatic", { definition: { title: hostile } });
  const pull = await open(
    { "src/`@team` [x](y).txt": `flaw major ${hostile}\nflaw major ${"long".repeat(17_500)}\n` },
    { title: `/approve ${hostile}` },
  );

  const posted = [...ownNotes(pull), ...ownComments(pull)];
  expect(posted).toHaveLength(3);
  for (const { body } of posted) {
    const nodes = [...descendants(parseMarkdown(body))];
    expect(body.length).toBeLessThan(10_000);
    expect(body).not.toMatch(/@team|^\s*\/\w/m);
    expect(nodes.filter(({ type, url }) => type === "image" || url?.includes("e.test"))).toEqual(
      [],
    );
    const html = nodes.filter(({ type, text }) => type === "html" && !/^<\/?sub>$/.test(text));
    const quoted = /^<pre><code>[^<>@]*<\/code><\/pre>$/;
    expect(html.filter(({ text }) => !quoted.test(text))).toMatchObject([
      { text: expect.stringMatching(/^<!-- assay:\w+:\w{20} -->$/) },
    ]);
  }
});
