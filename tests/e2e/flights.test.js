// The same flights on our simulated autopilot and, with ARDUCOPTER=PATH, on the real one's SITL.
import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";

import { addressOf, Controller, speedOf, waitForVehicle } from "./support/controller.js";
import { shareServer, startOwn } from "./support/fixtures.js";
import {
  assertAllLanded,
  assertEachMeasuredOnce,
  eventsOf,
  metresBetween,
} from "./support/flight.js";
import { run, startStack, waitFor } from "./support/stack.js";

const { ARDUCOPTER } = process.env;

// The dwell keeps the mission open until a command arrives, even if its program is slow to start.
const SLOW_MISSION = { points: [30], dwell: 60 };

function fly(simArguments) {
  const flags = ["--vehicles", "2", ...simArguments];
  const server = shareServer(() => startStack("sim", flags));
  let stack;
  beforeEach(async () => (stack = await server.get()));

  const request = async (points) => (await stack.post("/mission", points)).missionId;
  const waitUntil = (id, what, holds) => waitForVehicle(stack, id, what, holds);
  const waitUntilAway = (id) =>
    waitUntil(id, "to be on its way", (drone) => metresBetween(drone.position, drone.pad) > 60);
  const firstAway = () =>
    waitFor("a vehicle to be on its way", async () => {
      const { drones } = await stack.get("/drone");
      return drones.find((drone) => metresBetween(drone.position, drone.pad) > 60)?.droneId;
    });
  const waitUntilHovering = (id) =>
    waitUntil(
      id,
      "to hover",
      ({ mode, speed, landed }) =>
        mode === "WAITING" && !landed && Math.hypot(speed.x, speed.y, speed.z) < 0.3,
    );

  async function finish(missionId, points) {
    const mission = await stack.waitForMission(missionId, "done");
    await assertEachMeasuredOnce(stack, mission, points);
    assert.doesNotMatch(eventsOf(mission), /failed its order|last protocol that worked/);
    return mission;
  }

  async function assertKeptItsHeight(missionId, droneId) {
    const { pad } = await stack.get(`/drone/${droneId}`);
    const { telemetry } = await stack.get(`/telemetry/mission/${missionId}`);
    const away = telemetry.filter(
      (row) => row.droneId === droneId && row.position && metresBetween(row.position, pad) > 4,
    );
    assert.ok(away.length > 20);
    for (const { position } of away) {
      assert.ok(Math.abs(position.height - (25 + 15 * droneId)) < 2, JSON.stringify(position));
    }
  }

  /** Tries again if the take-off is called off, as it is while a new autopilot refuses to arm. */
  async function takeOff(controller) {
    await controller.pressUntil("T", /Taking off/);
    const isCalledOff = () => /take-off is cancelled/.test(controller.alerts.at(-1).Message);
    await waitUntil(1, "to lift", ({ position }) => position.height > 2.4 || isCalledOff());
    if (isCalledOff()) {
      await takeOff(controller);
    }
  }

  /**
   * Sends vehicle 1 to a point, and draws a keep-out circle across its leg once it has set out.
   * If a stall of the machine let the vehicle get too near to stop, this starts over.
   */
  async function drawAheadOfVehicle(pointId, circle) {
    const STOPPING_DISTANCE_M = 35;
    const { pad } = await stack.get("/drone/1");
    return waitFor("the area to be drawn in time", async () => {
      const missionId = await request({ points: [pointId], vehicles: [1], dwell: 120 });
      await waitUntil(1, "to set out", (drone) => metresBetween(drone.position, pad) > 5);
      const { areaId } = await stack.post("/area", { kind: "keep-out", ...circle });
      const { position } = await stack.get("/drone/1");
      const gap = metresBetween(pad, circle) - circle.radius - metresBetween(pad, position);
      if (gap > STOPPING_DISTANCE_M) {
        return { missionId, areaId };
      }
      await stack.request("DELETE", `/area/${areaId}`);
      await stack.post(`/mission/${missionId}/abort`);
      await waitUntil(1, "to land", ({ landed }) => landed);
      return undefined;
    });
  }

  async function command(...args) {
    const result = await run("bandada", [...args.map(String), "--data", stack.data]);
    assert.equal(result.code, 0, result.stderr);
    return result.stdout;
  }

  test("two vehicles share three points, go on to a new mission in the air, and land", async () => {
    stack = await server.getUnused();
    const first = await request([3, 4, 9]);
    await firstAway();
    const second = await request([10]);
    const earlier = await finish(first, [3, 4, 9]);
    const mission = await finish(second, [10]);

    assert.match(eventsOf(earlier), new RegExp(`goes on to mission ${second} without landing`));
    assert.match(eventsOf(earlier) + eventsOf(mission), /waits as a spare/);
    const [{ sampleCount, spread, tilt }] = mission.measurements;
    assert.ok(sampleCount > 5 && spread >= 0 && tilt >= 0 && tilt < 15);
    await assertAllLanded(stack);
    await assertKeptItsHeight(first, 1);
    await assertKeptItsHeight(second, 2);
  });

  test("vehicles take off a second time, and a request calls one back from its descent", async () => {
    if ((await stack.get("/mission")).missions.length === 0) {
      await finish(await request([1, 2]), [1, 2]);
    }
    const first = await request([30]);
    await waitUntil(
      await firstAway(),
      "to descend",
      ({ mode, position }) => mode === "RETURNING" && position.height < 30,
    );
    const second = await request([4]);
    await finish(first, [30]);
    await finish(second, [4]);
    await assertAllLanded(stack);
  });

  test("vehicles measure below their own heights, and above every cruise height", async () => {
    const low = await request({ points: [9, 10, 16], height: 20 });
    const high = await request({ points: [4, 5], height: 65 });
    for (const [missionId, points, height] of [
      [low, [9, 10, 16], 20],
      [high, [4, 5], 65],
    ]) {
      const { measurements } = await finish(missionId, points);
      assert.ok(measurements.every(({ position }) => Math.abs(position.height - height) < 2));
    }
    await assertAllLanded(stack);
  });

  test("a pause holds, and killed programs carry on", async () => {
    const missionId = await request(SLOW_MISSION);
    const id = await firstAway();
    assert.equal(await command("pause", missionId), `Mission ${missionId} is paused.\n`);
    await waitUntilHovering(id);
    await stack.crash("ground");
    await stack.waitUntilHealthy();
    assert.equal((await stack.post(`/mission/${missionId}/resume`)).paused, false);
    await waitUntil(id, "to go on", ({ mode }) => mode !== "WAITING");
    await stack.crash(`vehicle-${id}`);
    await finish(missionId, [30]);
    await assertKeptItsHeight(missionId, id);
  });

  test("the autopilot brings a dead computer home, and the other vehicle takes its point", async () => {
    const missionId = await request(SLOW_MISSION);
    const id = await firstAway();
    await command("hold", id); // in BRAKE, which ArduCopter's stock failsafe leaves alone
    await waitUntilHovering(id);
    const pid = stack.pid(`vehicle-${id}`);
    process.kill(pid, "SIGSTOP");
    try {
      await waitFor("the other", async () => (await stack.get(`/mission/${missionId}`)).measuredAt);
    } finally {
      process.kill(pid, "SIGCONT");
    }
    const mission = await finish(missionId, [30]);
    assert.match(eventsOf(mission), /has been silent/);
    const { pad } = await stack.get(`/drone/${id}`);
    const back = mission.events.findLast(({ message }) => message.endsWith("is in contact."));
    // If it has landed meanwhile, its last sample is the one that brought it back into contact.
    const untilBack = `/telemetry/drone/${id}/start/${mission.startedAt}/end/${back.time + 8000}`;
    await waitFor("a sign that it came home by itself", async () => {
      const { telemetry } = await stack.get(untilBack);
      return metresBetween(telemetry.findLast((row) => row.position).position, pad) < 10;
    });
    assert.notEqual(mission.measurements[0].droneId, id);
    await assertAllLanded(stack);
    await command("release", id);
  });

  test("a keep-out area drawn in flight is gone round, by a dead computer's autopilot too", async () => {
    stack = await server.getUnused(); // for full batteries, which ArduCopter's simulator cannot swap
    const target = await stack.get("/point/28");
    const tower = { latitude: target.latitude - 0.0006, longitude: target.longitude - 0.0001 };
    const { missionId, areaId } = await drawAheadOfVehicle(28, { ...tower, radius: 35 });
    await waitUntil(1, "to measure", ({ mode }) => mode === "MEASURING");
    assert.equal((await stack.get("/drone/1")).fenceAcknowledged, true);
    await stack.assertRefused("POST", "/mission", [tower], 400, /inside the keep-out area/);

    const pid = stack.pid("vehicle-1");
    const { time: since } = await stack.get("/health");
    process.kill(pid, "SIGSTOP");
    await waitFor(
      "the failsafe",
      async () => (await stack.get("/health")).time > since + 12_500,
    ).finally(() => process.kill(pid, "SIGCONT"));
    await waitUntil(1, "to return", ({ mode }) => mode === "RETURNING");
    await stack.post(`/mission/${missionId}/abort`);
    await waitUntil(1, "to land", ({ landed }) => landed);
    const { telemetry } = await stack.get(`/telemetry/mission/${missionId}`);
    assert.match(eventsOf(await stack.get(`/mission/${missionId}`)), /changed the mode to RTL/);
    // Just after a stall, the vehicle has no fresh position to report.
    const track = telemetry.filter(({ position }) => position);
    for (const rows of [
      track.filter(({ time }) => time < since),
      track.filter(({ time }) => time > since),
    ]) {
      const nearest = Math.min(...rows.map(({ position }) => metresBetween(position, tower)));
      assert.ok(nearest > 35.5 && nearest < 50, `it passed ${nearest} m from the centre`);
    }
    await assertAllLanded(stack);
    await stack.request("DELETE", `/area/${areaId}`);
    for (const id of [1, 2]) {
      await waitUntil(id, "to be in service", ({ hindrance }) => !hindrance);
    }
  });

  test("a vehicle is driven from its pad, and taken over on its way to a point", async (t) => {
    // This fleet is slower, because a moment's silence from the controller ends manual control.
    await server.stop();
    stack = await startOwn(t, "sim", [...flags, "--speed", "8"]);
    const controller = new Controller(await addressOf(stack, 1));
    t.after(() => controller.close());
    await takeOff(controller);
    controller.hold("SPACE");
    const { attitude } = await waitUntil(1, "to climb", ({ position }) => position.height > 12);
    controller.hold("", Math.cos(attitude.yaw), Math.sin(attitude.yaw)); // east, whichever way it faces
    const { speed } = await waitUntil(
      1,
      "to move",
      ({ speed }) => Math.hypot(speed.x, speed.y) > 4,
    );
    assert.ok(speed.y > 3 * Math.abs(speed.x));
    controller.hold("E");
    await waitUntil(1, "to turn", (drone) => Math.sin(drone.attitude.yaw - attitude.yaw) > 0.5);
    controller.hold("1|2");
    await waitUntil(1, "to stop", (drone) => speedOf(drone) < 0.3);
    await controller.pressUntil("L", /Landing/);
    await waitUntil(1, "to land", ({ landed }) => landed);
    await takeOff(controller);
    await controller.pressUntil("R", /back with the fleet/);
    await waitUntil(
      1,
      "to go home",
      (drone) => drone.landed && metresBetween(drone.position, drone.pad) < 3,
    );

    const missionId = await request({ points: [25], policy: "first-free" });
    await waitUntilAway(1);
    await controller.pressUntil("Q", /has control/);
    await waitFor(
      "the other",
      async () => (await stack.get(`/mission/${missionId}`)).measuredCount,
    );
    await controller.pressUntil("R", /back with the fleet/);
    assert.equal((await finish(missionId, [25])).measurements[0].droneId, 2);
    await waitUntil(1, "to land", ({ landed }) => landed);
    await assertAllLanded(stack);
  });

  test("an operator lands one vehicle in place, recalls the other, and aborts", async (t) => {
    stack = await server.getUnused(); // for full batteries, which ArduCopter's simulator cannot swap
    t.after(server.stop); // vehicle 1 ends up away from its pad
    const missionId = await request([25, 30, 26, 29, 27, 28]);
    await waitUntilAway(1);
    await waitUntilAway(2);
    const { pad } = await stack.post("/drone/1/land");
    assert.match(
      await command("recall", 2),
      /command to recall.\nVehicle 2 is held by an operator/,
    );
    assert.equal((await stack.post(`/mission/${missionId}/abort`)).state, "aborted");

    const one = await waitUntil(1, "to land", ({ landed }) => landed);
    const two = await waitUntil(2, "to land", ({ landed }) => landed);
    assert.ok(metresBetween(one.position, pad) > 60 && metresBetween(two.position, two.pad) < 3);
    await stack.assertRefused("POST", `/mission/${missionId}/resume`, "", 409, /is aborted/);
    await stack.assertRefused("POST", "/mission/99/pause", "", 404, /no mission 99/);
    await stack.assertRefused("POST", "/drone/3/hold", "", 404, /never heard from vehicle 3/);
    await stack.assertRefused("POST", "/fleet/pause", "", 404, /must be hold, recall, land/);
  });
}

describe("on our simulated autopilot", () => fly(["--speed", "20"]));

describe("on ArduCopter", { skip: !ARDUCOPTER && "ARDUCOPTER is not set" }, () =>
  fly(["--speed", "8", "--arducopter", ARDUCOPTER]),
);
