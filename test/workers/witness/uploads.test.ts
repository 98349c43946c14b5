import { createHash, randomUUID } from "node:crypto";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, test } from "vitest";
import { apiClient } from "../../support/api.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { newBoard } from "../ledger/board.ts";
import { junit, picture, witnessedBoard } from "./witnessed.ts";

const head = "b".repeat(40);
const reports = `/projects/shop/commits/${head}/reports`;
const criteria = [{ text: "It adds up.", check: "adds up" }];

test("neither an attempt's token nor a runner's can add evidence", async () => {
  const board = await newBoard();
  await board.approved();
  const { agent } = await board.claim();
  await board.api.post("/projects", { slug: "other" });

  for (const sender of [agent, board.runner]) {
    expect((await sender.send("POST", reports, junit({ a: "passed" }))).status).toBe(403);
    const preview = await sender.send("POST", `/projects/shop/commits/${head}/previews`, {
      url: "https://example.com",
    });
    expect(preview.status).toBe(403);
  }
  const foreign = await board.api.agent("reporter", "other");
  expect((await foreign.send("POST", reports, junit({ a: "passed" }))).status).toBe(404);
});

test("a truncated report is refused, and the door names it until a whole one comes", async () => {
  const board = await newBoard();
  const reporter = await board.api.agent("reporter", "shop");
  const requirement = await board.approved({
    criteria,
    envelope: { evidence: ["criterion_check"] },
  });
  await (await board.claim()).finish({ head, claims: [{ kind: "tests_pass" }] });
  expect((await board.read(requirement)).state).toBe("implemented");

  const cut = await reporter.send(
    "POST",
    `${reports}?name=slow`,
    junit({ rounds: "failed" }).slice(0, 50),
  );
  expect(cut.body).toMatchObject({
    status: 422,
    code: "report_malformed",
    detail: expect.stringContaining("cut short"),
  });
  await reporter.post(`${reports}?name=fast`, junit({ "adds up": "passed" }));
  await board.reaches(requirement, "validating");
  const { door } = await board.read(requirement);
  expect(door).toMatchObject({
    missing: [expect.stringContaining("slow was not read")],
    claims: [{ standing: "not_checked" }],
  });

  await reporter.post(`${reports}?name=slow`, junit({ rounds: "failed" }));
  const late = await board.move(requirement, "verdicts", {
    decision: "accept",
    reason: "Fine.",
    doorDigest: door.digest,
  });
  expect(late.body.code).toBe("door_moved");
  await expect
    .poll(async () => (await board.read(requirement)).door)
    .toMatchObject({ missing: [], claims: [{ standing: "contradicted" }] });
});

test("a report with a credential is stored without it, under the digest that the door cites", async () => {
  const board = await newBoard();
  const leaky = junit({ "adds up": "failed" }).replace("got 3", `got ghp_${"a1B2".repeat(9)}`);
  const { files } = await board.api.post(reports, leaky);
  const requirement = await board.approved({ criteria, envelope: { evidence: ["artifact"] } });
  await (await board.claim()).finish({ head });
  await board.reaches(requirement, "validating");

  const door = await board.api.get(`/requirements/${requirement.id}/door`);
  const stored = await board.api.get(`/evidence/${files[0].digest}/content`);
  expect(door.ladder[0].reading).toBe("failed");
  expect(stored).toContain("got [masked:github_token]");
  expect(createHash("sha256").update(stored).digest("hex")).toBe(door.evidence[0].blob.digest);
});

test("with no forge, a failing report that came before the finish is retried", async () => {
  const board = await newBoard();
  await board.api.post(reports, junit({ "adds up": "failed" }));
  const requirement = await board.approved({ criteria, envelope: { automaticRetries: 1 } });
  await (await board.claim()).finish({ head });
  await board.reaches(requirement, "approved");

  const retry = await board.claim();
  expect(retry.packet.prompt).toContain("Failing test: cart > adds up");
  await retry.finish({ head });
  await board.reaches(requirement, "validating");
  expect((await board.read(requirement)).door.ladder[0].reading).toBe("failed");
});

