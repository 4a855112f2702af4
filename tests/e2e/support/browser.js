// A real Chromium, which fails the test on a script error or a request to another host.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";

import { build } from "./stack.js";

/** The headless shell is Chromium without its own windows, which cost more than most pages do. */
function findChromium() {
  return (
    process.env.CHROMIUM ??
    execFileSync("which", ["chromium-headless-shell"], { encoding: "utf8" }).trim()
  );
}

export const WIDE = { width: 1360, height: 820 };
export const NARROW = { width: 390, height: 800 };

let isShared = false;
let sharedBrowser;

/** Starts Chromium only once for the enclosing `describe`. Each page has cookies of its own. */
export function shareBrowser() {
  before(() => (isShared = true));
  after(async () => {
    await sharedBrowser?.close();
    [isShared, sharedBrowser] = [false, undefined];
  });
}

/** Opens `url`, and closes it when the test `t` ends. `options` are those of a new page. */
export async function openPage(t, url, options) {
  const browser = sharedBrowser ?? (await chromium.launch({ executablePath: findChromium() }));
  sharedBrowser = isShared ? browser : undefined;
  const page = await browser.newPage({ viewport: WIDE, locale: "en-GB", ...options });
  const [base] = url.split("#");
  const complaints = [];

  page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (/Content Security Policy/.test(message.text())) {
      complaints.push(message.text());
    }
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(base)) {
      complaints.push(`it asked for ${request.url()}`);
    }
  });
  t.after(async () => {
    await (isShared ? page.context() : browser).close();
    assert.deepEqual([...new Set(complaints)], []);
  });
  await page.goto(url);
  return page;
}

/** Saves screenshots/NAME.png in the build folder, for people to look at. */
export async function screenshot(page, name) {
  const folder = path.join(build, "screenshots");
  fs.mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: path.join(folder, `${name}.png`) });
}

export function press(within, name) {
  return within.getByRole("button", { name, exact: true }).click();
}

/** Presses a risky button, and then the button that confirms it. */
export async function pressAndConfirm(page, name, action) {
  await press(page, name);
  await press(page.getByRole("alertdialog"), action);
}

export function sectionOf(page, name) {
  return page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
}

/** Clicks the map at these shares of its width and height. */
export async function clickMap(page, across, down) {
  const { x, y, width, height } = await page.locator(".map").boundingBox();
  await page.mouse.click(x + across * width, y + down * height);
}

/** Fails if axe-core finds something serious, or if the page scrolls sideways. */
export async function assertAccessible(page, where) {
  const axe = createRequire(import.meta.url)("axe-core");
  await page.evaluate(`globalThis.axe || (() => { ${axe.source} })(); null`);
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run({ resultTypes: ["violations"] }),
  );
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${where}: ${id} at ${nodes[0].html} ${nodes[0].failureSummary}`);
  assert.deepEqual(findings, []);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${where} is ${overflow} px too wide`);
}
