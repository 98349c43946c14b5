import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { listApplied } from "../../cli/operations/server/migrate.ts";
import { root } from "../../cli/platform/launch/build.js";
import { sha256 } from "../../core/platform/digest.ts";
import { startCloudflare } from "../servers/cloudflare.ts";
import { assay, scratchFolder } from "../support/cli.ts";

// The tests follow one account through its life, since each deploy starts Wrangler several times.
let cloudflare = null;
const home = scratchFolder();
const migrations = readdirSync(join(root, "migrations")).filter((file) => file.endsWith(".sql"));
const timeout = 300_000;

beforeAll(async () => {
  cloudflare = await startCloudflare();
  // After an error, Wrangler asks npm for its latest version unless it has a fresh answer.
  mkdirSync(join(home, "update-check"));
  const answer = JSON.stringify({ latest: null, lastUpdate: Date.now() });
  writeFileSync(join(home, "update-check/wrangler-latest.json"), answer);
});
afterEach(() => expect(cloudflare.strays).toEqual([]));
afterAll(() => cloudflare.stop());

function deploy(...args) {
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...cloudflare.variables };
  return assay(["deploy", ...args], { env, extendEnv: false, all: true });
}

function migratedTo(count) {
  const sqlite = new DatabaseSync(":memory:");
  sqlite.exec(listApplied[0]);
  for (const name of migrations.slice(0, count)) {
    sqlite.exec(readFileSync(join(root, "migrations", name), "utf8"));
    sqlite.prepare("insert into d1_migrations (name) values (?)").run(name);
  }
  return sqlite;
}

const records = () => cloudflare.databases[0].sqlite;
const shapeOf = (sqlite) => ({
  schema: sqlite.prepare("select name, sql from sqlite_master order by name").all(),
  applied: sqlite.prepare("select name from d1_migrations order by id").all(),
});
const secrets = () =>
  Object.fromEntries(
    cloudflare.worker.bindings.flatMap(({ name, text }) => (text ? [[name, text]] : [])),
  );

function expectWholeDeployment() {
  expect(shapeOf(records())).toEqual(shapeOf(migratedTo(Infinity)));
  expect(cloudflare).toMatchObject({
    databases: [{ name: "assay" }],
    buckets: ["assay"],
    queues: Array(4).fill({ consumers: [{ script: "assay" }] }),
    schedules: [{ cron: "* * * * *" }],
    subdomain: { enabled: true },
    worker: { migration_tag: "v1" },
  });
  const { bindings, modules } = cloudflare.worker;
  expect(bindings.find(({ type }) => type === "d1").database_id).toBe(cloudflare.databases[0].uuid);
  expect(modules).toEqual(expect.arrayContaining(["worker.js", expect.stringMatching(/\.wasm$/)]));
}

test("a first deploy makes everything, with its triggers whole", { timeout }, async () => {
  const { exitCode, all } = await deploy("--location", "apac-se");

  expect(exitCode, all).toBe(0);
  expect(all).toContain("Open https://assay.acme.workers.dev/sign-in");
  expectWholeDeployment();
  expect(cloudflare.databases[0].primary_location_hint).toBe("apac");
  expect(secrets()).toEqual({
    ASSAY_SECRET_KEY: /Secret key .*: (\w+)/.exec(all)[1],
    ASSAY_ADMIN_TOKEN_HASH: sha256(/assay_admin_\w+/.exec(all)[0]),
    ASSAY_LOCATION_HINT: "apac-se",
  });
});

test("an upgrade whose last migration fails changes nothing, and then goes through", {
  timeout,
}, async () => {
  cloudflare.databases[0].sqlite = migratedTo(8);
  records().exec(`insert into browser_faults values (1, 7, 0, 0);
    create trigger fails before insert on d1_migrations when new.name = '${migrations.at(-1)}'
    begin select raise(abort, 'the last one fails'); end`);
  const before = { shape: shapeOf(records()), worker: cloudflare.worker, secrets: secrets() };

  const failed = await deploy();
  expect(failed.exitCode, failed.all).toBe(2);
  expect(failed.stderr).toContain("the last one fails");
  expect(shapeOf(records())).toEqual(before.shape);
  expect(cloudflare.worker).toBe(before.worker);

  records().exec("drop trigger fails");
  const { exitCode, all } = await deploy();
  expect(exitCode, all).toBe(0);
  expect(all).not.toContain("shown only now");
  expectWholeDeployment();
  expect(cloudflare.worker.id).not.toBe(before.worker.id);
  expect(secrets()).toEqual(before.secrets);
  expect(records().prepare("select total from browser_faults").get().total).toBe(7);
});

test("a first deploy that fails after its upload shows the secrets that the next one keeps", {
  timeout,
}, async () => {
  cloudflare.stop();
  cloudflare = await startCloudflare();
  cloudflare.refusing = /^POST .*\/consumers$/;
  const failed = await deploy();
  expect(failed.exitCode, failed.all).toBe(2);

  cloudflare.refusing = null;
  const { exitCode, all } = await deploy();
  expect(exitCode, all).toBe(0);
  expect(all).not.toContain("shown only now");
  expectWholeDeployment();
  expect(failed.stdout).toContain(secrets().ASSAY_SECRET_KEY);
  expect(secrets().ASSAY_ADMIN_TOKEN_HASH).toBe(sha256(/assay_admin_\w+/.exec(failed.stdout)[0]));
});
