import { createPublicKey, verify } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dsse } from "@sigstore/core";
import { expect, test } from "vitest";
import { verifyConstat } from "../../../core/witness/constats/verify.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { unzipped, zipOf } from "../../support/zip.ts";
import { newBoard } from "../ledger/board.ts";
import { junit } from "./witnessed.ts";

const head = "a".repeat(40);

async function finished(board, fields, sent = {}) {
  const requirement = await board.approved(fields);
  const lease = await board.claim();
  await lease.finish(sent);
  return { ...requirement, lease };
}

function predicateOf({ envelope }) {
  return JSON.parse(Buffer.from(envelope.payload, "base64")).predicate;
}

function saved(value) {
  const path = join(scratchFolder(), "saved");
  writeFileSync(path, value instanceof Uint8Array ? value : JSON.stringify(value));
  return path;
}

test("with no forge the door opens at finish, and an acceptance verifies offline", async () => {
  const board = await newBoard();
  const requirement = await finished(board, {}, { head, claims: [{ kind: "tests_pass" }] });
  const { state, door } = await board.read(requirement);
  expect(state).toBe("validating");
  expect(door.claims).toMatchObject([{ kind: "tests_pass", standing: "not_checked" }]);

  const verdict = await board.judge(requirement, "accept", "I ran it myself.");
  expect(verdict.body).toMatchObject({ decision: "accept", constat: { number: 1 } });
  expect((await board.read(requirement)).state).toBe("verified");

  const constat = await board.api.get("/projects/shop/constats/1");
  const keys = await board.api.get("/keys");
  expect(predicateOf(constat)).toMatchObject({
    previous: null,
    requirement: { title: requirement.title, criteria: [{ text: "It is so." }] },
    attempt: { commit: head, lane: 1 },
    judge: { personOutsideHarness: true, signIn: "token", weakestSignIn: true, isAuthor: true },
  });
  expect(JSON.stringify(predicateOf(constat))).not.toContain("I ran it myself.");

  const sound = await assay(["verify", saved(constat), "--key", saved(keys)]);
  expect(sound).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Reason: I ran it myself."),
  });
  const altered = JSON.parse(JSON.stringify(constat).replace("myself", "Myself"));
  expect((await assay(["verify", saved(altered), "--key", saved(keys)])).exitCode).toBe(1);

  const { payloadType, payload, signatures } = constat.envelope;
  const signed = dsse.preAuthEncoding(payloadType, Buffer.from(payload, "base64"));
  const key = createPublicKey({ format: "jwk", key: keys.keys[0] });
  expect(verify(null, signed, key, Buffer.from(signatures[0].sig, "base64"))).toBe(true);
});

test("only a judge of the project gives a verdict, with a reason and the digest seen", async () => {
  const board = await newBoard();
  const { api } = board;
  const requirement = await finished(board);
  const path = `/requirements/${requirement.id}/verdicts`;
  const order = {
    decision: "accept",
    reason: "Fine.",
    doorDigest: (await board.read(requirement)).door.digest,
  };

  const others = [
    board.runner,
    await api.agent("reporter"),
    await api.member("admin"),
    await api.member("reader"),
  ];
  for (const other of others) expect((await other.send("POST", path, order)).status).toBe(403);
  expect([401, 403]).toContain((await requirement.lease.agent.send("POST", path, order)).status);
  expect((await api.send("POST", path, { ...order, reason: " " })).status).toBe(400);
  expect((await api.send("POST", path, { ...order, confirmation: {} })).status).toBe(400);

  await api.post(`/requirements/${requirement.id}/manual-reviews`, {
    note: "The button is off.",
    result: "failed",
  });
  expect((await api.send("POST", path, order)).body).toMatchObject({
    status: 409,
    code: "door_moved",
  });
  const { door } = await board.read(requirement);
  expect(door.evidence).toMatchObject([
    { kind: "manual_review", source: { reportedBy: "person" } },
  ]);
  expect(door.disclosures).toMatchObject([{ text: "The button is off." }]);

  await api.patch("/projects/shop/witness", { passkeyRequired: true });
  expect((await board.judge(requirement, "accept")).body.code).toBe("passkey_required");
  const lifted = await api.send("PATCH", "/projects/shop/witness", { passkeyRequired: false });
  expect(lifted.body.code).toBe("sign_in_required");
});

