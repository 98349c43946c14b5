import { afterAll, beforeAll, expect, test } from "vitest";
import { newBoard } from "../workers/ledger/board.ts";
import { byName, flawsOf, followLink, launch, openTab } from "./chromium.ts";

let browser = null;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

const [wide, narrow] = [
  { width: 1360, height: 860 },
  { width: 380, height: 760 },
];

async function seated(options) {
  const board = await newBoard();
  const { api } = board;
  const { page } = await openTab(browser, options);
  await followLink(page, (await api.post(`/members/${(await api.get("/me")).id}/invitations`)).url);
  return {
    board,
    page,
    open: (path) => page.goto(`${byName(api.server.url)}/w/${api.slug}${path}`),
    async tabTo(control) {
      for (let tabs = 0; tabs < 80; tabs++) {
        if (await control.evaluate((one) => one === document.activeElement)) return;
        await page.keyboard.press("Tab");
      }
      throw new Error(`the keyboard does not reach ${control}`);
    },
  };
}

test.each([
  ["light", wide],
  ["dark", wide],
  ["light", narrow],
  ["dark", narrow],
])(
  "by keyboard, %s at %o, a refused form is mended and its key is saved",
  async (colorScheme, viewport) => {
    const { board, page, open, tabTo } = await seated({ colorScheme, viewport });
    await open("/models");
    const name = page.getByLabel("Your name for it");
    const typed = {
      "Your name for it": "Not So",
      Address: board.api.server.url,
      "provider's name": "m",
      "API key": "sk-typed",
    };
    for (const [label, text] of Object.entries(typed)) {
      await tabTo(page.getByLabel(label));
      await page.keyboard.insertText(text);
    }
    await page.keyboard.press("Enter");

    await page.locator("label:has(:focus[aria-invalid])", { hasText: "Use up to 63" }).waitFor();
    expect(await flawsOf(page)).toEqual([]);
    await name.press("ControlOrMeta+a");
    await page.keyboard.insertText("main");
    await page.keyboard.press("Enter");
    await page.getByText("The model is added.").waitFor();
    expect((await board.api.get("/models")).data).toMatchObject([
      { slug: "main", hasApiKey: true },
    ]);
    await page.context().close();
  },
);

test("a live page goes on updating with a fold open, and keeps the fold and the focus", async () => {
  const { board, page, open, tabTo } = await seated({ colorScheme: "dark", viewport: narrow });
  await open(`/requirements/${(await board.approved()).id}`);
  const fold = page.locator("summary", { hasText: "Attach text" });
  await fold.click();
  await tabTo(fold);

  await board.claim();
  await page.locator(".lead .badge", { hasText: "Building" }).waitFor();
  expect(await page.locator("details[open] > summary:focus").textContent()).toBe("Attach text");
  await page.context().close();
});

test("recording a look keeps the reason and the decision that were being given", async () => {
  const { board, page, open } = await seated();
  const requirement = await board.approved();
  await (await board.claim()).finish();
  await board.reaches(requirement, "validating");
  await open(`/door/${requirement.id}`);

  const reason = page.locator("textarea[name=reason]");
  await reason.fill(`${await reason.inputValue()}\nMy own words.`);
  await page.getByLabel("Accept", { exact: true }).check();
  await page.getByText("Record your own look").click();
  await page.getByLabel("What you tried").fill("I tried it.");
  await page.getByRole("button", { name: "Record", exact: true }).click();
  await page.getByText("Your look is part of the evidence.").waitFor();
  await page.waitForLoadState();

  await page.getByRole("button", { name: "Seal the verdict" }).click();
  await page.getByText("Accepted and sealed.").waitFor();
  const [verdict] = (await board.api.get(`/requirements/${requirement.id}/verdicts`)).data;
  expect(verdict.reason).toMatch(/\nMy own words\.$/);
});
