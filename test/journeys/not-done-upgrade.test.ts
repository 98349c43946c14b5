import { expect, onTestFinished, test } from "vitest";
import { newAdminToken, newSecrets } from "../../cli/operations/server/secrets.ts";
import { apiClient, createWorkspace } from "../support/api.ts";
import { scratchFolder } from "../support/cli.ts";
import { startServer } from "../support/runtime.ts";
import { newBoard } from "../workers/ledger/board.ts";

test("an infeasible answer that an earlier release verified holds its dependents, and can be edited", async () => {
  const adminToken = newAdminToken();
  const options = { dataFolder: scratchFolder(), variables: newSecrets(adminToken) };
  let server = await startServer(options);
  onTestFinished(() => server.stop());
  const board = await newBoard({}, await createWorkspace({ url: server.url, adminToken }));
  const ask = await board.approved();
  const dependent = await board.approved({ dependencies: [ask.id] });
  await (await board.claim()).finish();
  await board.judge(ask, "accept");

  const db = await server.miniflare.getD1Database("RECORDS");
  await db
    .prepare(
      `update items set state = json_set(state, '$.requirement.attempt.claims', json(?)),
         revision = revision + 1
       where id = (select item_id from requirements where id = ?)`,
    )
    .bind(JSON.stringify([{ kind: "infeasible", text: "The API is gone." }]), ask.id)
    .run();

  expect(await board.claim()).toBeNull();
  expect((await board.read(dependent)).waiting).toMatchObject([
    { code: "dependency_unmet", detail: expect.stringContaining("not done, agreed") },
  ]);
  const other = await board.approved();
  expect((await board.claim()).packet.reference).toBe(other.reference);

  await server.stop();
  server = await startServer(options);
  const api = apiClient(`${server.url}/v1/workspaces/${board.api.slug}`, adminToken);
  expect(
    await api.patch(`/requirements/${ask.id}`, { objective: "Use the new API." }),
  ).toMatchObject({
    state: "draft",
    settled: null,
  });
});
