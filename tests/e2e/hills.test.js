// Simulations of a site with 60 m of relief: on our autopilot and, with ARDUCOPTER=PATH, on SITL.
import assert from "node:assert/strict";
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import { describe, test } from "node:test";
import mavlink from "node-mavlink";

import { offsetOf, placeAt, writeModel } from "./support/elevation_models.js";
import { shareServer } from "./support/fixtures.js";
import { assertAllLanded, assertEachMeasuredOnce, metresBetween } from "./support/flight.js";
import { needsArducopter, startSitl } from "./support/sitl.js";
import { run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const [CLEARANCE_M, CEILING_M] = [20, 120];
const VEHICLES = [1, 2, 3, 4];
const LONGEST_FLIGHT_MS = 900_000;

/**
 * The built-in field reaches 200 m north and 300 m east of the origin. The pads stand to its south,
 * on a slope from 800 m to 804 m, and a hill in the field rises to 860 m.
 */
function landscape(north, east) {
  const hill = Math.exp(-(((north - 100) / 45) ** 2 + ((east - 150) / 110) ** 2) / 2);
  return 802 + 2 * Math.tanh((north + 60) / 30) + 56 * hill;
}

function groundAt(place) {
  const { north, east } = offsetOf(place);
  return landscape(north, east);
}

async function importModel(t, stack) {
  await stack.cli("import", writeModel(temporaryFolder(t), "hill.tif", { ground: landscape }));
  await waitFor("the vehicles to start afresh", () => /ground has changed/.test(stack.output));
}

/** Resolves to each vehicle's place, once it is ready and knows its height above the datum. */
async function waitUntilOnTheSlope(stack) {
  const { elevation } = await stack.get("/site");
  const standsRight = ({ ready, hindrance, position }) =>
    ready && !hindrance && Math.abs(elevation + position.height - groundAt(position)) < 0.7;
  const probe = async () => {
    const { drones } = await stack.get("/drone");
    return drones.filter(standsRight).length === VEHICLES.length && drones;
  };
  const drones = await waitFor("the vehicles to stand on the slope", probe, LONGEST_FLIGHT_MS);
  return Object.fromEntries(drones.map(({ droneId, position }) => [droneId, position]));
}

/**
 * Kills a vehicle's computer until its autopilot has landed, and resolves to the places that the
 * autopilot reported on the dead computer's port. `bandada sim` is stopped for that time, because
 * it would restart the program.
 */
async function killUntilLanded(stack, droneId) {
  const pid = stack.pid(`vehicle-${droneId}`);
  const port = Number(/--autopilot\0udp:(\d+)/.exec(fs.readFileSync(`/proc/${pid}/cmdline`))[1]);
  const socket = dgram.createSocket("udp4");
  const splitter = new mavlink.MavLinkPacketSplitter();
  const track = [];
  let isArmed = true;

  socket.on("message", (bytes) => splitter.write(bytes));
  splitter.pipe(new mavlink.MavLinkPacketParser()).on("data", ({ header, protocol, payload }) => {
    if (header.msgid === mavlink.common.GlobalPositionInt.MSG_ID) {
      const { lat, lon, alt } = protocol.data(payload, mavlink.common.GlobalPositionInt);
      track.push({ droneId, latitude: lat / 1e7, longitude: lon / 1e7, altitude: alt / 1000 });
    } else if (header.msgid === mavlink.minimal.Heartbeat.MSG_ID && header.compid === 1) {
      isArmed = protocol.data(payload, mavlink.minimal.Heartbeat).baseMode >= 0x80;
    }
  });
  stack.process.kill("SIGSTOP");
  try {
    process.kill(pid, "SIGKILL");
    const isGone = /State:\tZ.*Threads:\t1\n/s;
    await waitFor("the computer to die", () => isGone.test(fs.readFileSync(`/proc/${pid}/status`)));
    await once(socket.bind(port, "127.0.0.1"), "listening");
    await waitFor("the autopilot to land", () => !isArmed, LONGEST_FLIGHT_MS);
  } finally {
    socket.close();
    stack.process.kill("SIGCONT");
  }
  return track;
}

function isBehindTheHill({ position }) {
  const { north, east } = offsetOf(position);
  return north > 160 && Math.abs(east - 150) < 40;
}

/** Resolves to every place that was reported during the mission, with its altitude. */
async function flyAndKillOne(stack, pads) {
  const points = [1, 2, 5, 6, 15, 16, 25, 27, 28, 30];
  const request = { points, heightAboveGround: 35, dwell: 15 };
  const { missionId } = await stack.post("/mission", request);
  const findVictim = async () => (await stack.get("/drone")).drones.find(isBehindTheHill);
  const { droneId } = await waitFor("a vehicle behind the hill", findVictim, LONGEST_FLIGHT_MS);

  const unheard = await killUntilLanded(stack, droneId);
  assert.ok(offsetOf(unheard[0]).north > 100 && metresBetween(unheard.at(-1), pads[droneId]) < 3);
  await stack.post("/fleet/release");

  const hasEnded = async () => (await stack.get(`/mission/${missionId}`)).finishedAt;
  await waitFor("the mission to end", hasEnded, LONGEST_FLIGHT_MS);
  const mission = await stack.get(`/mission/${missionId}`);
  const { elevation } = await stack.get("/site");
  await assertEachMeasuredOnce(stack, mission, points);
  await assertAllLanded(stack);
  for (const { position } of mission.measurements) {
    assert.ok(Math.abs(elevation + position.height - groundAt(position) - 35) < 2);
  }

  const { telemetry } = await stack.get(`/telemetry/mission/${missionId}`);
  const heard = telemetry
    .filter(({ position }) => position)
    .map(({ droneId: id, position }) => ({
      droneId: id,
      ...position,
      altitude: elevation + position.height,
    }));
  return [...heard, ...unheard];
}

function assertClearOfTheGround(t, samples, pads) {
  const aboveGround = (sample) => sample.altitude - groundAt(sample);
  const away = samples.filter((sample) => metresBetween(sample, pads[sample.droneId]) > 4);
  const least = Math.min(...away.map(aboveGround));
  const greatest = Math.max(...samples.map(aboveGround));

  t.diagnostic(`${samples.length} samples, ${least.toFixed(1)} to ${greatest.toFixed(1)} m up`);
  for (const id of VEHICLES) {
    assert.ok(away.filter(({ droneId }) => droneId === id).length > 20, `vehicle ${id} flew`);
  }
  assert.ok(away.some((sample) => groundAt(sample) > 857));
  assert.ok(least >= CLEARANCE_M && greatest <= CEILING_M, `from ${least} m to ${greatest} m`);
}

describe("a simulation that is given an elevation model", () => {
  const server = shareServer(() => startStack("sim", ["--speed", "20"]));

  async function getHilly(t) {
    const stack = await server.get();
    if (!(await stack.get("/site")).terrain) {
      await importModel(t, stack);
    }
    return stack;
  }

  test("four vehicles fly the hill, and one returns over it with a dead computer", async (t) => {
    const stack = await getHilly(t);
    const pads = await waitUntilOnTheSlope(stack);

    assertClearOfTheGround(t, await flyAndKillOne(stack, pads), pads);
  });

  test("a dry run flies over the hill, from a pad above the datum", async (t) => {
    const stack = await getHilly(t);
    const { elevation } = await stack.get("/site");
    const pad = placeAt(30, 150);
    const { outcome, track } = await stack.post("/dry-run", { points: [27], pad });
    const aboveGround = (sample) => elevation + sample.height - groundAt(sample);
    const away = track.filter((sample) => metresBetween(sample, pad) > 4);

    assert.equal(outcome, "done");
    assert.ok(track[0].height > 10 && Math.abs(aboveGround(track[0])) < 1);
    assert.ok(away.some((sample) => groundAt(sample) > 857));
    assert.ok(Math.min(...away.map(aboveGround)) >= CLEARANCE_M);
  });

  test("a sky trial flies over the hill too, so its patrol is slower", async (t) => {
    const stack = await getHilly(t);
    const words = "trial --sky builtin --duration 700 --patrol freshest --json".split(" ");
    const countReadings = (output) => JSON.parse(output).results[0].readingCount;
    const hilly = countReadings(await stack.cli(...words));
    const flat = countReadings((await run("bandada", words)).stdout);

    assert.ok(hilly > flat / 3 && hilly < flat, `${hilly} readings, and ${flat} on flat ground`);
  });
});

test("an elevation model that is given as the site is refused, with what to do", async (t) => {
  const model = writeModel(temporaryFolder(t), "hill.tif", { reach: 50 });
  const { code, stderr } = await run("bandada", ["sim", "--http-port", "0", "--site", model]);

  assert.equal(code, 1);
  assert.match(stderr, /is an elevation model; .* `bandada import`/);
});

test(
  "on ArduCopter, four vehicles fly the hill with one dead computer",
  needsArducopter,
  async (t) => {
    const { stack, autopilots } = await startSitl(t, { vehicles: VEHICLES.length, speed: 2 });
    await importModel(t, stack);
    const pads = await waitUntilOnTheSlope(stack);
    const truths = [];

    for (const droneId of VEHICLES) {
      autopilots[droneId].watch(mavlink.common.SimState, ({ latInt, lonInt, alt }) => {
        truths.push({ droneId, latitude: latInt / 1e7, longitude: lonInt / 1e7, altitude: alt });
      });
    }
    assertClearOfTheGround(t, await flyAndKillOne(stack, pads), pads);
    assertClearOfTheGround(t, truths, pads);
  },
);
