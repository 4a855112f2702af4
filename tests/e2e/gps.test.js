// A poor fix and GPS outages on ArduCopter's own simulator. It needs ARDUCOPTER=PATH.
import assert from "node:assert/strict";
import { test } from "node:test";

import { waitForVehicle } from "./support/controller.js";
import { eventsOf, metresBetween } from "./support/flight.js";
import { startSitl } from "./support/sitl.js";
import { waitFor } from "./support/stack.js";

const { ARDUCOPTER } = process.env;

async function startWithGps(t) {
  const { stack, set } = await startSitl(t, { vehicles: 1, speed: 3 });

  // ArduCopter 4.7 renames these parameters, and ignores a name that it does not have.
  return {
    stack,
    setAccuracy: (metres) => set({ SIM_GPS_ACC: metres, SIM_GPS1_ACC: metres }),
    setOutage: (isOut) => set({ SIM_GPS_DISABLE: Number(isOut), SIM_GPS1_ENABLE: Number(!isOut) }),
  };
}

test(
  "on ArduCopter, a poor fix stops a launch, and short and long outages are noticed",
  { skip: !ARDUCOPTER && "ARDUCOPTER is not set" },
  async (t) => {
    const { stack, setAccuracy, setOutage } = await startWithGps(t);
    const waitUntil = (what, holds) => waitForVehicle(stack, 1, what, holds);

    await waitUntil("to be ready", ({ ready, hindrance }) => ready && !hindrance);
    setAccuracy(3);
    await waitUntil("to have a poor fix", ({ hindrance }) => /poor GPS fix/.test(hindrance));
    const { missionId } = await stack.post("/mission", { points: [30], dwell: 600 });
    const waitForEvent = (pattern) =>
      waitFor(String(pattern), async () =>
        pattern.test(eventsOf(await stack.get(`/mission/${missionId}`))),
      );
    const { time: requested } = await stack.get("/drone/1");
    await waitUntil("to stay down for 20 s", ({ landed, time }) => {
      assert.equal(landed, true);
      return time > requested + 20_000;
    });

    setAccuracy(0.3);
    await waitUntil("to be on its way", ({ position, pad }) => metresBetween(position, pad) > 30);
    setOutage(true);
    await waitUntil("to lose its position", ({ positionIsStale }) => positionIsStale);
    setOutage(false);
    await waitForEvent(/has a good position again/);
    await waitUntil("to measure", ({ mode }) => mode === "MEASURING");

    setOutage(true);
    await waitForEvent(/changed the mode to LAND|EKF|estimator/);
    const landed = await waitUntil("to land", (drone) => drone.landed);
    assert.match(landed.hindrance, /has no position that its autopilot trusts/);
    assert.deepEqual((await stack.get(`/mission/${missionId}`)).measurements, []);
  },
);
