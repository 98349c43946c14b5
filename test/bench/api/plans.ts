import { startFaultyServer } from "../../faults/harness.ts";
import { apiClient, createWorkspace } from "../../support/api.ts";
import { fillWorkspace } from "../../support/filled.ts";
import { fullScans } from "../../support/plans.ts";
import { readsOf, routesOf } from "../../support/routes.ts";
import { signedIn } from "../../workers/console/visitor.ts";
import { lifeSettings, liveThrough } from "../capacity/life.ts";
import { lifeCalls, otherWriteCalls, pageCalls } from "./calls.ts";

/** The statements that scan a table, among those of a pull request's life and of every request. */
export async function scanningStatements() {
  const server = await startFaultyServer();
  await server.control("recordStatements");
  const full = await fillWorkspace(await createWorkspace(server));
  try {
    await full.patch("", lifeSettings);
    await liveThrough(server, full, 2);

    await full.patch(`/members/${full.author.id}`, { role: "admin" });
    const site = { ...full, ...server, browser: await signedIn(full, full.author.id) };
    const operator = apiClient(server.url, server.adminToken);
    for (const { path } of readsOf(await routesOf(server), full)) await operator.send("GET", path);
    for (const { run } of [
      ...pageCalls(site),
      ...lifeCalls(site),
      ...(await otherWriteCalls(site)),
    ])
      await run();

    const { statements } = await server.control("report");
    return fullScans(statements);
  } finally {
    full.stop();
    await server.stop();
  }
}
