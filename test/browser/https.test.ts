import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorkspace } from "../support/api.ts";
import { startServer } from "../support/runtime.ts";
import { newBoard } from "../workers/ledger/board.ts";
import { addAuthenticator, followLink, launch, openTab } from "./chromium.ts";
import { startProxy } from "./proxy.ts";

let [browser, proxy, server] = [];
beforeAll(async () => {
  [browser, proxy] = await Promise.all([launch(), startProxy()]);
  server = await startServer({ variables: { ASSAY_PUBLIC_URL: proxy.url } });
  proxy.target = server.url;
});
afterAll(async () => {
  await browser?.close();
  proxy?.stop();
  await server?.stop();
});

const invitation = async (api) =>
  (await api.post(`/members/${(await api.get("/me")).id}/invitations`)).url;

test("behind an HTTPS proxy, a judge joins, signs in with a passkey and confirms a verdict", async () => {
  const board = await newBoard({}, await createWorkspace(server));
  const { api } = board;
  await api.patch("/projects/shop/witness", { passkeyRequired: true });
  const requirement = await board.approved();
  await (await board.claim()).finish();
  await board.reaches(requirement, "validating");

  const { page, faults } = await openTab(browser, { ignoreHTTPSErrors: true });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await addAuthenticator(page);
  await followLink(page, await invitation(api));
  expect(await page.context().cookies()).toMatchObject([
    { name: "__Host-assay_session", secure: true, httpOnly: true },
  ]);
  await press("Add a passkey");
  await page.getByText("The passkey is added.").waitFor();

  await page.goto(`${proxy.url}/w/${api.slug}/account`);
  await press("Sign out");
  await page.getByText("You are signed out.").waitFor();
  await page.goto(`${proxy.url}/w/${api.slug}/door/${requirement.id}`);
  await press("Sign in with a passkey");
  await page.getByLabel("Accept", { exact: true }).check();
  await press("Confirm with your passkey");
  await page.getByText("With a passkey, bound to this verdict").waitFor();
  expect(new URL(page.url()).origin).toBe(proxy.url);
  expect(faults).toEqual([]);
});

test("a double click on an invitation signs in, though the first reply is dropped", async () => {
  const api = await createWorkspace(server);
  const { page } = await openTab(browser, { ignoreHTTPSErrors: true });
  await page.goto(await invitation(api));

  // The second click comes once the server has spent the link, and before its reply is passed on.
  proxy.holdNextPost = true;
  await page.evaluate(() => {
    const button = document.querySelector("main button");
    fetch("/held").then(() => button.click());
    button.click();
  });
  await page.getByText("You are in.").waitFor();
  expect(proxy.holdNextPost).toBe(false);
});
