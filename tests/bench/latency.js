// From a drone's publishing to the event in a real Chromium, with 1,000 drones at 5 Hz.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import mqtt from "mqtt";

import { openPage } from "../e2e/support/browser.js";
import { waitFor } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const DRONES = 1000;
const MESSAGES_A_MS = 5;
const COUNT = 100_000;

function listenInPage() {
  window.delays = [];
  const source = new EventSource("events");
  source.addEventListener("telemetry", ({ data }) =>
    window.delays.push(Date.now() - JSON.parse(data).time),
  );
  return new Promise((resolve) => (source.onopen = resolve));
}

async function publishSteadily(stack) {
  const client = await mqtt.connectAsync(stack.mqttUrl);
  const start = performance.now();
  client.stream.setNoDelay(true);
  for (let sent = 0; sent < COUNT; await sleep(1)) {
    for (; sent < Math.min(COUNT, (performance.now() - start) * MESSAGES_A_MS); sent++) {
      client.publish(...bench.message((sent % DRONES) + 1, Date.now(), sent), { qos: 1 });
    }
  }
  await client.endAsync();
}

export default async function () {
  const stack = await bench.startFilled(DRONES, 100);
  const cleanUps = [];
  const page = await openPage({ after: (cleanUp) => cleanUps.push(cleanUp) }, stack.url);
  await page.goto(`${stack.url}health`); // the same origin, without the console's own work
  await page.evaluate(listenInPage);
  await publishSteadily(stack);
  await waitFor("every event", () =>
    page.evaluate((count) => window.delays.length >= count, COUNT),
  );

  const delays = (await page.evaluate(() => window.delays)).sort((a, b) => a - b);
  assert.equal(delays.length, COUNT);
  bench.report(
    "publish to browser, 99%, ms",
    `median ${bench.median(delays)}, worst ${delays.at(-1)} ms`,
    delays[COUNT * 0.99],
    "<= 50",
  );
  await cleanUps[0]();
  await stack.stop();
}