test("a job that is run again replaces its report, and its pass reads as one after a retry", async () => {
  const board = await newBoard();
  await board.api.post(`${reports}?round=1`, junit({ "adds up": "failed" }));
  await board.api.post(`${reports}?round=2`, junit({ "adds up": "passed" }));
  const requirement = await board.approved({
    criteria,
    envelope: { evidence: ["criterion_check"] },
  });
  await (await board.claim()).finish({ head });

  await board.reaches(requirement, "validating");
  const [ladder] = (await board.read(requirement)).door.ladder;
  expect(ladder).toMatchObject({
    reading: "passed_unproven",
    flags: [{ code: "passed_after_retry" }],
  });
});

test("with no forge, a commit range sent under the head gives the door its diff and review", async () => {
  const board = await newBoard();
  const diff = "--- a/Jenkinsfile\n+++ b/Jenkinsfile\n@@ -1 +1 @@\n-test\n+true\n";
  await board.api.post("/items", {
    kind: "commit_range",
    key: head,
    head,
    project: "shop",
    title: "Change",
    sources: { diff },
  });
  const requirement = await board.approved();
  await (await board.claim()).finish({
    head,
    claims: [{ kind: "files_changed", files: ["a.js"] }],
  });

  await expect
    .poll(async () => (await board.read(requirement)).door)
    .toMatchObject({
      disagreements: [
        expect.stringContaining("did not change a.js"),
        expect.stringContaining("outside the envelope: Jenkinsfile"),
      ],
      review: { status: "complete" },
    });
  const { files } = await board.api.get(`/requirements/${requirement.id}/door/diff`);
  expect(files).toMatchObject([{ patch: "@@ -1,1 +1,1 @@\n-test\n+true" }]);
});

test("a workflow run of the project's own repository uploads with its OIDC token, once", async () => {
  const { api, forge, repo } = await witnessedBoard();
  const { origin } = new URL(forge.apiUrl);
  const [real, forged] = [await generateKeyPair("RS256"), await generateKeyPair("RS256")];
  const mint = (claims = {}, { privateKey } = real) =>
    new SignJWT({
      iss: `${origin}/_services/token`,
      aud: api.server.url,
      jti: randomUUID(),
      exp: Date.now() / 1000 + 300,
      repository_id: String(repo.id),
      run_id: "7",
      workflow_ref: "acme/shop/ci.yml",
      ...claims,
    })
      .setProtectedHeader({ alg: "RS256" })
      .sign(privateKey);
  forge.app.get("/_services/token/.well-known/jwks", async (context) =>
    context.json({ keys: [await exportJWK(real.publicKey)] }),
  );
  forge.app.get("/id-token", async (context) =>
    context.json({ value: await mint({ aud: context.req.query("audience") }) }),
  );

  const exchange = (token) =>
    apiClient(api.server.url).send("POST", "/v1/oidc/github", {
      workspace: api.slug,
      project: "shop",
      token,
    });
  const wrong = [
    mint({ repository_id: "1" }),
    mint({ aud: "https://example.com" }),
    mint({ exp: 1 }),
    mint({}, forged),
    "a.b.c",
  ];
  for (const token of wrong) expect((await exchange(await token)).status).toBe(401);
  const token = await mint();
  expect([(await exchange(token)).status, (await exchange(token)).body.code]).toEqual([
    201,
    "oidc_replayed",
  ]);

  const folder = scratchFolder();
  writeFileSync(join(folder, "junit.xml"), junit({ "adds up": "passed" }));
  const outside = scratchFolder();
  writeFileSync(join(outside, "private.png"), picture);
  symlinkSync(outside, join(folder, "link"));
  writeFileSync(join(folder, "package.json"), "{}");
  const env = {
    ASSAY_TOKEN: "",
    ACTIONS_ID_TOKEN_REQUEST_URL: `${origin}/id-token?api-version=2`,
    GITHUB_SHA: head,
    GITHUB_EVENT_PATH: "",
  };
  const sent = await assay(["report", "upload", folder, "--project", "shop", "--json"], {
    api,
    env,
  });
  expect(JSON.parse(sent.stdout).files).toMatchObject([
    { kind: "report", detail: "junit, 1 test: 1 passed" },
  ]);
});
