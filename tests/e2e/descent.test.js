// Failsafes that bring an aircraft down among others, on ArduCopter's own simulator. It needs ARDUCOPTER=PATH.
import assert from "node:assert/strict";
import { test } from "node:test";
import mavlink from "node-mavlink";

import { waitForVehicle } from "./support/controller.js";
import { eventsOf, metresBetween } from "./support/flight.js";
import { startSitl } from "./support/sitl.js";
import { waitFor } from "./support/stack.js";

test(
  "on ArduCopter, a vehicle leaves the column under a vehicle that has lost its GPS",
  { skip: !process.env.ARDUCOPTER && "ARDUCOPTER is not set" },
  async (t) => {
    const { stack, set, watch } = await startSitl(t, { vehicles: 2, speed: 3, id: 2 });
    const waitUntil = (id, what, holds) => waitForVehicle(stack, id, what, holds);

    for (const id of [1, 2]) {
      await waitUntil(id, "to be ready", ({ ready, hindrance }) => ready && !hindrance);
    }
    let truth;
    watch(mavlink.ardupilotmega.SimState, ({ lat, lng }) => {
      truth = { latitude: lat / 1e7, longitude: lng / 1e7 };
    });
    set({ SIM_WIND_SPD: 3, SIM_WIND_DIR: 90 });
    const { position } = await stack.get("/drone/1");
    const points = [0, 0.00016].map((east) => ({
      latitude: position.latitude + 0.0006,
      longitude: position.longitude + east,
    }));
    const { missionId } = await stack.post("/mission", {
      points,
      policy: "first-free",
      dwell: 200,
    });
    await waitUntil(2, "to measure", ({ mode }) => mode === "MEASURING");
    const before = await waitUntil(1, "to measure", ({ mode }) => mode === "MEASURING");

    set({ SIM_GPS_DISABLE: 1, SIM_GPS1_ENABLE: 0 });
    await waitUntil(
      1,
      "to move aside",
      (drone) => metresBetween(drone.position, before.position) > 8,
    );
    const [, within, latitude, longitude] = await waitFor("vehicle 2 to come down", async () =>
      /Vehicle 2 has come down within (\d+) m of (\S+), (\S+)\. /.exec(
        eventsOf(await stack.get(`/mission/${missionId}`)),
      ),
    );
    const missed = metresBetween(truth, {
      latitude: Number(latitude),
      longitude: Number(longitude),
    });
    assert.ok(missed <= Number(within), `it came down ${missed} m from the reported place`);
    const after = await waitUntil(1, "to measure again", ({ mode }) => mode === "MEASURING");
    assert.ok(metresBetween(after.position, before.position) < 3);
  },
);

test(
  "on ArduCopter, a vehicle lands beside its pad when a critical battery has put another there",
  { skip: !process.env.ARDUCOPTER && "ARDUCOPTER is not set" },
  async (t) => {
    const { stack, set } = await startSitl(t, { vehicles: 2, speed: 3, id: 2 });
    const waitUntil = (id, what, holds) => waitForVehicle(stack, id, what, holds);

    for (const id of [1, 2]) {
      await waitUntil(id, "to be ready", ({ ready, hindrance }) => ready && !hindrance);
    }
    const { position: pad } = await stack.get("/drone/1");
    const points = [0.0006, 0].map((north) => ({
      latitude: pad.latitude + north,
      longitude: pad.longitude,
    }));
    await stack.post("/mission", { points, policy: "first-free", dwell: 200 });
    await waitUntil(1, "to measure", ({ mode }) => mode === "MEASURING");
    await waitUntil(2, "to measure", ({ mode }) => mode === "MEASURING");

    set({ BATT_CRT_MAH: 1_000_000 });
    const fallen = await waitUntil(2, "to land", ({ landed }) => landed);
    assert.ok(metresBetween(fallen.position, pad) < 3);
    await stack.post("/drone/1/recall");
    const { position } = await waitUntil(1, "to land", ({ landed }) => landed);
    const apart = metresBetween(position, fallen.position);
    assert.ok(apart > 8 && apart < 15, `they landed ${apart} m apart`);
  },
);

test(
  "on ArduCopter, a held vehicle that shares heights does not return for a lost transmitter",
  { skip: !process.env.ARDUCOPTER && "ARDUCOPTER is not set" },
  async (t) => {
    const { stack, set, watch } = await startSitl(t, {
      vehicles: 1,
      speed: 3,
      moreFlags: ["--share-heights"],
    });
    const waitUntil = (what, holds) => waitForVehicle(stack, 1, what, holds);

    await waitUntil("to be ready", ({ ready, hindrance }) => ready && !hindrance);
    await stack.post("/mission", { points: [30], dwell: 200 });
    await waitUntil("to measure", ({ mode }) => mode === "MEASURING");
    await stack.post("/drone/1/hold");
    const { time } = await waitUntil("to hover", ({ mode }) => mode === "WAITING");
    await waitUntil("to settle", (drone) => drone.time > time + 3000);

    const texts = [];
    watch(mavlink.common.StatusText, ({ text }) => texts.push(text));
    set({ SIM_RC_FAIL: 1 });
    const failsafe = await waitFor("the failsafe", () =>
      texts.find((text) => /^Radio Failsafe/.test(text)),
    );
    assert.match(failsafe, /Continuing Guided/);
  },
);
