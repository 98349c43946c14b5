import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { root } from "../../platform/launch/build.js";
import { CliError } from "../../platform/terminal.ts";
import { bundleWorker } from "../server/bundle.ts";
import { listApplied, pendingSql } from "../server/migrate.ts";
import { planSecrets, type SecretOptions, type SecretPlan } from "./secrets.ts";

const quiet = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
};

/** With no input, Wrangler asks nothing and never writes ids into `wrangler.toml`. */
function start(args: string[], output: "inherit" | "pipe", env: Record<string, string> = {}) {
  const manifest = createRequire(join(root, "cli/")).resolve("wrangler/package.json");
  return execa(process.execPath, [join(dirname(manifest), "bin/wrangler.js"), ...args], {
    cwd: root,
    env: { ...quiet, ...env },
    stdio: ["ignore", output, output],
    reject: false,
  });
}

function failure(args: string[], said = ""): CliError {
  const command = `wrangler ${args.slice(0, 2).join(" ")}`;
  return new CliError(`${said}\n\`${command}\` failed. Mend that, and deploy again.`.trim());
}

async function runWrangler(args: string[], env?: Record<string, string>): Promise<void> {
  if ((await start(args, "inherit", env)).failed) throw failure(args);
}

/** A list that Wrangler prints as JSON. Only the failure that `absent` matches reads as empty. */
async function listFromWrangler<Row>(args: string[], absent?: RegExp): Promise<Row[]> {
  const { failed, stdout, stderr } = await start(args, "pipe");
  if (!failed) return JSON.parse(String(stdout));
  if (absent?.test(String(stderr))) return [];
  throw failure(args, `${stdout}${stderr}`);
}

const records = "RECORDS";

const step = (what: string): void => console.log(`\n== ${what}`);

const databaseLocations = ["wnam", "enam", "weur", "eeur", "apac", "oc"];

/** Made apart from the other resources, so that its tables exist before any code needs them. */
async function ensureDatabase(location = ""): Promise<void> {
  const { unstable_readConfig } = await import("wrangler");
  const { d1_databases } = unstable_readConfig({ config: join(root, "wrangler.toml") });
  const name = String(d1_databases[0]?.database_name);

  const existing = await listFromWrangler<{ name: string }>(["d1", "list", "--json"]);
  if (existing.some((database) => database.name === name)) return console.log(`"${name}" exists.`);

  const near = databaseLocations.find((region) => location.startsWith(region));
  const hint = near ? ["--location", near] : [];
  await runWrangler(["d1", "create", name, "--update-config=false", ...hint]);
}

/** The last statement's rows. Only for SQL in which every semicolon ends a statement. */
async function query<Row>(statements: string[]): Promise<Row[]> {
  const args = ["d1", "execute", records, "--remote", "--json", "--command", statements.join(";")];
  const answer = (await listFromWrangler<{ results: Row[] }>(args)).at(-1);
  if (!answer) throw failure(args);
  return answer.results;
}

/**
 * `wrangler d1 migrations apply` posts to D1's query route, which splits SQL by rules of its own
 * and has cut triggers in two (cloudflare/workers-sdk issues 4998 and 14991). A file goes to the
 * import route, unsplit, and is applied whole or not at all.
 */
async function applyMigrations(folder: string, pending: string[], where: string[]): Promise<void> {
  if (pending.length === 0) return console.log("None is new.");

  const file = join(folder, "migrations.sql");
  writeFileSync(file, `${pending.join("\n")}\n`);
  const args = ["d1", "execute", records, "--yes", "--file", file, ...where];
  const { failed, stdout, stderr } = await start(args, "pipe");
  if (failed) throw failure(args, `${stdout}\n${stderr}`);
  console.log("Applied.");
}

async function requireNoData(): Promise<void> {
  if ((await query(["SELECT id FROM workspaces LIMIT 1"])).length === 0) return;

  throw new CliError(
    "The database holds workspaces, but the worker has lost their key. Set ASSAY_SECRET_KEY to it. " +
      "With any other key, every stored credential and signing key is unreadable.",
  );
}

/** Deploys, and gives the addresses that Wrangler reports. It creates the bucket and the queues. */
async function upload(folder: string, plan: SecretPlan, args: string[]): Promise<string[]> {
  const [secrets, report] = [join(folder, "secrets.json"), join(folder, "report.json")];
  writeFileSync(secrets, JSON.stringify(plan.upload), { mode: 0o600 });

  // The bundle that `assay serve` runs. Wrangler's own misreads JSX in an installed package.
  const entry = join((await bundleWorker()).modulesRoot, "worker.js");
  await runWrangler(
    ["deploy", entry, "--no-bundle", "--keep-vars", "--secrets-file", secrets, ...args],
    {
      WRANGLER_OUTPUT_FILE_PATH: report,
    },
  );

  const entries = readFileSync(report, "utf8").trim().split("\n");
  const targets: string[] = entries.flatMap((line) => JSON.parse(line).targets ?? []);
  return targets.filter((target) => target.startsWith("https://"));
}

async function rehearse(folder: string, plan: SecretPlan): Promise<void> {
  step("Migrations, on a scratch database");
  const pending = [`${listApplied[0]};`, ...pendingSql([])];
  await applyMigrations(folder, pending, ["--local", "--persist-to", folder]);
  step("Worker, built and not sent");
  await upload(folder, plan, ["--dry-run", "--outdir", join(folder, "worker")]);
  console.log("\nThe dry run passed. Nothing was sent to Cloudflare.");
}

async function deployToAccount(folder: string, options: SecretOptions): Promise<void> {
  step("Database");
  await ensureDatabase(options.location);
  const held = await listFromWrangler<{ name: string }>(
    ["secret", "list"],
    /Worker ".*" not found/,
  );
  const plan = planSecrets(
    held.map(({ name }) => name),
    options,
  );

  step("Migrations");
  const applied = await query<{ name: string }>(listApplied);
  if (plan.makesKey && applied.length > 0) await requireNoData();
  await applyMigrations(folder, pendingSql(applied), ["--remote"]);

  step("Bucket, queues, secrets and worker");
  try {
    const [address] = await upload(folder, plan, []);
    const origin = plan.upload.ASSAY_PUBLIC_URL ?? address ?? "";
    console.log(`\nAssay is deployed. Open ${origin}/sign-in and choose "I run this server".`);
  } catch (error) {
    if (plan.made.length > 0) console.log("\nKeep these, unless the next deploy shows others.");
    throw error;
  } finally {
    // A deploy can fail after its secrets are in place, and the next one would keep them.
    for (const [label, value] of plan.made) console.log(`${label} (shown only now): ${value}`);
  }
}

export async function deploy(options: SecretOptions & { dryRun?: boolean }): Promise<void> {
  // Planning for an empty account checks every setting before anything is changed.
  const firstPlan = planSecrets([], options);
  const folder = mkdtempSync(join(tmpdir(), "assay-deploy-"));
  try {
    await (options.dryRun ? rehearse(folder, firstPlan) : deployToAccount(folder, options));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
