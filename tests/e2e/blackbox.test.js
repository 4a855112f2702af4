// What a vehicle records, and how it fills the holes in a mission's history.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { waitForVehicle } from "./support/controller.js";
import { run, startStack, waitFor } from "./support/stack.js";

function entriesOf(file) {
  const text = execFileSync(
    "sqlite3",
    ["-json", "-cmd", ".timeout 5000", file, "SELECT * FROM entry"],
    { maxBuffer: 1e8 },
  );
  return JSON.parse(String(text) || "[]");
}

function longestGap(samples) {
  return Math.max(...samples.slice(1).map(({ time }, index) => time - samples[index].time));
}

async function startOne(t, speed, ...flags) {
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", speed, ...flags]);
  t.after(() => stack.stop());
  return { stack, box: (number) => path.join(stack.data, `vehicle-1/blackbox/00000${number}.db`) };
}

test("a gap is filled over the radio, and an import adds only what is missing", async (t) => {
  const { stack, box } = await startOne(t, "10", "--loss", "0.1");
  await stack.post("/mission", [20]);
  const { time } = await waitForVehicle(stack, 1, "to fly", ({ position }) => position.height > 20);
  const ground = stack.pid("ground");
  process.kill(ground, "SIGSTOP");
  await waitFor("a gap", () => entriesOf(box(1)).at(-1).time > time + 8000).finally(() =>
    stack.crash("ground"),
  );
  const { telemetry } = await stack
    .waitForMission(1, "done")
    .then(() => stack.get("/telemetry/mission/1"));
  assert.ok(telemetry.at(-1).time > time + 10_000);
  assert.ok(longestGap(telemetry) < 3000, `a hole of ${longestGap(telemetry)} ms`);

  await waitFor(
    "the last batch",
    async () => entriesOf(box(1)).at(-1).time > telemetry.at(-1).time,
  );
  const lines = (await run("bandada", ["blackbox", "export", box(1), "--json"])).stdout
    .trim()
    .split("\n");
  const entries = lines.map((line) => JSON.parse(line));
  for (const kind of ["telemetry", "order", "log"]) {
    assert.ok(
      entries.some((entry) => entry.kind === kind),
      kind,
    );
  }
  const recorded = new Map(entries.map(({ telemetry }) => [telemetry?.time, telemetry]));
  for (const sample of telemetry) {
    assert.deepEqual({ ...sample, ...recorded.get(sample.time) }, sample);
    assert.ok(recorded.has(sample.time));
  }

  await stack.cli("blackbox", "import", box(1));
  const once = (await stack.get("/telemetry/mission/1")).telemetry;
  assert.ok(once.length > telemetry.length * 1.02);
  assert.equal(new Set(once.map(({ time }) => time)).size, once.length);
  await stack.cli("blackbox", "import", box(1));
  assert.deepEqual((await stack.get("/telemetry/mission/1")).telemetry, once);

  const { stdout } = await run("bandada", ["blackbox", "export", box(1)]);
  assert.match(stdout, /uptimeMs,kind,text\r\n/);
  const wrong = await run("bandada", ["blackbox", "export", path.join(stack.data, "fleet.db")]);
  assert.deepEqual([wrong.code, /black box/.test(wrong.stderr)], [1, true]);
});

test("a gap in which the vehicle's program was restarted is filled from its last file", async (t) => {
  const { stack, box } = await startOne(t, "10");
  const statuses = () => entriesOf(box(1)).filter(({ kind }) => kind === "telemetry");
  await stack.post("/mission", [20]);
  await waitForVehicle(stack, 1, "to fly", ({ position }) => position.height > 10);
  const { time } = await stack.get("/drone/1");
  process.kill(stack.pid("ground"), "SIGSTOP");
  await waitFor("a gap", () => statuses().at(-1).time > time + 5000)
    .then(() => stack.crash("vehicle-1"))
    .finally(() => stack.crash("ground"));

  const missed = statuses()
    .slice(-10)
    .map(({ text }) => ({ missionId: 1, taskId: 1, droneId: 1, ...JSON.parse(text) }));
  const route = `/telemetry/mission/1?start=${missed[0].time}&end=${missed.at(-1).time}`;
  await waitFor("the backfill", async () => (await stack.get(route)).telemetry.length >= 10);
  assert.deepEqual((await stack.get(route)).telemetry, missed);
});

test("a black box survives kill -9, and the newest three files are kept", async (t) => {
  const { stack, box } = await startOne(t, "1");
  for (const number of [1, 2, 3]) {
    await waitFor("a batch", async () => {
      const { stdout } = await run("bandada", ["blackbox", "export", box(number)]);
      return stdout.includes("telemetry");
    });
    const { time } = await stack.get("/drone/1");
    await stack.crash("vehicle-1");
    // The second that is promised, and one more for a machine that runs many tests at once.
    const last = entriesOf(box(number)).findLast(({ kind }) => kind === "telemetry");
    assert.ok(last.time > time - 2000, `${time - last.time} ms are missing`);
  }
  await waitFor("the fourth", () => fs.existsSync(box(4)));
  await waitFor("the list", async () => {
    const names = (await stack.cli("blackbox", "list")).match(/\d+\.db/g);
    return String(names) === "000002.db,000003.db,000004.db";
  });
});

test("a disk that fails does not stop a flight", async (t) => {
  const { stack, box } = await startOne(t, "20");
  await waitFor("a box", () => fs.existsSync(box(1)) && fs.statSync(box(1)).size > 20_000);
  execFileSync("prlimit", ["--pid", String(stack.pid("vehicle-1")), "--fsize=20000"]);
  await waitFor("the warning", () => /black box cannot be written/.test(stack.logs()));
  await stack.post("/mission", [3]);
  assert.equal((await stack.waitForMission(1, "done")).measurements.length, 1);
});
