import { expect, onTestFinished, test } from "vitest";
import { token } from "../../core/review/practices/catalogue/examples.ts";
import { connectForge } from "../../servers/forge/connect.ts";
import { people } from "../../servers/forge/repository.ts";
import { startModelServer } from "../../servers/model.ts";
import { newWorkspace } from "../../support/workspace.ts";

const settings = { quietWindowMs: 0, feedbackMode: "off" };
const files = { "src/a.js": `${"step();\n".repeat(30)}debugger;\n` };

/** Waits until these practices, and no others, have been broken by these developers. */
function expectBroken(api, developers) {
  const broken = async () => {
    const { data } = await api.get("/observations?limit=200");
    const unmet = data.filter(({ outcome }) => outcome === "not_met");
    return Object.fromEntries(unmet.map(({ practice, developer }) => [practice, developer]));
  };
  return expect.poll(broken).toEqual(developers);
}

test("the scripts' problems are admitted on every kind of work, each about its own role", async () => {
  const api = await newWorkspace(settings);
  for (const slug of ["merge-on-green", "merge-with-approval", "describe-the-issue"]) {
    await api.patch(`/practices/${slug}`, { enabled: true });
  }
  const { repo } = await connectForge(api);

  const pull = await repo.openPull({ files, body: "" });
  const onOpening = { "describe-the-change": "author", "no-debugger-statements": "author" };
  await expectBroken(api, onOpening);

  await pull.review("changes_requested");
  await repo.check(pull.head, "build", "failure");
  await pull.merge("squash");
  await repo.openIssue({ title: `It refuses ${token}`, body: "" });
  await api.post("/items", { kind: "document", key: "plan", title: "Plan", body: "Owner: TBD" });

  await expectBroken(api, {
    ...onOpening,
    "explain-requested-changes": "reviewer",
    "merge-on-green": "reviewer",
    "merge-with-approval": "reviewer",
    "describe-the-issue": "author",
    "no-pasted-credentials": "author",
    "no-placeholder-text": null,
  });
});

test("a dependency bot's pull request gets the scripts, and costs no model call", async () => {
  const [api, model] = await Promise.all([newWorkspace(settings), startModelServer()]);
  onTestFinished(model.stop);
  await api.post("/models", model.setting());
  const { repo } = await connectForge(api);

  const author = { ...people.otherBot, login: "dependabot[bot]" };
  await repo.openPull({ files, body: "Bumps it.", author });
  await expectBroken(api, { "no-debugger-statements": author.login });

  const [{ practices }] = (await api.get("/reviews")).data;
  expect(practices.find(({ practice }) => practice === "test-new-behaviour").reason).toBe(
    "dependency_bot",
  );
  expect(model.requests).toEqual([]);
});
