// An outside program that picks the same ids as the server is refused, and never merged.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it, test } from "node:test";

import { startOwn } from "./support/fixtures.js";
import { checkout, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const T = 1_700_000_000_000;
const SAMPLE = `{"time":${T},"stranger":true}`;
const READING = `{"time":${T},"values":[],"stranger":true}`;

/** Publishes, and waits until the message is stored or rejected. Gives the reject, if any. */
async function offer(stack, mission, task, source) {
  const topic = `d112/telemetry/mission/${mission}/task/${task}/${source}`;
  const earlier = (await stack.get("/reject?limit=1")).rejects[0]?.rejectId ?? 0;
  await stack.publish(topic, source.startsWith("drone") ? SAMPLE : READING);
  const { reject } = await waitFor("the message", async () => {
    const { rejects } = await stack.get("/reject");
    const reject = rejects.find((each) => each.topic === topic && each.rejectId > earlier);
    const { text } = await stack.request("GET", `/telemetry/task/${task}/${source}`);
    return (reject || text.includes("stranger")) && { reject };
  });
  return reject;
}

async function assertTaken(stack, mission, task, source, reason) {
  const reject = await offer(stack, mission, task, source);
  assert.equal(reject?.code, "id_taken");
  assert.match(reject.reason, reason);
}

async function strangersIn(stack, mission) {
  const { telemetry, readings } = await stack.get(`/telemetry/mission/${mission}`);
  return [...telemetry, ...readings].filter(({ stranger }) => stranger).length;
}

describe("after our vehicle has flown mission 1", () => {
  let stack;
  before(async () => {
    stack = await startStack("sim", ["--vehicles", "1", "--speed", "20", "--auto-register"]);
    assert.equal((await stack.post("/mission", { points: [1], dwell: 1 })).missionId, 1);
    await stack.waitForMission(1, "done");
  });
  after(() => stack.stop());

  it("rejects a stranger with the very same ids, also in a replay", async () => {
    await assertTaken(stack, 1, 1, "drone/1", /task 1 of mission 1 holds drone 1/);
    await assertTaken(stack, 1, 1, "sensor/1", /holds sensor 1/);
    await assertTaken(stack, 1, 1, "sensor/7", /is flown by Bandada/);
    assert.equal((await stack.post("/reject/replay")).stored, 0);
    assert.equal(await strangersIn(stack, 1), 0);
    assert.equal((await stack.get("/telemetry/mission/1")).readings.length, 1);
  });

  it("lets a stranger use the id of the vehicle's sensor in a mission of its own", async () => {
    assert.equal(await offer(stack, 200, 50, "sensor/1"), undefined);
    assert.equal(await strangersIn(stack, 200), 1);
    assert.equal(await strangersIn(stack, 1), 0);
  });

  it("lets a program join the mission when it asks to", async () => {
    await stack.post("/drone", { droneId: 25 });
    await stack.post("/sensor", { sensorId: 8 });
    const { taskId } = await stack.post("/task", { missionId: 1, droneId: 25 });
    await stack.patch("/task/1", { sensorIds: [1, 8] });
    assert.equal(await offer(stack, 1, taskId, "drone/25"), undefined);
    assert.equal(await offer(stack, 1, 1, "sensor/8"), undefined);
    await assertTaken(stack, 1, 1, "sensor/1", /holds sensor 1/);
  });

  it("imports a saved query into the mission only if it is from that mission", async (t) => {
    const file = path.join(temporaryFolder(t), "saved.json");
    const saved = await stack.get("/telemetry/task/1/drone/1");
    fs.writeFileSync(file, JSON.stringify(saved));
    assert.match(await stack.cli("import", file), /^Mission 1: 0 samples stored/);

    fs.writeFileSync(
      file,
      JSON.stringify({ ...saved, telemetry: [{ ...saved.telemetry[0], time: T }] }),
    );
    const { code, stderr } = await run("bandada", ["import", file, "--data", stack.data]);
    assert.equal(code, 1);
    assert.match(stderr, /not from the time of this server's mission 1/);
  });

  it("keeps strangers out of the mission on a server that imports it", async (t) => {
    const file = path.join(temporaryFolder(t), "flight.json");
    const other = await startOwn(t, "up", ["--no-ground", "--auto-register"]);
    fs.writeFileSync(file, (await stack.request("GET", "/mission/1/export")).text);
    await other.cli("import", file);
    await assertTaken(other, 1, 1, "drone/1", /flew or imported/);
  });
});

describe("after an upgrade from format 1, whose ground did not mark its messages", () => {
  const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
  let stack;
  before(async () => {
    const data = temporaryFolder();
    // Task 2 of mission 1 was flown at T. Its vehicle was switched off before it was seen to land.
    const input = `${fs.readFileSync(path.join(checkout, "tests/formats/1/fleet.sql"))}
      UPDATE mission SET requested_at = ${T}, finished_at = ${T + 60_000} WHERE id = 1;
      DELETE FROM vehicle_stint WHERE task_id ISNULL;
      UPDATE vehicle_stint SET since = ${T};`;
    execFileSync("sqlite3", [path.join(data, "fleet.db")], { input });
    stack = await startStack("up", ["--no-ground"], { data, owned: true });
  });
  after(() => stack.stop());

  it("stores a message that waited in the broker, and rejects a later stranger", async () => {
    assert.equal(await offer(stack, 1, 2, "drone/1"), undefined);
    assert.equal(await offer(stack, 1, 2, "sensor/1"), undefined);
    const later = `{"time":${T + WEEK_MS}}`;
    await stack.publishAndWait("d112/telemetry/mission/1/task/2/drone/1", later);
    const { rejects } = await stack.get("/reject");
    assert.deepEqual(
      rejects.map(({ code, payload }) => [code, payload]),
      [["id_taken", later]],
    );
  });

  it("imports samples from long after the mission, if the vehicle still had the task", async (t) => {
    const file = path.join(temporaryFolder(t), "box.json");
    const sample = { missionId: 1, taskId: 2, droneId: 1, time: T + WEEK_MS };
    fs.writeFileSync(file, JSON.stringify({ telemetry: [sample] }));
    assert.match(await stack.cli("import", file), /^Mission 1: 1 sample stored/);
  });
});

test("a mission whose id the server picked takes only the tasks that are asked for", async (t) => {
  const stack = await startOwn(t, "up", ["--no-ground", "--auto-register"]);
  assert.equal((await stack.post("/mission", { name: "Ours" })).missionId, 1);
  await stack.assertRefused("POST", "/mission", { missionId: 1 }, 409, /already exists/);
  await assertTaken(stack, 1, 1, "drone/25", /got its id from this server/);

  await stack.post("/drone", { droneId: 25 });
  await stack.post("/task", { taskId: 1, missionId: 1, droneId: 25 });
  assert.equal((await stack.post("/reject/replay")).stored, 1);
});

test("the server picks no id in the range of a bridged site", async (t) => {
  const stack = await startOwn(t, "up", ["--no-ground", "--auto-register"]);
  await stack.token("site", "site-2", "--site", "2");
  await stack.publishAndWait("d112/telemetry/site/2/mission/7/task/7/drone/7", SAMPLE);
  const { missionId } = await stack.post("/mission", { name: "Ours" });
  const { droneId } = await stack.post("/drone", { name: "Ours" });
  const { taskId } = await stack.post("/task", { missionId, droneId });
  assert.ok(Math.max(missionId, droneId, taskId) < 1e9);

  await stack.publishAndWait("d112/telemetry/site/2/mission/8/task/8/drone/8", SAMPLE);
  assert.equal(await strangersIn(stack, 2_000_000_008), 1);
  assert.equal(await strangersIn(stack, missionId), 0);
});
