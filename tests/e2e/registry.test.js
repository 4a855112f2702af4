// Changing and deleting the registry, rejects and their replay, and the settings.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it, test } from "node:test";

import { startOwn } from "./support/fixtures.js";
import { flood } from "./support/flood.js";
import { registerTask } from "./support/registry.js";
import { freePort, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const T = 1_700_000_000_000;
const SAMPLE = `{"time":${T}}`;
const READING = `{"time":${T},"values":[]}`;

describe("the registry", () => {
  let stack;
  before(async () => {
    stack = await startStack("up");
  });
  after(() => stack.stop());

  it("changes only the fields that are given", async () => {
    await stack.post("/camera", { cameraId: 1, name: "Nose", streamUrl: "rtsp://a" });
    assert.deepEqual(await stack.patch("/camera/1", { streamUrl: "rtsp://b" }), {
      cameraId: 1,
      name: "Nose",
      streamUrl: "rtsp://b",
    });
    assert.equal((await stack.patch("/camera/1", { name: null })).name, undefined);
    await stack.assertRefused("PATCH", "/camera/1", { cameraId: 2 }, 400, /id cannot be changed/);
    await stack.assertRefused("PATCH", "/sensor/9", {}, 404, /no sensor 9/);

    await registerTask(stack, 1);
    assert.equal((await stack.patch("/mission/1", { name: "Dawn" })).name, "Dawn");
    const task = await stack.patch("/task/1", { cameraIds: [1] });
    assert.deepEqual([task.sensors.length, task.cameras[0].streamUrl], [1, "rtsp://b"]);
    await stack.assertRefused("DELETE", "/camera/1", undefined, 409, /part of a task/);
  });

  it("lets a task change until its samples depend on it", async () => {
    const topics = await registerTask(stack, 2);
    await registerTask(stack, 20);
    await stack.publishAndWait(topics.sensor, READING);
    assert.equal((await stack.patch("/task/2", { droneId: 20 })).drone.droneId, 20);
    await stack.assertRefused("PATCH", "/task/2", { sensorIds: [] }, 409, /samples from sensor 2/);
    await stack.assertRefused("PATCH", "/task/2", { missionId: 20 }, 409, /in mission 2/);
    assert.equal((await stack.get("/task/2")).missionId, 2);
  });

  it("deletes a mission with its tasks and samples, which a reused id does not inherit", async () => {
    const topics = await registerTask(stack, 3);
    await flood(stack, 5000, (index) => [topics.drone, `{"time":${T + index}}`]);
    for (const route of ["/mission/3", "/drone/3", "/sensor/3"]) {
      assert.equal((await stack.request("DELETE", route)).status, 204);
      await stack.assertRefused("GET", route, undefined, 404, /there is no/);
    }
    await stack.assertRefused("GET", "/telemetry/task/3/last", undefined, 404, /no task 3/);
    await stack.publishAndWait(topics.drone, SAMPLE);
    assert.equal((await stack.get("/reject")).rejects[0].code, "unknown_task");

    await registerTask(stack, 3);
    await stack.publishAndWait(topics.drone, SAMPLE);
    assert.equal((await stack.get("/telemetry/mission/3")).telemetry.length, 1);
    assert.equal((await stack.get("/mission/3")).events.length, 1);
    await stack.request("DELETE", "/task/3");
    assert.deepEqual((await stack.get("/telemetry/mission/3")).telemetry, []);
  });

  it("keeps a mission that is still to be flown", async () => {
    await stack.post("/point/import", "id,lat,lon\n1,37,-2");
    await stack.post("/mission", { missionId: 50, points: [1] });
    await stack.assertRefused("DELETE", "/mission/50", undefined, 409, /is queued/);
  });

  it("pages and filters its lists", async (t) => {
    const stack = await startOwn(t, "up");
    for (const id of [1, 2, 3]) {
      await registerTask(stack, id);
    }
    await stack.patch("/task/2", { droneId: 1 });
    await stack.post("/mission", { missionId: 50, points: [{ latitude: 37, longitude: -2 }] });
    const idsOf = async (name, query) => {
      const ids = [];
      for (let cursor = ""; cursor !== undefined;) {
        const page = await stack.get(`/${name}?${query}${cursor}`);
        ids.push(...page[`${name}s`].map((entry) => entry[`${name}Id`]));
        cursor = page.next && `&cursor=${page.next}`;
      }
      return ids;
    };
    for (const id of [101, 102, 103, 104, 105]) {
      await stack.post("/sensor", { sensorId: id, name: id % 2 ? "Pyranometer 100%" : "Vane" });
    }
    assert.deepEqual(await idsOf("sensor", "limit=2&q=pyrano"), [101, 103, 105]);
    assert.deepEqual(await idsOf("sensor", "q=V%25"), []);
    assert.deepEqual(await idsOf("mission", "limit=1"), [50, 3, 2, 1]);
    assert.deepEqual(await idsOf("mission", "state=external&droneId=1&limit=1"), [2, 1]);
    assert.deepEqual(await idsOf("task", "limit=1&droneId=1&sensorId=2"), [2]);
    await stack.assertRefused("GET", "/mission?state=lost", undefined, 400, /one of: queued/);
  });

  it("replays rejects once their task is registered", async () => {
    await stack.assertRefused("DELETE", "/reject/", undefined, 400, /give an id, or add \?all/);
    await stack.request("DELETE", "/reject?all");
    const topic = "d112/telemetry/mission/7/task/7/drone/7";
    await flood(stack, 4500, (index) => [topic, `{"time":${T + index}}`]);
    await stack.publishAndWait(topic, `{"time":${T},"filler":"${"x".repeat(70_000)}"}`);
    const [oversize, latest] = (await stack.get("/reject?limit=2")).rejects;
    assert.match(oversize.reason, /limit is 64 KiB/);
    assert.ok(oversize.size > 70_000 && oversize.payload.length === 1024);

    await registerTask(stack, 7);
    const one = await stack.post(`/reject/${latest.rejectId}/replay`);
    assert.deepEqual(one, { stored: 1, duplicates: 0, rejected: 0 });
    assert.deepEqual(await stack.post("/reject/replay"), {
      stored: 4499,
      duplicates: 0,
      rejected: 1,
    });
    assert.equal((await stack.get("/telemetry/task/7")).telemetry.length, 4500);
    assert.deepEqual((await stack.get("/reject")).rejects, [oversize]);
    await stack.assertRefused("DELETE", `/reject/${latest.rejectId}`, undefined, 404, /no reject/);
  });

  it("still picks ids once the largest has been used", async (t) => {
    const stack = await startOwn(t, "up");
    await stack.post("/camera", { cameraId: Number.MAX_SAFE_INTEGER });
    const { cameraId } = await stack.post("/camera", { name: "Next" });
    assert.ok(Number.isSafeInteger(cameraId));
    assert.equal((await stack.get(`/camera/${cameraId}`)).name, "Next");
  });

  it("keeps 32 MB of rejects, the newest", async () => {
    await flood(stack, 700, (index) => [`d112/telemetry/${index}`, "x".repeat(60_000)]);
    const { rejects } = await stack.get("/reject");
    assert.equal(rejects[0].topic, "d112/telemetry/699");
    assert.ok(rejects.length > 540 && rejects.length < 560, String(rejects.length));
  });
});

test("with a settings file, it records from the user's own broker and registers on sight", async (t) => {
  const data = temporaryFolder();
  const port = await freePort();
  fs.writeFileSync(
    path.join(data, "settings.ini"),
    `\ufeff# Ours\r\nmqtt-host = 127.0.0.1\r\n  topic-prefix = "plant/7"\r\nauto-register =\u00a0yes # ${"long ".repeat(99)}\rclient-id = recorder\r\n`,
  );
  const stack = await startStack("up", ["--mqtt-port", String(port), "--no-ground"], {
    data,
    owned: true,
  });
  t.after(() => stack.stop());
  const { parts } = await stack.get("/health");
  assert.deepEqual(Object.keys(parts), ["ingest", "field", "fcgi", "nginx"]);
  assert.match(parts.ingest.problem, new RegExp(`127.0.0.1:${port} cannot be reached`));
  await stack.assertRefused("POST", "/mission", [1], 503, /bandada-ground is not running/);

  let said = "";
  const broker = spawn("/usr/sbin/mosquitto", ["-p", String(port)]);
  t.after(() => broker.kill());
  broker.stderr.on("data", (text) => (said += text));
  await stack.waitUntilHealthy();
  await waitFor("our client id at the broker", () => / as recorder /.test(said));

  const topic = "plant/7/telemetry/mission/5/task/6";
  await stack.publishAndWait(`${topic}/sensor/8`, READING);
  assert.equal((await stack.get("/task/6")).drone, null);
  await stack.publishAndWait(`${topic}/drone/9`, SAMPLE);
  await stack.publishAndWait(`${topic}/drone/10`, SAMPLE);
  await stack.publishAndWait("plant/7/telemetry/mission/4/task/4/drone/4", "garbage");
  assert.deepEqual((await stack.get("/task")).tasks, [
    { taskId: 6, missionId: 5, drone: { droneId: 9 }, sensors: [{ sensorId: 8 }], cameras: [] },
  ]);
  assert.equal((await stack.get("/drone")).drones.length, 1);
  assert.equal((await stack.get("/reject")).rejects.length, 2);
});

test("an unknown drone is not registered into a mission that Bandada flies", async (t) => {
  const stack = await startStack("up", ["--auto-register"]);
  t.after(() => stack.stop());
  const { missionId } = await stack.post("/mission", [{ latitude: 37.1, longitude: -2.36 }]);

  await stack.publishAndWait(`d112/telemetry/mission/${missionId}/task/6/drone/9`, SAMPLE);
  assert.match((await stack.get("/reject")).rejects[0].reason, /is flown by Bandada/);
  assert.deepEqual((await stack.get("/task")).tasks, []);
});

test("a fault in the settings file is named with its line", async (t) => {
  const data = temporaryFolder(t);
  for (const [text, fault] of [
    ["\nretention-dayz = 3", /settings\.ini, line 2: there is no setting 'retention-dayz'/],
    ["retention-days = 3 days", /line 1: retention-days takes a whole number/],
    ["topic-prefix = a/#", /line 1: topic-prefix must be/],
    ["mqtt-host = plant:1883", /set the port with mqtt-port/],
    ["auto-register", /line 1: expected NAME = VALUE/],
  ]) {
    fs.writeFileSync(path.join(data, "settings.ini"), text);
    const result = await run("bandada-ingest", ["--data", data, "--offline"]);
    assert.equal(result.code, 1);
    assert.match(result.stderr, fault);
  }
});
