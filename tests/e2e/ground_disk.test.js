// The real ground, while fleet.db is locked, the disk is full or stuck, or ingest loses messages.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { describe, test } from "node:test";

import { SlowDisk } from "./support/slow_disk.js";
import { startStack, waitFor } from "./support/stack.js";

const LONG_MISSION = { points: [1, 2], dwell: 300 };

async function startSim(t, options) {
  const stack = await startStack("sim", ["--vehicles", "2", "--speed", "15"], options);
  t.after(() => stack.stop());
  return stack;
}

// The command line asks only the ground, so this works whatever the database is doing.
function waitForFleet(stack, pattern) {
  return waitFor(`both vehicles to match ${pattern}`, async () => {
    const lines = (await stack.cli("fleet").catch(() => "")).split("\n");
    return lines.filter((line) => pattern.test(line)).length === 2;
  });
}

async function takeOff(stack) {
  const { missionId } = await stack.post("/mission", LONG_MISSION);
  await waitForFleet(stack, /(ONROUTE|MEASURING) at [1-9]\d m/);
  return missionId;
}

function waitForAudit(stack, words) {
  return waitFor(`the audit log to have ${words}`, async () => {
    const { audits } = await stack.get(`/audit?q=${encodeURIComponent(words)}`);
    return audits.length > 0 && audits;
  });
}

function waitForProblem(stack, pattern) {
  return waitFor(`/health to say ${pattern}`, async () => {
    const { json } = await stack.request("GET", "/health");
    return pattern.test(json.parts?.ground.problem);
  });
}

const HELD_AND_DOWN = /is held by an operator\. Last report: Landed/;

describe("the ground", { concurrency: true }, () => {
  test("stops the fleet while fleet.db is locked, and stores that afterwards", async (t) => {
    const stack = await startSim(t);
    const missionId = await takeOff(stack);
    const holder = spawn("sqlite3", [path.join(stack.data, "fleet.db")]);
    t.after(() => holder.kill());
    holder.stdin.write(".timeout 60000\nBEGIN EXCLUSIVE; SELECT 'locked';\n");
    await once(holder.stdout, "data");

    assert.match(await stack.cli("pause", `${missionId}`), /is paused/);
    await stack.publish("d112/command", '{"command":"recall","all":true}');
    assert.match(await stack.cli("abort", `${missionId}`), /is aborted/);
    await waitForFleet(stack, HELD_AND_DOWN);
    const unlockedAt = Date.now();
    holder.stdin.end("ROLLBACK;\n");

    for (const words of ["bandada pause", "MQTT  d112/command", "bandada abort"]) {
      const [entry, ...others] = await waitForAudit(stack, words);
      assert.ok(entry.time <= unlockedAt && !entry.refusal);
      assert.deepEqual(others, []);
    }
    await stack.waitForMission(missionId, "aborted");

    const forged = { command: "release", all: true, audit: { actor: "Ana", action: "forged" } };
    await stack.publish("d112/command", JSON.stringify(forged));
    const [entry] = await waitForAudit(stack, "forged");
    assert.equal(entry.actor, "MQTT");
    assert.match(entry.refusal, /no field 'audit'/);
  });

  test("keeps a recall from a full disk through a crash", async (t) => {
    const stack = await startSim(t);
    await takeOff(stack);
    // This leaves room for the start of the command log, and for no page of fleet.db.
    execFileSync("prlimit", [`--pid=${stack.pid("ground")}`, "--fsize=4096:"]);
    await stack.post("/fleet/recall");
    await waitForProblem(stack, /the disk/);
    await waitForFleet(stack, HELD_AND_DOWN);

    // The vehicles restart too, so that only the command log knows of the recall.
    process.kill(stack.pid("ground"), "SIGSTOP");
    await Promise.all([stack.crash("vehicle-1"), stack.crash("vehicle-2")]);
    await stack.crash("ground");
    await waitForFleet(stack, HELD_AND_DOWN);
    assert.equal((await waitForAudit(stack, "/fleet/recall")).length, 1);
  });

  test("names a stuck disk, and keeps a recall that came behind a stuck sync", async (t) => {
    const disk = new SlowDisk(t);
    const stack = await startSim(t, { env: disk.env });
    await takeOff(stack);
    disk.set("bandada-ground", "sync", "block");
    // The command log's sync is left waiting, and the next command must still reach the file.
    await stack.cli("release", "1");
    await waitFor("both threads to be stuck", () => disk.hits("bandada-ground", "sync") === 2);
    await stack.cli("recall", "all");
    await waitForFleet(stack, HELD_AND_DOWN);
    await waitForProblem(stack, /is stuck/);

    process.kill(stack.pid("ground"), "SIGSTOP");
    disk.mend();
    await stack.crash("ground");
    await waitForFleet(stack, HELD_AND_DOWN);
    assert.equal((await waitForAudit(stack, "bandada recall")).length, 1);
  });

  test("makes good the readings and tracks that die with ingest and the broker", async (t) => {
    const stack = await startSim(t);
    process.kill(stack.pid("ingest"), "SIGSTOP");
    const { missionId } = await stack.post("/mission", { points: [1, 2], dwell: 1 });
    const mission = await stack.waitForMission(missionId, "done");
    await Promise.all([stack.crash("broker"), stack.crash("ingest")]);

    await waitFor("both readings", async () => {
      const { readings } = await stack.get(`/telemetry/mission/${missionId}`);
      return readings.length === 2;
    });
    for (const { taskId } of mission.tasks) {
      await waitFor(`the track of task ${taskId}, from its pad and back`, async () => {
        const { telemetry } = await stack.get(`/telemetry/task/${taskId}`);
        const heights = telemetry.map((row) => row.position.height);
        const isReturning = (row) => row.mode === "RETURNING" && row.position.height > 30;
        return heights[0] < 10 && telemetry.some(isReturning) && heights.at(-1) < 1;
      });
    }
  });
});
