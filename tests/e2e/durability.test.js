// Ingest loses nothing, whatever happens to it, its broker or its disk.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { flood, prepareFlood, sendFlood } from "./support/flood.js";
import { DRONE_TOPIC, registerExample } from "./support/registry.js";
import { startStack, waitFor } from "./support/stack.js";

const T = 1_700_000_000_000;

async function startRecorder(t, ...flags) {
  const stack = await startStack("up", ["--no-ground", ...flags]);
  t.after(() => stack.stop());
  await registerExample(stack);
  return stack;
}

function numbered(index) {
  return [DRONE_TOPIC, JSON.stringify({ time: T + index, index, note: "x".repeat(100) })];
}

function publishNumbered(stack, first, count) {
  const messages = Array.from({ length: count }, (_, offset) => numbered(first + offset));
  return sendFlood(stack.mqttPort, prepareFlood(messages));
}

async function assertEachStoredOnce(stack, count) {
  await waitFor("the last message", async () => {
    const { telemetry } = await stack.get("/telemetry/task/1/last");
    return telemetry[0]?.index === count - 1;
  });
  const { telemetry } = await stack.get("/telemetry/task/1");
  assert.equal(telemetry.length, count);
  assert.ok(telemetry.every((row, index) => row.index === index));
}

function waitForProblem(stack, problem) {
  return waitFor(`/health to say ${problem}`, async () => {
    const { status, parts } = await stack.get("/health");
    return status === "degraded" && problem.test(parts.ingest.problem);
  });
}

function bytesOnDisk(stack, name = "telemetry.db") {
  return fs.statSync(path.join(stack.data, name)).size;
}

test("each message is stored once, however often ingest is killed under load", async (t) => {
  const stack = await startRecorder(t);
  const rounds = 4;
  const each = 20_000;
  for (let round = 0; round < rounds; round++) {
    await stack.waitUntilHealthy();
    const sent = publishNumbered(stack, round * each, each);
    await stack.waitForIngested(1); // it is killed with the rest on their way
    await stack.crash("ingest");
    await sent;
  }
  await assertEachStoredOnce(stack, rounds * each);
});

test("what waits at the broker outlasts the broker's restart", async (t) => {
  const stack = await startRecorder(t);
  process.kill(stack.pid("ingest"), "SIGSTOP");
  await publishNumbered(stack, 0, 30_000);
  await stack.crash("broker", "SIGTERM");
  process.kill(stack.pid("ingest"), "SIGCONT");
  await assertEachStoredOnce(stack, 30_000);
});

test("a locked database is named on /health, and nothing is acknowledged meanwhile", async (t) => {
  const stack = await startRecorder(t);
  const holder = spawn("sqlite3", [path.join(stack.data, "telemetry.db")]);
  t.after(() => holder.kill());
  holder.stdin.write(".timeout 10000\nBEGIN IMMEDIATE; SELECT 'locked';\n");
  await once(holder.stdout, "data");

  await publishNumbered(stack, 0, 20_000);
  await waitForProblem(stack, /telemetry\.db is locked/);
  await stack.crash("ingest");
  holder.stdin.end("ROLLBACK;\n");
  await assertEachStoredOnce(stack, 20_000);
  await stack.waitUntilHealthy();
});

test("a disk that takes no more is named on /health, and ingest catches up", async (t) => {
  const stack = await startRecorder(t);
  const pid = stack.pid("ingest");
  const limitFiles = (bytes) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);

  limitFiles(500_000);
  await publishNumbered(stack, 0, 20_000);
  await waitForProblem(stack, /the disk/);
  limitFiles("unlimited");
  await assertEachStoredOnce(stack, 20_000);
  assert.equal(stack.pid("ingest"), pid);
});

