import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { people } from "../../../servers/forge/repository.ts";
import { ask } from "../../../support/filled.ts";
import { until } from "../../../support/until.ts";
import { zipOf } from "../../../support/zip.ts";
import { doorOf } from "./ledger.ts";

// In the project that is on a forge.

const junit = (name) => `<testsuite><testcase name="${name}"/></testsuite>`;
const picture = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const artifacts = { tests: await zipOf({ "screenshots/basket.png": picture }) };
const reason = "It went out by hand.";

async function namedByPull(site, facts = {}) {
  const name = site.fresh("part");
  const { id, reference } = await site.post("/requirements", ask(site.forgeProject.slug, name));
  await site.post(`/requirements/${id}/approve`);
  const files = { [`shop/${name}/notes.txt`]: `${name}\n` };
  return { id, pull: await site.repo.openPull({ files, body: `Assay: ${reference}`, ...facts }) };
}

async function atDoor(site) {
  const { id, pull } = await namedByPull(site);
  await site.repo.run(pull.head, { artifacts });
  await doorOf(site, id);
  await site.server.settle();
  return { id, pull, doorDigest: (await doorOf(site, id)).digest };
}

function releaseIn(site, requirement, state) {
  const query = new URLSearchParams({ requirement, state });
  const path = `/projects/${site.forgeProject.slug}/releases?${query}`;
  return until(async () => (await site.get(path)).data[0]?.id);
}

async function queued(site) {
  const { id, pull, doorDigest } = await atDoor(site);
  await site.post(`/requirements/${id}/verdicts`, { decision: "accept", reason, doorDigest });
  return { id, pull, release: await releaseIn(site, id, "queued") };
}

async function releases(site) {
  const { call, forgeProject } = site;
  const { id, pull, release } = await queued(site);
  await call("getDoorDiff", id);
  const { evidence } = await site.get(`/requirements/${id}/door`);
  await call("downloadEvidence", evidence.find(({ kind }) => kind === "screenshot").blob.digest);
  await call("getRelease", release);
  await call("takeRelease", forgeProject.slug);
  await call("reportRelease", release, { outcome: "waiting_for_person", reason });
  await call("requeueRelease", release);
  await call("lookAgain", id);
  await pull.close();
  await call("abandonRelease", await releaseIn(site, id, "refused"));
  await call("waiveRelease", (await queued(site)).release, { reason });
}

async function stranger(site) {
  const { id, pull } = await namedByPull(site, { author: people.stranger, fork: true });
  await until(async () => (await site.get(`/requirements/${id}/pull-requests`)).data[0]);
  await site.call("allowPullRequest", [id, pull.number]);
  await site.post(`/requirements/${id}/withdraw`, { reason });
}

const keys = await generateKeyPair("RS256");

/** The forge publishes its key, as one that runs workflows does. */
export function issueRunTokens(forge) {
  forge.app.get("/_services/token/.well-known/jwks", async (context) =>
    context.json({ keys: [await exportJWK(keys.publicKey)] }),
  );
}

async function evidence(site) {
  const { call, forgeProject, repo, fresh } = site;
  const commit = [forgeProject.slug, repo.bare.tip("main")];
  const name = fresh("report");
  const upload = { query: { name: `${name}.xml` }, headers: { "content-type": "text/xml" } };
  await call("uploadReport", commit, junit(name), upload);
  await call("uploadPreview", commit, { url: `https://${name}.example` });
  await call("updateWitnessSettings", forgeProject.slug, { ignoredChecks: [name] });

  const claims = {
    iss: `${new URL(site.forge.apiUrl).origin}/_services/token`,
    aud: site.url,
    jti: randomUUID(),
    exp: Date.now() / 1000 + 86_400,
    repository_id: String(repo.id),
    run_id: "7",
    workflow_ref: `${repo.path}/ci.yml`,
  };
  const token = await new SignJWT(claims)
    .setProtectedHeader({ alg: "RS256" })
    .sign(keys.privateKey);
  await call("exchangeRunToken", [], { workspace: site.slug, project: forgeProject.slug, token });
}

async function releaseVerbs(site) {
  const { verb } = site;
  const project = site.forgeProject.slug;
  const inProject = ["--project", project];

  const { id, doorDigest } = await atDoor(site);
  await verb("accept", [id, reason, "--door", doorDigest]);
  const release = await releaseIn(site, id, "queued");
  await site.post(`/projects/${project}/releases/take`);
  await site.post(`/releases/${release}/report`, { outcome: "waiting_for_person", reason });
  await verb("releases requeue", [release, ...inProject]);
  await verb("releases merge", id, { env: { ASSAY_FORGE_TOKEN: site.forge.token } });

  const closed = await queued(site);
  await closed.pull.close();
  await verb("releases abandon", [await releaseIn(site, closed.id, "refused"), ...inProject]);
  await verb("releases waive", [(await queued(site)).release, reason, ...inProject]);
}

/** The exports grow with what they hold, so they are of this project, which is small on both sides. */
async function recordVerbs(site) {
  const { verb, folder, repo } = site;
  const [project, name] = [site.forgeProject.slug, site.fresh("record")];
  writeFileSync(join(folder, `${name}.xml`), junit(name));
  await verb("report inspect", `${name}.xml`);
  await verb("report upload", [
    `${name}.xml`,
    "--project",
    project,
    "--commit",
    repo.bare.tip("main"),
  ]);
  await verb("ledger export", ["--project", project]);
  await verb("constats export", [project, `${name}.json`]);
  writeFileSync(join(folder, "keys.json"), JSON.stringify(await site.get("/keys")));
  await verb("verify", [`${name}.json`, "--key", "keys.json"]);
}

export const writes = [releases, stranger, evidence];
export const typed = [releaseVerbs, recordVerbs];
