// The console in a real Chromium, which shares the machine with the server and draws without a GPU.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import mqtt from "mqtt";

import { openPage, screenshot, WIDE } from "../e2e/support/browser.js";
import { startStack } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const DRONES = 100;
const POINTS = 2000;
const STATUS_MS = 200;

/** SOAK_MINUTES=60 runs the full hour; the default is a short sample. */
const SOAK_MINUTES = Number(process.env.SOAK_MINUTES ?? 3);

async function withPage(url, use) {
  let close;
  const page = await openPage({ after: (action) => (close = action) }, url);
  const result = await use(page);
  await close();
  return result;
}

/** In a running browser with an empty cache, from the start of loading until a chart has a value. */
async function secondsToOpen(browser, url) {
  const page = await browser.newPage({ viewport: WIDE });
  await page.goto(url, { waitUntil: "commit" });
  const shown = await page.waitForFunction(
    () => document.querySelector(".readout b") && performance.now(),
  );
  const seconds = (await shown.jsonValue()) / 1000;
  // Or loading the detail would slow the next round.
  await page.locator('.charts[aria-busy="false"]').waitFor();
  await page.close();
  return seconds;
}

async function longMission() {
  const stack = await bench.startFilled(1, 1_000_000);
  const times = [];
  await withPage(`${stack.url}health`, async (page) => {
    for (let round = 0; round < 5; round++) {
      times.push(await secondsToOpen(page.context().browser(), `${stack.url}#/missions/1`));
    }
  });
  const figures = times.map((time) => time.toFixed(2)).join(", ");
  bench.report("a million samples opened, s", figures, bench.median(times), "<= 1");
  await stack.stop();
}

async function fillSite(stack) {
  const rows = Array.from({ length: POINTS }, (_, index) => {
    const latitude = 41.8131 + Math.floor(index / 50) * 1e-4;
    return `${latitude.toFixed(7)},${(-2.6535 + (index % 50) * 1e-4).toFixed(7)}`;
  });
  await stack.post("/point/import", `lat,lon\n${rows.join("\n")}`);
  await stack.post("/drone", { droneId: 1 });
  // Mark every point as just measured, so that each has a colour to paint.
  const sql = `INSERT INTO mission (id, state, requested_at) VALUES (999, 'done', 0);
    INSERT INTO mission_point (mission_id, point_id, ordinal, name, latitude, longitude)
      SELECT 999, id, id, name, latitude, longitude FROM point;
    INSERT INTO measurement (mission_id, point_id, drone_id, time, magnitude, value, unit, latitude, longitude, height)
      SELECT 999, id, 1, ${Date.now()}, 'irradiance', 300 + id * 7 % 650, 'W/m2', latitude, longitude, 40 FROM point`;
  execFileSync("sqlite3", ["-cmd", ".timeout 5000", `${stack.data}/fleet.db`, sql]);
}

/** Resolves to a function that stops the fleet. */
async function startFleet(stack) {
  const client = await mqtt.connectAsync(stack.mqttUrl);
  let step = 0;
  const timer = setInterval(() => {
    step++;
    for (let drone = 1; drone <= DRONES; drone++) {
      client.publish(...bench.message(drone, Date.now(), step));
    }
  }, STATUS_MS);
  return () => {
    clearInterval(timer);
    return client.endAsync();
  };
}

function framesASecond(page) {
  return page.evaluate(async () => {
    const start = performance.now();
    let frames = 0;
    for (; performance.now() - start < 10_000; frames++) {
      await new Promise(requestAnimationFrame);
    }
    return frames / 10;
  });
}

async function memoryOf(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("HeapProfiler.collectGarbage");
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  const { nodes } = await session.send("Memory.getDOMCounters");
  return { megabytes: usedSize / 1e6, nodes };
}

async function watchFleet(page) {
  await page
    .locator(".vehicle")
    .nth(DRONES - 1)
    .waitFor();
  const bytes = await page.evaluate(() =>
    performance.getEntries().reduce((sum, { transferSize = 0 }) => sum + transferSize, 0),
  );
  bench.report("before the first view, KB", "", bytes / 1000, "<= 300");

  await sleep(60_000); // for the trails to reach their length
  bench.report("100 drones, 2,000 points, frames/s", "", await framesASecond(page), ">= 30");
  await screenshot(page, "crowd");
  const first = await memoryOf(page);
  await sleep(60_000 * SOAK_MINUTES);
  const last = await memoryOf(page);
  const figures = [first, last].map(
    ({ megabytes, nodes }) => `${megabytes.toFixed(1)} MB, ${nodes} nodes`,
  );
  bench.report(
    `memory after ${SOAK_MINUTES} min / before`,
    figures.join(" to "),
    last.megabytes / first.megabytes,
    "<= 1.1",
  );
}

export default async function () {
  await longMission();

  const stack = await startStack("up", ["--no-ground", "--auto-register"]);
  await fillSite(stack);
  const stopFleet = await startFleet(stack);
  await withPage(stack.url, watchFleet);
  await stopFleet();
  await stack.stop();
}
