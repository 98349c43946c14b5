import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** Set to a folder, to keep a picture of every page. */
export const pictures = process.env.ASSAY_SCREENSHOTS;

function installedChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = process.env.PATH.split(delimiter).flatMap((folder) =>
    names.map((name) => join(folder, name)),
  );
  const found = process.env.ASSAY_CHROMIUM ?? paths.find(existsSync);
  if (!found) throw new Error("Install Chromium, or name it in ASSAY_CHROMIUM.");
  return found;
}

/** Chromium's sandbox will not start as root, and stays on for anyone else. */
export function launch() {
  return chromium.launch({
    executablePath: installedChromium(),
    chromiumSandbox: process.getuid?.() !== 0,
  });
}

/** Passkeys need a host name, so a browser reaches the server as `localhost`. */
export const byName = (url) => url.replace("127.0.0.1", "localhost");

/** A tab in a profile of its own. `faults` gathers its console's errors and what it threw. */
export async function openTab(browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on(
    "console",
    (message) => message.type() === "error" && faults.push(`${page.url()}: ${message.text()}`),
  );
  page.on("pageerror", (error) => faults.push(`${page.url()}: ${error}`));
  return { page, faults };
}

export async function followLink(page, link) {
  await page.goto(byName(link));
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.waitForURL((url) => !url.pathname.startsWith("/join/"));
}

export async function addAuthenticator(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("WebAuthn.enable");
  await session.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
}

/** What axe finds serious or critical, and whether the page is wider than its window. */
export async function flawsOf(page) {
  await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    const spills = document.documentElement.scrollWidth > innerWidth;
    const widest = [...document.querySelectorAll("main *")].findLast(
      (element) => element.getBoundingClientRect().right > innerWidth,
    );
    const flaws = serious.map(
      ({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)} ${nodes[0].any[0]?.message ?? ""}`,
    );
    return [
      ...flaws,
      ...(spills ? [`scrolls sideways at ${widest?.outerHTML.slice(0, 120)}`] : []),
    ].map((flaw) => `${location.pathname} ${flaw}`);
  });
}

/** The controls under 44 px either way. A link within a line of text is as large as its line. */
export function smallTargets(page) {
  return page.evaluate(() => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
    const inText = (one) =>
      getComputedStyle(one).display === "inline" &&
      (one.closest(".meta") ?? one.parentElement).textContent.trim() !== one.textContent.trim();
    const small = [...document.querySelectorAll("a, button, summary, input, select, textarea")]
      .map((one) => (one.matches("[type=checkbox], [type=radio]") && one.closest("label")) || one)
      .filter((one) => one.checkVisibility() && !one.matches(".skip") && !inText(one))
      .filter((one) => {
        const { width, height } = one.getBoundingClientRect();
        return Math.min(width, height) < 43.5;
      });
    const named = small.map(
      ({ localName, className, parentElement: parent }) =>
        `${location.pathname} is too small: ${parent.localName}.${parent.className} > ${localName}.${className}`,
    );
    return [...new Set(named)];
  });
}
