import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { boardOf, newBoard } from "../ledger/board.ts";

async function startReceiver() {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) });
    response.writeHead(request.url === "/gone" ? 410 : 204).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    at: (path) => received.filter((one) => one.path === path),
  };
}

test("an open door is announced once to each hook, signed, and inert in Slack", async () => {
  const board = await newBoard();
  const { api } = board;
  const { url, at } = await startReceiver();
  const { secret } = await api.post("/notice-hooks", { url: `${url}/json` });
  await api.post("/notice-hooks", { url: `${url}/slack`, format: "slack", project: "shop" });
  await api.post("/notice-hooks", { url: `${url}/budgets`, kinds: ["budget_warning"] });
  expect(JSON.stringify(await api.get("/notice-hooks"))).not.toMatch(/whsec_|\/budgets/);

  const requirement = await board.approved({ title: "Ping <!channel> & @here" });
  await (await board.claim()).finish();
  await expect.poll(() => [at("/json").length, at("/slack").length]).toEqual([1, 1]);

  const [{ body, headers }] = at("/json");
  const link = `${api.server.url}/w/${api.slug}/door/${requirement.id}`;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ kind: "door_open", url: link });
  const slack = JSON.parse(at("/slack")[0].body).text;
  expect(slack).toContain(`<${link}|`);
  expect(slack).not.toMatch(/<!channel>|@here/);
  expect(at("/budgets")).toEqual([]);
});

test("a notice names its repository", async () => {
  const api = await newWorkspace();
  const board = await boardOf(api, (await connectForge(api)).project);
  const { url, at } = await startReceiver();
  await api.post("/notice-hooks", { url: `${url}/json` });
  await api.post("/notice-hooks", { url: `${url}/slack`, format: "slack" });

  await board.approved();
  await (await board.claim()).report("fail", { summary: "It broke." });
  await expect.poll(() => [at("/json").length, at("/slack").length]).toEqual([1, 1]);
  expect(JSON.parse(at("/json")[0].body)).toMatchObject({
    project: "shop",
    repository: "acme/shop",
  });
  expect(JSON.parse(at("/slack")[0].body).text).toMatch(/^acme\/shop: REQ-1 /);
});

test("a test notice says how the address answered", async () => {
  const { api } = await newBoard();
  const { url } = await startReceiver();
  const { id } = await api.post("/notice-hooks", { url: `${url}/gone` });
  expect(await api.post(`/notice-hooks/${id}/test`)).toMatchObject({
    sent: false,
    detail: expect.stringContaining("410"),
  });
});
