// Returns and landings after failures, on ArduCopter's own simulator. It needs ARDUCOPTER=PATH.
import assert from "node:assert/strict";
import { test } from "node:test";
import mavlink from "node-mavlink";

import { waitForVehicle } from "./support/controller.js";
import { eventsOf, metresBetween } from "./support/flight.js";
import { MODE, needsArducopter, startSitl } from "./support/sitl.js";
import { waitFor } from "./support/stack.js";

const METRES_PER_DEGREE = 111_195;

const RETURNING_ACTIONS = {
  FS_GCS_ENABLE: 1,
  BATT_FS_LOW_ACT: 2,
  FS_THR_ENABLE: 1,
  FENCE_ACTION: 1,
  FS_DR_ENABLE: 2,
};
const LANDING_ACTIONS = {
  FS_GCS_ENABLE: 5,
  BATT_FS_LOW_ACT: 1,
  FS_THR_ENABLE: 3,
  FENCE_ACTION: 2,
  FS_DR_ENABLE: 1,
};

function moved({ latitude, longitude }, north, east) {
  return {
    latitude: latitude + north / METRES_PER_DEGREE,
    longitude: longitude + east / METRES_PER_DEGREE / Math.cos((latitude * Math.PI) / 180),
  };
}

/** Resolves to the vehicle's pad. */
async function waitUntilReady(stack, id) {
  const isReady = ({ ready, hindrance }) => ready && !hindrance;
  return moved((await waitForVehicle(stack, id, "to be ready", isReady)).position, 0, 0);
}

function waitUntilMeasuring(stack, id) {
  return waitForVehicle(stack, id, "to measure", ({ mode }) => mode === "MEASURING");
}

/** Stops a program, such as "vehicle-1", until `action` has ended. */
async function whileStopped(stack, name, action) {
  const pid = stack.pid(name);
  process.kill(pid, "SIGSTOP");
  await action().finally(() => process.kill(pid, "SIGCONT"));
}

/**
 * Two vehicles share heights, and hover in line with their pads. So vehicle 1's route home leads
 * over vehicle 2, and then over vehicle 2's pad.
 */
async function hoverInLine(t, distance) {
  const options = { vehicles: 2, speed: 5, moreFlags: ["--share-heights"] };
  const { stack, autopilots } = await startSitl(t, options);
  const pads = { 1: await waitUntilReady(stack, 1), 2: await waitUntilReady(stack, 2) };
  const points = [moved(pads[1], 0, distance), { ...moved(pads[2], 0, 50), height: 15 }];

  await stack.post("/mission", { points, policy: "first-free", dwell: 300 });
  await waitUntilMeasuring(stack, 1);
  await waitUntilMeasuring(stack, 2);
  const [lower, higher] = [await autopilots[1].follow(), await autopilots[2].follow()];
  assert.ok(metresBetween(lower, points[0]) < 3 && metresBetween(higher, points[1]) < 3);
  return { stack, autopilots, pads, points, lower, higher };
}

test(
  "on ArduCopter, a vehicle whose battery reads full comes home by its time flown",
  needsArducopter,
  async (t) => {
    const [ENDURANCE_S, RESERVE] = [400, 0.2];
    const options = { vehicles: 1, speed: 8, settings: `endurance = ${ENDURANCE_S}\n` };
    const { stack, set, waitForParameters, watch, follow } = await startSitl(t, options);
    const pad = await waitUntilReady(stack, 1);
    set({ BATT_AMP_PERVLT: 0 });
    await waitForParameters({ BATT_AMP_PERVLT: 0 });
    const truth = await follow();

    let reported;
    let flownS = 0;
    watch(mavlink.common.SysStatus, ({ batteryRemaining }) => {
      reported = batteryRemaining;
      flownS += truth.armed ? 0.5 : 0;
    });
    const points = Array.from({ length: 30 }, (_, index) => moved(pad, 40, 5 * index));
    const { missionId } = await stack.post("/mission", { points, dwell: 20 });
    await waitUntilMeasuring(stack, 1);
    const drone = await waitForVehicle(stack, 1, "to land", ({ landed }) => landed);

    t.diagnostic(`it flew for ${flownS} s, and landed with ${drone.battery}%`);
    assert.ok(reported >= 99, `the autopilot reported ${reported}%`);
    assert.ok(flownS > ENDURANCE_S / 2 && flownS < ENDURANCE_S * (1 - RESERVE));
    assert.ok(Math.abs(drone.battery - 100 * (1 - flownS / ENDURANCE_S)) < 5);
    assert.match(drone.batteryWarning, /current sensor reads nothing/);
    assert.match(eventsOf(await stack.get(`/mission/${missionId}`)), /for a fresh battery/);
    assert.ok(metresBetween(truth, pad) < 3);
  },
);