test("a retained message is one sample, and does not put its drone online", async (t) => {
  const stack = await startRecorder(t);
  await stack.publishAndWait(DRONE_TOPIC, `{"time":${T},"battery":50}`, "--retain");
  assert.equal((await stack.get("/drone/25")).online, true);

  await stack.publishAndWait(DRONE_TOPIC, `{"time":${T + 1},"battery":49}`, "--retain");
  await stack.stop({ keepData: true });
  const fresh = await startStack("up", ["--client-id", "another"], {
    data: stack.data,
    owned: true,
  });
  t.after(() => fresh.stop());
  await fresh.waitForIngested(1);
  assert.equal((await fresh.get("/telemetry/task/1")).telemetry.length, 2);
  assert.deepEqual(await fresh.get("/drone/25"), {
    droneId: 25,
    name: "Lark",
    online: false,
    battery: 49,
    time: T + 1,
  });
});

test("clients that stop reading hold up neither ingest, its log nor other requests", async (t) => {
  const stack = await startRecorder(t);
  await flood(stack, 50_000, numbered);
  const requests = Array.from({ length: 20 }, () =>
    http.get(new URL("telemetry/task/1", stack.url)),
  );
  await Promise.all(requests.map((request) => once(request, "response")));

  const bulky = (index) => [DRONE_TOPIC, `{"time":${T - 1 - index},"note":"${"x".repeat(800)}"}`];
  await flood(stack, 80_000, bulky);
  requests.forEach((request) => request.destroy());
  assert.ok(bytesOnDisk(stack) > 65e6);
  assert.ok(bytesOnDisk(stack, "telemetry.db-wal") < 46e6);
});

test("retention by age deletes old samples and keeps the rest", async (t) => {
  const stack = await startRecorder(t, "--retention-days", "1");
  const hourMs = 3_600_000;
  const now = Date.now();
  await flood(stack, 10_000, (index) => [DRONE_TOPIC, `{"time":${now - 25 * hourMs + index}}`]);
  await stack.publishAndWait(DRONE_TOPIC, `{"time":${now - 23 * hourMs}}`);
  const rows = await waitFor("the old to go", async () => {
    const { telemetry } = await stack.get("/telemetry/task/1");
    return telemetry.length <= 1 && telemetry;
  });
  assert.equal(rows[0].time, now - 23 * hourMs);
});

test("retention by size keeps the newest, and gives the space back", async (t) => {
  const stack = await startRecorder(t, "--retention-mb", "2");
  await flood(stack, 60_000, numbered);
  const rows = await waitFor("the file to shrink", async () => {
    const { telemetry } = await stack.get("/telemetry/task/1");
    // Pruning can overtake a reply that is on its way.
    const isSettled = telemetry[0].index === 60_000 - telemetry.length;
    return isSettled && telemetry.length < 17_000 && bytesOnDisk(stack) < 2.7e6 && telemetry;
  });
  assert.ok(rows.length > 8_000);
  assert.ok(rows.every((row, place) => row.index === 60_000 - rows.length + place));
});

test("a size limit set later makes room from rejects and arrivals before samples", async (t) => {
  const stack = await startRecorder(t);
  await flood(stack, 30_000, (index) => [DRONE_TOPIC, `{"time":${T + index}}`]);
  await flood(stack, 50, (index) => [`d112/telemetry/${index}`, "x".repeat(60_000)]);
  await stack.stop({ keepData: true });

  const limited = await startStack("up", ["--retention-mb", "1"], {
    data: stack.data,
    owned: true,
  });
  t.after(() => limited.stop());
  await waitFor("the file to shrink", () => bytesOnDisk(limited) < 1.4e6);
  assert.equal((await limited.get("/telemetry/task/1")).telemetry.length, 30_000);
  assert.equal((await limited.get("/reject")).rejects.length, 2);
});

test("a message that waited at the broker does not put its drone online", async (t) => {
  const stack = await startRecorder(t);
  const pid = stack.pid("ingest");
  process.kill(pid, "SIGSTOP");
  await stack.publish(DRONE_TOPIC, `{"time":${Date.now() - 60_000}}`);
  await stack.crash("ingest");
  await waitFor("the sample", async () => (await stack.get("/drone/25")).time);
  assert.equal((await stack.get("/drone/25")).online, false);
});
