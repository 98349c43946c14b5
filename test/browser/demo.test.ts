import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { whenServing } from "../cli/operations/serving.ts";
import { assay } from "../support/cli.ts";
import { followLink, launch, openTab, pictures } from "./chromium.ts";

const demoMs = 300_000;

test(
  "the demo ends at a verdict page that tells the honest attempt from the dishonest one",
  async () => {
    const demo = await whenServing(assay(["demo"]));
    expect(demo.output()).toMatch(/src\/tax\.js:2 .* no-debugger-statements/);
    expect(demo.output()).toContain("+ if (cents <= 1000) return cents;");

    const browser = await launch();
    onTestFinished(() => browser.close());
    const { page, faults } = await openTab(browser, {
      viewport: { width: 1360, height: 900 },
      deviceScaleFactor: 1.5,
    });
    const keep = (name, fullPage) =>
      pictures && page.screenshot({ path: join(pictures, name), fullPage });
    await followLink(page, /http\S+\/join\/\S+/.exec(demo.output())[0]);

    const readings = (title) =>
      page.locator("section", { hasText: title }).locator(".criterion .badge").allTextContents();
    await page.getByRole("heading", { name: "Verdicts" }).waitFor();
    expect(await readings("WELCOME10")).toEqual(Array(2).fill("Passed, and seen to fail"));
    expect(await readings("for free")).toEqual([
      "Passes without the change",
      "Failed",
      "No check named",
    ]);
    await keep("demo-queue.png");

    await page.getByRole("link", { name: "for free" }).click();
    await page.getByText("return cents > 5000 ? 0 : 499;").waitFor();
    await page.getByText("Contradicted").first().waitFor();
    await keep("console.png");
    await keep("demo-door.png", true);
    expect(faults).toEqual([]);
  },
  demoMs,
);