test(
  "on ArduCopter, a landing adrift goes on over the fence when the position comes back",
  needsArducopter,
  async (t) => {
    const { stack, set, waitForParameters, follow } = await startSitl(t, { vehicles: 1, speed: 5 });
    const pad = await waitUntilReady(stack, 1);
    const fence = { ...pad, radius: 100 };
    await stack.post("/area", { kind: "fence", ...fence });
    const truth = await follow();
    await stack.post("/mission", { points: [moved(pad, 0, 40)], height: 60, dwell: 300 });
    await waitUntilMeasuring(stack, 1);

    set({ SIM_WIND_SPD: 5, SIM_WIND_DIR: 270, SIM_GPS_DISABLE: 1, SIM_GPS1_ENABLE: 0 });
    await waitFor("the EKF failsafe", () => truth.mode === MODE.LAND);
    set({ SIM_GPS_DISABLE: 0, SIM_GPS1_ENABLE: 1 });
    await waitFor("the landing", () => !truth.armed);

    const said = truth.texts.join("\n");
    assert.match(said, /EKF Failsafe Cleared[^]*fence.* breached/i);
    assert.ok(!truth.modes.includes(MODE.RTL), said);
    assert.ok(metresBetween(truth, fence) > fence.radius + 10);
    await waitForParameters(RETURNING_ACTIONS);
  },
);

test(
  "on ArduCopter, two vehicles on a jammed channel come home by the timetable",
  needsArducopter,
  async (t) => {
    const { stack, pads, lower, higher } = await hoverInLine(t, 400);

    // With ArduCopter, the simulator's only job is to be the radio.
    const passes = [];
    await whileStopped(stack, "simulator", () =>
      waitFor("both to land", () => {
        const [beside, over] = [metresBetween(lower, higher), higher.altitude - lower.altitude];
        passes.push({ beside, over, fromPad: metresBetween(lower, pads[2]) });
        return !lower.armed && !higher.armed;
      }),
    );

    // Without the timetable, vehicle 2 would be far down by the time that vehicle 1 passes.
    const near = passes.filter(({ beside }) => beside < 12);
    t.diagnostic(`they passed ${Math.min(...near.map(({ over }) => over)).toFixed(1)} m apart`);
    assert.ok(near.some(({ fromPad }) => fromPad < 12));
    assert.ok(near.every(({ over }) => over > 12));
    assert.ok(metresBetween(lower, pads[1]) < 3 && metresBetween(higher, pads[2]) < 3);
  },
);

test(
  "on ArduCopter, the second computer to die lands in place, and its failsafes are set back",
  needsArducopter,
  async (t) => {
    const { stack, autopilots, pads, points, lower, higher } = await hoverInLine(t, 150);

    await autopilots[1].waitForParameters(RETURNING_ACTIONS);
    await whileStopped(stack, "vehicle-2", async () => {
      await autopilots[1].waitForParameters(LANDING_ACTIONS);
      await whileStopped(stack, "vehicle-1", () =>
        waitFor("both to land", () => !lower.armed && !higher.armed),
      );
      assert.deepEqual(lower.modes, [MODE.GUIDED, MODE.LAND]);
      assert.deepEqual(higher.modes, [MODE.GUIDED, MODE.RTL]);
    });

    assert.ok(metresBetween(lower, points[0]) < 3 && metresBetween(higher, pads[2]) < 3);
    await autopilots[1].waitForParameters(RETURNING_ACTIONS);
  },
);
