// Writes the backup that `stored.test.ts` opens: `node test/journeys/stored/write.ts NAME`. Run it
// once for each release that adds a migration, and never again for that name.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { apiClient } from "../../support/api.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { advanceRequirement } from "../../support/filled.ts";
import { until } from "../../support/until.ts";

const base = join(import.meta.dirname, process.argv[2]);
const state = scratchFolder();
const env = { ASSAY_ADMIN_TOKEN: "a-token-for-this-test-alone" };

const server = assay(["serve", "--state", state, "--port", "0"], { env });
let output = "";
server.stdout.on("data", (chunk) => {
  output += chunk;
});
const [, url] = await until(() => /Still serving at (\S+)\. /.exec(output));
const api = apiClient(`${url}/v1/workspaces/getting-started`, env.ASSAY_ADMIN_TOKEN);

await api.patch("/retention", { workDays: 36_500, auditDays: 36_500 });
await api.post("/projects", { slug: "shop" });
await advanceRequirement(api, api, "shop", "search", "verified");
await advanceRequirement(api, api, "shop", "baskets", "validating");

const paths = [
  "/reviews",
  "/observations",
  "/requirements",
  "/audit",
  "/projects/shop/constats/1",
  "/keys",
];
const replies = await Promise.all(paths.map(async (path) => [path, await api.get(path)]));
writeFileSync(`${base}.json`, `${JSON.stringify(Object.fromEntries(replies))}\n`);

server.kill();
await server;
await assay(["backup", `${base}.tar.gz`, "--state", state], { reject: true });
