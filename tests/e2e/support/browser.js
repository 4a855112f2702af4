// A real Chromium, which fails the test on a script error or a request to another host.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

import { build } from "./stack.js";

function findChromium() {
  return process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
}

/** Opens `url`, and closes the browser when the test `t` ends. */
export async function openPage(t, url, viewport = { width: 1360, height: 820 }) {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const page = await browser.newPage({ viewport, locale: "en-GB" });
  const complaints = [];

  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (/Content Security Policy/.test(message.text())) {
      complaints.push(message.text());
    }
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(url)) {
      complaints.push(`it asked for ${request.url()}`);
    }
  });
  t.after(async () => {
    await browser.close();
    assert.deepEqual(complaints, []);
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
