import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newWorkspace } from "../support/workspace.ts";
import { furnish } from "../workers/console/furnished.ts";
import { witnessedBoard } from "../workers/witness/witnessed.ts";
import {
  addAuthenticator,
  byName,
  flawsOf,
  followLink,
  launch,
  openTab,
  pictures,
} from "./chromium.ts";

let browser = null;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

async function tabOf(api, memberId, options) {
  const { page, faults } = await openTab(browser, options);
  await followLink(page, (await api.post(`/members/${memberId}/invitations`)).url);
  return {
    page,
    faults,
    press: (name) => page.getByRole("button", { name, exact: true }).first().click(),
    follow: (name) => page.getByRole("link", { name, exact: true }).first().click(),
    sees: (text) => page.getByText(text).first().waitFor(),
  };
}

test("a judge signs in, approves an ask, judges it with a passkey and shares the constat", async () => {
  const board = await witnessedBoard({ witness: { passkeyRequired: true } });
  const { api } = board;
  const { page, faults, press, follow, sees } = await tabOf(api, (await api.get("/me")).id);
  await addAuthenticator(page);
  await press("Add a passkey");
  await sees("The passkey is added.");

  await follow("Admin");
  await press("Sign out");
  await page.goto(byName(`${api.server.url}/w/${api.slug}/requirements`));
  await press("Sign in with a passkey");
  await follow("Write an ask");
  await page.getByLabel("Title").fill("Add up the cart");
  await page.getByLabel("Objective").fill("The total is <b>right</b>.");
  await page.getByRole("textbox", { name: "Scope keys" }).fill("shop/cart");
  await page.getByLabel("Criterion 1").fill("It adds up.");
  await page.getByLabel("The test that shows it").first().fill("adds up");
  await press("Save as a draft");
  await press("Approve");
  await sees("The words and the envelope are frozen.");

  const [requirement] = (await api.get("/requirements")).data;
  await board.pass((await board.open(requirement)).head);
  await follow("Go to the verdict");
  await sees("The total is <b>right</b>.");
  await sees("export const n20 = 21;");
  expect(await page.locator("input[name=decision]:checked").count()).toBe(0);
  await page.getByLabel("Accept", { exact: true }).check();
  await press("Confirm with your passkey");

  await sees("With a passkey, bound to this verdict");
  await sees("Signature checked");
  await press("Make a link");
  faults.push(...(await flawsOf(page)));
  const sharedUrl = await page.locator(".copyable code").textContent();
  await page.emulateMedia({ media: "print", colorScheme: "dark" });
  expect(await page.getByRole("button").count()).toBe(0);
  if (pictures)
    await page.screenshot({ path: join(pictures, "constat-printed.png"), fullPage: true });

  const client = await openTab(browser);
  await client.page.goto(sharedUrl);
  await client.page.getByText("Accepted by Admin").waitFor();
  expect([...faults, ...client.faults]).toEqual([]);
});

test("with no script, by keyboard, on a phone, an admin approves feedback", async () => {
  const { api, board, members, stop } = await furnish(await newWorkspace());
  const phone = { javaScriptEnabled: false, viewport: { width: 380, height: 760 } };
  const { page, faults, sees } = await tabOf(api, members.admin.id, phone);
  async function byKeyboard(text) {
    const focused = page.locator(":is(a, button):focus", { hasText: text });
    for (let tabs = 0; tabs < 60 && (await focused.count()) === 0; tabs++)
      await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
  }

  await byKeyboard("Menu");
  await byKeyboard("Feedback");
  await sees("This leaves a fraction of a cent.");
  await byKeyboard("Approve and post");
  await sees("Approved: ");
  const posted = () => board.repo.pull(3).notes.map(({ body }) => body);
  await expect.poll(posted).toEqual([expect.stringContaining("a fraction of a cent")]);
  expect(faults).toEqual([]);

  const developer = await tabOf(api, members.admin.id);
  await developer.follow("Your practice");
  await developer.page.getByLabel("Your question").fill("Why does it matter?");
  await developer.press("Ask");
  await developer.sees("Round at each step.");
  await developer.sees("Your next question");
  expect(developer.faults).toEqual([]);
  await stop();
});

test("a fault in the page's script is reported to the server", async () => {
  const api = await newWorkspace();
  const { page } = await tabOf(api, (await api.get("/me")).id);
  const reported = page.waitForResponse("**/browser-faults");
  await page.evaluate(() => reportError(new TypeError("someone's text")));
  expect((await reported).status()).toBe(204);
});
