// The main job, with the real programs and a real browser.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import mqtt from "mqtt";

import { openPage, screenshot, sectionOf } from "./support/browser.js";
import { ascending, assertAllLanded, assertEachMeasuredOnce } from "./support/flight.js";
import { needsTestData, startStack, testData, waitFor } from "./support/stack.js";

async function assertFlightIsReadable(stack, mission) {
  const whole = await waitFor("the landings to be stored", async () => {
    const reply = await stack.get(`/telemetry/mission/${mission.missionId}`);
    const hasEnded = ({ taskId }) =>
      reply.telemetry.findLast((row) => row.taskId === taskId).position.height < 0.1;
    return reply.telemetry.at(-1).mode === "WAITING" && mission.tasks.every(hasEnded) && reply;
  });
  assert.deepEqual(
    ascending(whole.readings.map((row) => row.values[0].value)),
    ascending(mission.measurements.map((taken) => taken.value)),
  );

  for (const { taskId, drone, sensors } of mission.tasks) {
    const rows = whole.telemetry.filter((row) => row.taskId === taskId);
    const readings = whole.readings.filter((row) => row.taskId === taskId);
    const times = rows.map((row) => row.time);
    const heights = rows.map((row) => row.position.height);
    const modes = new Set(rows.map((row) => row.mode));
    assert.deepEqual(times, ascending(times));
    assert.deepEqual([...modes].sort(), ["MEASURING", "ONROUTE", "RETURNING", "WAITING"]);
    assert.ok(heights[0] < 1);
    assert.ok(Math.abs(Math.max(...heights) - (25 + 15 * drone.droneId)) < 1);

    const range = `start/${mission.requestedAt - 1000}/end/${mission.finishedAt}`;
    const rowsNow = async () =>
      (await stack.get(`/telemetry/mission/${mission.missionId}`)).telemetry.filter(
        (row) => row.taskId === taskId,
      );
    // A status that the ground missed may still arrive by backfill.
    const [ofMission, ofDrone] = await waitFor("a moment without new rows", async () => {
      const before = await rowsNow();
      const reply = await stack.get(`/telemetry/drone/${drone.droneId}/${range}`);
      return (await rowsNow()).length === before.length && [before, reply];
    });
    const ofSensor = await stack.get(`/telemetry/sensor/${sensors[0].sensorId}/${range}`);
    assert.deepEqual(ofDrone.telemetry, ofMission);
    assert.deepEqual(ofSensor.readings, readings);
  }
}

async function flyWhileWatching(t, name, simArguments, pointIds) {
  const stack = await startStack("sim", ["--vehicles", "4", "--speed", "20", ...simArguments]);
  t.after(() => stack.stop());
  const page = await openPage(t, stack.url);

  await page.getByText("LANDED").nth(3).waitFor();
  await page.getByLabel("Point ids").fill(pointIds.join(" "));
  // The page takes its own notes, because a busy browser may not answer until the flight is over.
  await page.evaluate(() => {
    globalThis.places = new Set();
    new MutationObserver(() => {
      const marker = document.querySelector(".vehicle.vehicle-1");
      if (/^1 [A-Z]+ \d+\s%$/.test(marker?.textContent)) {
        globalThis.places.add(marker.style.transform);
      }
    }).observe(document.querySelector(".map"), { subtree: true, attributeFilter: ["style"] });
  });
  await page.getByRole("button", { name: "Send" }).click();

  await waitFor("a vehicle to move on the map, with its mode and battery", () =>
    page.evaluate(() => globalThis.places.size >= 3),
  );
  await page.getByRole("cell", { name: "W/m²" }).nth(3).waitFor();
  await screenshot(page, name);

  const mission = await stack.waitForMission(1, "done");
  await assertEachMeasuredOnce(stack, mission, pointIds);
  await assertAllLanded(stack);
  await assertFlightIsReadable(stack, mission);

  await page.locator("#live-mission-1 .badge", { hasText: "done" }).waitFor();
  await page.locator("#live-mission-1 a").click();
  const cells = sectionOf(page, "Measurements").getByRole("cell", { name: "W/m²" });
  await cells.nth(pointIds.length - 1).waitFor();
  const shown = (await cells.allTextContents()).map((text) => parseInt(text.replace(",", "")));
  assert.deepEqual(
    shown,
    mission.measurements.map(({ value }) => Math.round(value)),
  );
}

test("points asked for in the browser are measured, shown and stored", (t) =>
  flyWhileWatching(t, "built-in-field", [], [1, 2, 3, 9, 16, 24]));

test("ten heliostats of a real field are measured", needsTestData, (t) => {
  const site = path.join(testData, "sites/nsttf-heliostats.csv");
  const pointIds = [1, 25, 50, 75, 100, 125, 150, 175, 200, 218];
  return flyWhileWatching(t, "heliostats", ["--site", site], pointIds);
});

test("a control algorithm needs only MQTT, even over a poor radio", async (t) => {
  const stack = await startStack("sim", ["--no-ui", "--speed", "20", "--loss", "0.2"]);
  t.after(() => stack.stop());
  const client = await mqtt.connectAsync(stack.mqttUrl, { reconnectPeriod: 0 });
  t.after(() => client.endAsync());
  const latest = {};
  client.on("message", (topic, payload) => (latest[topic] = JSON.parse(payload)));
  await client.subscribeAsync(["d112/mission/+", "d112/fleet/+", "d112/request/refused"]);
  assert.equal(stack.pid("nginx"), undefined);

  await client.publishAsync("d112/request", "[1,999]");
  const refusal = await waitFor("the refusal", () => latest["d112/request/refused"]);
  assert.equal(refusal.error.code, "unknown_point");

  await client.publishAsync("d112/request", "[1,2,3]");
  await waitFor("the result", () => latest["d112/mission/1"]?.state === "done");
  assert.deepEqual(
    ascending(latest["d112/mission/1"].measurements.map((m) => m.pointId)),
    [1, 2, 3],
  );
  assert.equal(latest["d112/fleet/4"].landed, true);
});

test("the demo keeps four drones watching, and outlasts crashes", async (t) => {
  const stack = await startStack("sim", ["--demo", "--speed", "20"]);
  t.after(() => stack.stop());

  await waitFor("four drones in the air", async () => {
    const { drones } = await stack.get("/drone");
    return drones.filter((drone) => drone.position.height > 5).length === 4;
  });
  for (const name of ["ground", "vehicle-2", "broker", "ingest"]) {
    await stack.crash(name);
  }
  const { measurements } = await stack.get("/mission/1");
  const crashedAt = Math.max(0, ...measurements.map(({ time }) => time));
  const mission = await waitFor("a minute of readings from every drone", async () => {
    const mission = await stack.get("/mission/1");
    const later = mission.measurements.filter(({ time }) => time > crashedAt + 60_000);
    return new Set(later.map(({ droneId }) => droneId)).size === 4 && mission;
  });
  assert.equal(mission.watch, "irradiance");
  assert.equal(mission.policyFailed, false);
  assert.equal((await stack.get("/mission")).missions.length, 1);
});
