// Importing and exporting a standing request of 1,000,000 measurements, and a tenth of it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

import { MISSION_ID, writeExport } from "../e2e/support/big_export.js";
import { program, startStack } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const POINTS = 1000;
const LONGEST_WAIT = "<= 150";

/** `measure(action)` gives the action's seconds, and the longest wait of a writer meanwhile. */
function startProbe(stack) {
  const child = spawn(bench.tool("lock_probe"), [path.join(stack.data, "fleet.db")]);
  async function longestWait() {
    child.stdin.write("?");
    return Number(String((await once(child.stdout, "data"))[0]));
  }
  async function measure(action) {
    await longestWait();
    return { seconds: await bench.seconds(action), waitMs: await longestWait() };
  }
  return { child, measure };
}

/** Returns the importer's peak memory. */
async function importFile(stack, file) {
  const args = ["import", file, "--data", stack.data];
  const child = spawn(program("bandada"), args, { stdio: ["ignore", "ignore", "inherit"] });
  let peak = 0;
  const timer = setInterval(() => {
    try {
      peak = bench.peakMegabytes(child.pid);
    } catch {
      // It has just ended.
    }
  }, 10);
  const [code] = await once(child, "exit");
  clearInterval(timer);
  assert.equal(code, 0);
  return peak;
}

async function download(stack, file) {
  let length = 0;
  for await (const piece of (await fetch(`${stack.url}mission/${MISSION_ID}/export`)).body) {
    length += piece.length;
  }
  assert.equal(length, fs.statSync(file).size, "the export is as long as the imported file");
}

async function send(stack, method, route, body) {
  const reply = await fetch(stack.url + route, { method, body });
  const text = await reply.text();
  assert.ok(reply.ok, text.slice(0, 300));
}

async function withServer(action) {
  const stack = await startStack("up", ["--no-ground"]);
  const probe = startProbe(stack);
  try {
    return await action(stack, probe.measure);
  } finally {
    await bench.end(probe.child);
    await stack.stop();
  }
}

/** To save time, only the smaller mission is also exported four times at once, and deleted. */
function runMission(count, isSmaller) {
  return withServer(async (stack, measure) => {
    const file = path.join(stack.data, "mission.json");
    const fcgiMegabytes = () => bench.peakMegabytes(stack.pid("fcgi"));
    let megabytes;
    writeExport(file, count, POINTS);

    const Import = await measure(async () => (megabytes = await importFile(stack, file)));
    Import.megabytes = megabytes;
    const Export = await measure(() => download(stack, file));
    Export.megabytes = fcgiMegabytes();
    if (isSmaller) {
      const four = await measure(() => Promise.all([1, 2, 3, 4].map(() => download(stack, file))));
      const size = `of ${bench.whole(fs.statSync(file).size / 1e6)} MB each, at once`;
      bench.report("fcgi after four exports, MB", size, fcgiMegabytes(), "<= 50");
      bench.report("Four exports: a writer waits, ms", "", four.waitMs, LONGEST_WAIT);
      const deletion = await measure(() => send(stack, "DELETE", `mission/${MISSION_ID}`));
      const time = `${bench.whole(count)} measurements in ${deletion.seconds.toFixed(1)} s`;
      bench.report("Delete: a writer waits, ms", time, deletion.waitMs, LONGEST_WAIT);
    }
    return { Import, Export };
  });
}

function runSite() {
  const row = (_, i) => `H-${i},${37 + ((i * 7919) % 317) / 1e4},${Math.floor(i / 317) / 1e4}`;
  const body = `name,lat,lon\n${Array.from({ length: 100_000 }, row).join("\n")}`;
  return withServer(async (stack, measure) => {
    for (const [what, ...request] of [
      ["Site import", "POST", "point/import", body],
      ["Site delete", "DELETE", "point?all=1"],
    ]) {
      const { seconds, waitMs } = await measure(() => send(stack, ...request));
      const figures = `100,000 points in ${seconds.toFixed(1)} s`;
      bench.report(`${what}: a writer waits, ms`, figures, waitMs, LONGEST_WAIT);
    }
  });
}

export default async function () {
  const tenth = await runMission(100_000, true);
  const whole = await runMission(1_000_000, false);

  for (const [what, big] of Object.entries(whole)) {
    const small = tenth[what];
    const times = `${big.seconds.toFixed(1)} s against ${small.seconds.toFixed(1)} s`;
    const figures = `${small.megabytes.toFixed(1)} MB at a tenth`;
    bench.report(`${what} of 1,000,000, MB`, figures, big.megabytes, "<= 50");
    bench.report(`${what}: time over a tenth's`, times, big.seconds / small.seconds, "<= 15");
    const waits = `${small.waitMs} ms at a tenth`;
    bench.report(`${what}: a writer waits, ms`, waits, big.waitMs, LONGEST_WAIT);
  }
  await runSite();
}
