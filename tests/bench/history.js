// A long history as JSON: ours through nginx, and the peer's straight from Node.js.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { prepareFlood, sendFlood } from "../e2e/support/flood.js";
import { waitFor } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const ROWS = 500_000;

async function rowsASecond(base) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const args = ["-sf", "-o", "/dev/null", "-w", "%{size_download}", `${base}telemetry/task/1`];
    times.push(
      await bench.seconds(() => assert.ok(Number(execFileSync("curl", args)) > 200 * ROWS)),
    );
  }
  return ROWS / bench.median(times);
}

export default async function () {
  const stack = await bench.startFilled(1, 1);
  const peer = await bench.startPeer(stack);
  const messages = Array.from({ length: ROWS }, (_, step) =>
    bench.message(1, 1_700_000_000_200 + 200 * step, step),
  );
  await sendFlood(stack.mqttPort, prepareFlood(messages));
  await stack.waitForIngested(ROWS);
  await waitFor("the peer", async () => (await peer.stored()) === ROWS);

  const ours = await rowsASecond(stack.url);
  const theirs = await rowsASecond(peer.url);
  const memory = `; fcgi peaked at ${bench.peakMegabytes(stack.pid("fcgi")).toFixed(1)} MB`;
  bench.report(
    "history rate / peer's",
    `ours ${bench.whole(ours)}, peer ${bench.whole(theirs)} rows/s${memory}`,
    ours / theirs,
    ">= 3",
  );
  await bench.end(peer.child);
  await stack.stop();
}
