// Starting, stopping and calling the programs wrongly.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";

import { isRunning, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const PARTS = [
  "ingest",
  "field",
  "model",
  "fcgi",
  "ground",
  "vehicle",
  "simulator",
  "dry-run",
  "sky-trial",
  "gdal",
];
const CHILDREN = ["broker", "nginx", "ingest", "field", "fcgi", "ground"];

test("every program has --help and --version, and exits 2 on a wrong call", async () => {
  for (const name of ["bandada", ...PARTS.map((part) => `bandada-${part}`)]) {
    assert.match((await run(name, ["--help"])).stdout, /^Usage: /);
    assert.match((await run(name, ["--version"])).stdout, /^\S+ \d+\.\d+\.\d+\n$/);
    const wrong = await run(name, ["--nonsense"]);
    assert.equal(wrong.code, 2);
    assert.match(wrong.stderr, /--nonsense/);
  }
  assert.match((await run("bandada", ["sim", "--vehicles", "0"])).stderr, /from 1 to \d+, not '0'/);
  assert.match((await run("bandada", ["sim", "--veh", "2"])).stderr, /did you mean --vehicles/);
});

test("a busy port is named", async (t) => {
  const squatter = net.createServer().listen(0, "127.0.0.1");
  t.after(() => squatter.close());
  await once(squatter, "listening");
  const busy = String(squatter.address().port);

  for (const [http, mqtt] of [
    [busy, "0"],
    ["0", busy],
  ]) {
    const result = await run("bandada", [
      "sim",
      "--no-auth",
      "--http-port",
      http,
      "--mqtt-port",
      mqtt,
    ]);
    assert.equal(result.code, 1);
    assert.match(result.stderr, new RegExp(`port ${busy} is in use`));
  }
});

test("a bad site file is named with its line", async (t) => {
  const site = path.join(temporaryFolder(t), "site.csv");
  fs.writeFileSync(site, "latitude,longitude\n37.1,west\n");
  const result = await run("bandada", ["sim", "--no-auth", "--site", site]);
  assert.equal(result.code, 1);
  assert.match(result.stderr, /site\.csv: line 2: the longitude 'west'/);
});

test("each child that dies is restarted", async (t) => {
  const stack = await startStack("up");
  t.after(() => stack.stop());
  for (const name of CHILDREN) {
    await stack.crash(name);
    await stack.waitUntilHealthy();
  }
});

test("Ctrl-C leaves nothing running, and the next start carries on", async (t) => {
  const data = path.join(temporaryFolder(t), "a folder; with $igns");
  const options = ["--vehicles", "2", "--speed", "20"];
  const first = await startStack("sim", options, { data });
  const pids = [...CHILDREN, "vehicle-1", "vehicle-2"].map((name) => first.pid(name));
  let mission;
  try {
    const second = await run("bandada", [
      "up",
      "--no-auth",
      "--data",
      data,
      "--http-port",
      "0",
      "--mqtt-port",
      "0",
    ]);
    assert.match(second.stderr, /bandada is running on this data folder already/);
    assert.ok(pids.every(isRunning));
    await first.post("/mission", [1, 2, 3]);
    mission = await waitFor("a measurement", async () => {
      const report = await first.get("/mission/1");
      return report.measurements.length > 0 && report;
    });
  } finally {
    await first.stop();
  }
  assert.deepEqual(pids.filter(isRunning), []);

  const again = await startStack("sim", options, { data });
  try {
    assert.ok((await again.get("/health")).time > mission.measurements[0].time);
    const finished = await again.waitForMission(1, "done");
    assert.equal(finished.measurements.length, 3);
    assert.deepEqual(finished.measurements[0], mission.measurements[0]);
  } finally {
    await again.stop();
  }
});

test("children do not outlive a supervisor that is killed outright", async (t) => {
  const stack = await startStack("sim", ["--vehicles", "1"], { data: temporaryFolder(t) });
  const pids = [...CHILDREN, "simulator", "vehicle-1"].map((name) => stack.pid(name));
  stack.process.kill("SIGKILL");
  await waitFor("the children to end", () => !pids.some(isRunning));
});
