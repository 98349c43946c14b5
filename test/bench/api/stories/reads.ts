import { apiClient } from "../../../support/api.ts";
import { fillPath, readsOf } from "../../../support/routes.ts";
import { workspacePages } from "../../../workers/console/table.ts";

/** Each read and each page as `[name, run]`, where `run` gives a status. */
export function readsOn(site) {
  const routes = readsOf(site.routes, site).map(({ name, path }) => {
    const { access } = site.routes.find((route) => route.name === name.split("?")[0]);
    const token = access.includes("operator")
      ? site.adminToken
      : site.tokens[access.includes("author") ? "author" : access[0]];
    return [name, async () => (await apiClient(site.url, token).send("GET", path)).status];
  });

  const ids = { ...site.ids, door: site.ids.requirements, "": "constat.json" };
  const pages = workspacePages.map(({ path }) => {
    const address = fillPath(`/w/{workspace}${path}`, site.slug, (list) => ids[list] ?? "1");
    return [`page ${path || "/"}`, async () => (await site.browser.get(address)).status];
  });
  return [...routes, ...pages];
}

export async function readingVerbs({ verb, get, ids, project: { slug: project } }) {
  for (const name of ["show", "packet", "steps", "route", "events", "replay"])
    await verb(`requirement ${name}`, ids.requirements);
  for (const name of ["status", "failures", "runners"]) await verb(`ledger ${name}`);
  for (const noun of "requirement attempt practices scan models members tokens notices feedback".split(
    " ",
  ))
    await verb(`${noun} list`);
  for (const name of ["constats keys", "models assignments", "pools", "usage", "budget"])
    await verb(name);

  await verb("api", ["GET", "/me"]);
  await verb("attempt checkpoints", ids.attempts);
  await verb("constats list", project);
  await verb("constats get", [project, 1]);
  await verb("releases list", ["--project", project]);
  await verb("report checks", [ids.requirements, "--project", project]);
  // Each round adds a scan, and older ones lose their files.
  const [scan] = (await get("/scans?limit=1")).data;
  await verb("scan report", scan.id, { exitCodes: [0, 1] });
  await verb("sarif", ids.reviews);
  await verb("doctor", [], { exitCodes: [0, 1] });
}