test("a refusal is recorded in full, with no number and no release", async () => {
  const board = await newBoard();
  const requirement = await finished(board, {}, { head });
  const { digest } = (await board.read(requirement)).door;

  const { body } = await board.judge(requirement, "refuse", "It rounds the wrong way.");
  expect(body.constat).toBeNull();
  expect(await board.api.get(`/verdicts/${body.id}`)).toMatchObject({
    reason: "It rounds the wrong way.",
    door: { digest, head },
  });
  expect((await board.read(requirement)).state).toBe("failed");
  for (const list of ["constats", "releases"])
    expect((await board.api.get(`/projects/shop/${list}`)).data).toEqual([]);

  const again = { decision: "accept", reason: "On second thought.", doorDigest: digest };
  expect((await board.move(requirement, "verdicts", again)).body.code).toBe("illegal_move");
});

test("twenty concurrent acceptances get twenty consecutive numbers, chained", async () => {
  const board = await newBoard();
  const waiting = [];
  for (let count = 0; count < 20; count += 1) waiting.push(await finished(board));

  const verdicts = await Promise.all(
    waiting.map((requirement) => board.judge(requirement, "accept")),
  );
  const links = verdicts.map(({ body }) => body.constat).toSorted((a, b) => a.number - b.number);
  expect(links.map(({ number }) => number)).toEqual(waiting.map((_, index) => index + 1));

  for (const [index, { number }] of links.entries()) {
    const constat = await board.api.get(`/projects/shop/constats/${number}`);
    expect(predicateOf(constat).previous).toBe(links[index - 1]?.digest ?? null);
  }
  const page = await board.api.get("/projects/shop/constats?limit=15");
  expect((await board.api.get(`/projects/shop/constats?cursor=${page.next}`)).data).toHaveLength(5);
});

test("a bundle verifies across a key rotation, and fails when anything is taken out", async () => {
  const board = await newBoard();
  const { api } = board;
  await api.post(`/projects/shop/commits/${head}/reports`, junit({ "adds up": "passed" }));
  const first = await finished(board, { envelope: { evidence: ["artifact"] } }, { head });
  await board.reaches(first, "validating");
  await board.judge(first, "accept");

  const before = await api.get("/keys");
  await api.post("/keys/rotate");
  await board.judge(await finished(board), "accept");
  const keys = await api.get("/keys");
  const second = await api.get("/projects/shop/constats/2");
  expect(verifyConstat(second, before.keys)).toEqual({
    problem: "none of the given keys signed it",
  });

  expect((await assay(["constats", "list", "shop"], { api })).stdout).toMatch(/^2 .*\n1 /m);

  const path = join(scratchFolder(), "bundle.zip");
  await assay(["constats", "export", "shop", path], { api });
  const check = (file) => assay(["verify", file, "--key", saved(keys)]);
  expect((await check(path)).stdout).toContain("2 constats");

  const { "bundle.json": index, ...files } = await unzipped(readFileSync(path));
  const whole = JSON.parse(Buffer.from(index));
  const cut = Buffer.from(JSON.stringify({ ...whole, constats: whole.constats.slice(0, 1) }));
  expect((await check(saved(await zipOf({ ...files, "bundle.json": cut })))).stderr).toContain(
    "ending at constat 2",
  );
  expect((await check(saved(await zipOf({ "bundle.json": index })))).stderr).toContain(
    "missing or changed",
  );
});

test("a reader sees the constats of a granted project and what they cite, and nothing else", async () => {
  const board = await newBoard();
  const { api } = board;
  const reader = await api.member("reader");
  const { files } = await api.post(
    `/projects/shop/commits/${head}/reports`,
    junit({ "adds up": "passed" }),
  );
  const content = `/evidence/${files[0].digest}/content`;
  const requirement = await finished(board, { envelope: { evidence: ["artifact"] } }, { head });
  await board.reaches(requirement, "validating");

  await api.patch("/projects/shop", { readers: [reader.id] });
  expect((await reader.send("GET", content)).status).toBe(404);
  expect((await reader.send("GET", `/requirements/${requirement.id}/door`)).status).toBe(403);

  await board.judge(requirement, "accept");
  expect((await reader.get("/projects/shop/constats/1/reading")).verified).toBe(true);
  const download = await reader.send("GET", content);
  expect(download.body).toContain("adds up");
  expect(download.headers.get("content-security-policy")).toContain("sandbox");

  await api.patch("/projects/shop", { readers: [] });
  for (const path of [content, "/projects/shop/constats/1"])
    expect((await reader.send("GET", path)).status).toBe(404);
});
