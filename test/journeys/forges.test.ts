import { expect, onTestFinished, test } from "vitest";
import { connectForge } from "../servers/forge/connect.ts";
import { startGitLab } from "../servers/gitlab.ts";
import { startModelServer } from "../servers/model.ts";
import { answerReviews } from "../support/answers.ts";
import { flawedFiles } from "../support/flawed.ts";
import { newWorkspace } from "../support/workspace.ts";
import { reviewAndRelease, startingFiles } from "./forge-loop.ts";

const prompt = { quietWindowMs: 0, feedbackMode: "automatic" };

test("on GitLab, a merge request is reviewed, fixed, witnessed and released", async () => {
  const [api, server] = await Promise.all([newWorkspace(prompt), startGitLab()]);
  const { repo } = await connectForge(api, { server, path: "acme/web/shop", files: startingFiles });
  await reviewAndRelease(api, {
    token: server.token,
    push: (files) =>
      repo.pull(1)?.push(files) ?? repo.commit("topic", files, { message: "Mend the cart" }),
    open: (title, body) => repo.openPull({ branch: "topic", title, body }),
    check: (sha) => repo.run(sha),
    comments: () => repo.pull(1).comments,
    notes: () => repo.pull(1).notes,
    merged: () => repo.pull(1).state === "merged",
  });
});

test.each(["a token", "an app"])(
  "with %s, ten files are reviewed and posted to in nine GitHub requests, besides the base's attributes, its rules and the archive",
  async (credential) => {
    const api = await newWorkspace(prompt);
    const model = await startModelServer({ answer: answerReviews() });
    onTestFinished(() => model.stop());
    await api.post("/models", model.setting());
    const { forge, repo, connection } = await connectForge(api);
    if (credential === "an app") {
      const { id, privateKey } = forge.githubApp;
      await api.patch(`/connections/${connection.id}`, { app: { id, privateKey } });
    }

    const files = Array.from({ length: 9 }, (_, index) => [
      `src/part${index}.js`,
      `export const n = ${index};\n`,
    ]);
    const focused = { "test/part.test.js": 'test.only("one", () => check(1));\n' };
    const pull = await repo.openPull({ files: { ...Object.fromEntries(files), ...focused } });
    const counts = async () => {
      const { data: actions } = await api.get("/actions");
      return [
        pull.comments.length,
        pull.notes.length,
        actions.some(({ nextAt }) => nextAt !== null),
      ];
    };
    await expect.poll(counts).toEqual([1, 1, false]);

    expect(model.requests.length).toBeGreaterThan(0);
    const requests = forge.requests.map(({ method, path }) => `${method} ${path}`);
    const filesRead = requests.flatMap((request) => request.split("/contents/")[1] ?? []);
    expect(filesRead.sort()).toEqual(["", "src/", "test/"].map((at) => `${at}.gitattributes`));
    const forModel = requests.filter((request) => /\/(?:git\/trees|tarball)\//.test(request));
    expect(forModel).toHaveLength(2);
    expect(
      requests.length - filesRead.length - forModel.length,
      requests.join("\n"),
    ).toBeLessThanOrEqual(9);
  },
);

test.each([
  [{ people: ["author"] }, "done"],
  [{ exceptPeople: ["author"] }, "withheld"],
])("the scope %j holds when a webhook names the author by id alone", async (scope, status) => {
  const api = await newWorkspace({ quietWindowMs: 0, feedbackMode: "off" });
  const { forge, repo } = await connectForge(api, { server: await startGitLab() });
  await api.put("/review-scope", scope);
  const webhookUrl = repo.hooks[0].url;
  repo.hooks[0].url = `${forge.url}/nowhere`;
  await repo.openPull({ files: flawedFiles() });

  const [{ headers, body }] = forge.deliveries;
  const fromAnother = { ...JSON.parse(body), user: { id: 12, username: "reviewer" } };
  await fetch(webhookUrl, { method: "POST", headers, body: JSON.stringify(fromAnother) });

  const focused = async () =>
    (await api.get("/reviews")).data[0]?.practices.find(
      ({ practice }) => practice === "no-focused-tests",
    );
  await expect.poll(focused).toMatchObject({ status });
});
