// A drifting barometer on ArduCopter's own simulator. It needs ARDUCOPTER=PATH.
import assert from "node:assert/strict";
import { test } from "node:test";
import mavlink from "node-mavlink";

import { waitForVehicle } from "./support/controller.js";
import { eventsOf } from "./support/flight.js";
import { startSitl } from "./support/sitl.js";
import { waitFor } from "./support/stack.js";

const { ARDUCOPTER } = process.env;

// The disagreement at which the check acts, and the drift during the reaction.
const ALLOWED_ERROR = 4.5 + 1;

test(
  "on ArduCopter, a drifting barometer is caught, and is corrected all the way home",
  { skip: !ARDUCOPTER && "ARDUCOPTER is not set" },
  async (t) => {
    const { stack, set, watch } = await startSitl(t, { vehicles: 2, speed: 5 });
    const waitUntil = (id, what, holds) => waitForVehicle(stack, id, what, holds);

    await waitUntil(2, "to be ready", ({ ready, hindrance }) => ready && !hindrance);
    const { missionId } = await stack.post("/mission", { points: [30], dwell: 600, vehicles: [1] });
    const events = async () => eventsOf(await stack.get(`/mission/${missionId}`));
    await waitUntil(1, "to be in the air", ({ position }) => position?.height > 30);
    await waitUntil(1, "to measure", ({ mode }) => mode === "MEASURING");
    assert.doesNotMatch(await events(), /barometer and GPS/);

    // SITL's GPS has no error, so the two altitudes part only by the barometer's.
    let gps;
    const errors = [];
    watch(mavlink.common.GpsRawInt, ({ alt }) => (gps = alt / 1000));
    watch(mavlink.common.GlobalPositionInt, ({ alt }) => gps && errors.push(alt / 1000 - gps));
    set({ SIM_BARO_DRIFT: 0.1 });
    await waitFor("the return", async () => /height disagreed/.test(await events()));
    await stack.post(`/mission/${missionId}/abort`);
    await waitUntil(1, "to descend", ({ position }) => position.height < 20);
    await waitUntil(1, "to land", ({ landed }) => landed);

    const worst = Math.max(...errors.map(Math.abs));
    t.diagnostic(`the greatest error of height was ${worst.toFixed(1)} m`);
    // The two messages are up to half a second apart, in a descent at 1.5 m/s.
    assert.ok(worst > 4 && worst < ALLOWED_ERROR + 0.75, `the height was ${worst} m out`);
  },
);

test(
  "on ArduCopter, a vehicle in hot air reaches its true height, and stays at work",
  { skip: !ARDUCOPTER && "ARDUCOPTER is not set" },
  async (t) => {
    const { stack, set, watch } = await startSitl(t, { vehicles: 2, speed: 5 });
    const waitUntil = (id, what, holds) => waitForVehicle(stack, id, what, holds);

    let pad, height;
    await waitUntil(1, "to be ready", ({ ready, hindrance }) => ready && !hindrance);
    watch(mavlink.common.GpsRawInt, ({ alt }) => {
      pad ??= alt / 1000;
      height = alt / 1000 - pad;
      set({ SIM_BARO_GLITCH: -0.08 * height });
    });
    const request = { points: [30], height: 100, dwell: 40, vehicles: [1] };
    const { missionId } = await stack.post("/mission", request);
    const errors = [];
    await waitUntil(1, "to be in the air", ({ position }) => position?.height > 30);
    await waitUntil(1, "to measure", ({ mode }) => mode === "MEASURING");
    await waitUntil(1, "to finish", ({ mode }) => {
      if (mode === "MEASURING") {
        errors.push(height - 100);
      }
      return mode !== "MEASURING";
    });
    await waitUntil(1, "to descend", ({ position }) => position.height < 20);
    await waitUntil(1, "to land", ({ landed }) => landed);

    t.diagnostic(`the error of height went from ${errors[0]} m to ${errors.at(-1)} m`);
    assert.ok(Math.abs(errors.at(-1)) < 1.5, `the height was ${errors.at(-1)} m out`);
    assert.doesNotMatch(eventsOf(await stack.get(`/mission/${missionId}`)), /barometer and GPS/);
  },
);
