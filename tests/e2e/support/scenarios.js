// Scenarios for `bandada trial`, laid out in metres, and their exact optimum.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { run, temporaryFolder } from "./stack.js";

// On the equator of the WGS 84 ellipsoid, where both are simplest.
const METRES_A_DEGREE = { north: 110_574.276, east: 111_319.491 };

export function at(east, north) {
  return { latitude: north / METRES_A_DEGREE.north, longitude: 10 + east / METRES_A_DEGREE.east };
}

function metres(a, b) {
  return Math.hypot(
    (a.latitude - b.latitude) * METRES_A_DEGREE.north,
    (a.longitude - b.longitude) * METRES_A_DEGREE.east,
  );
}

/** Lehmer's generator: fractions from 0 to 1 that repeat for a seed. */
function seeded(seed) {
  let state = (seed * 2_654_435_761) % 2_147_483_647;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Points anywhere in a square. The vehicles are too or, with `pads`, in a row at one corner. */
export function randomScenario({ seed, vehicles, points, side = 1000, pads = false, ...rest }) {
  const random = seeded(seed);
  const anywhere = () => at(side * random(), side * random());
  const listOf = (length, place) =>
    Array.from({ length }, (_, index) => ({ id: index + 1, ...place(index) }));
  return {
    vehicles: listOf(vehicles, (index) => ({
      ...(pads ? at(20 * index, -30) : anywhere()),
      speed: 10,
    })),
    points: listOf(points, anywhere),
    dwell: 10,
    ...rest,
  };
}

/** When one vehicle would finish each subset of the points, as a mask (Held and Karp). */
function bestAlone(vehicle, { points, dwell }) {
  const seconds = (a, b) => metres(a, b) / vehicle.speed + dwell;
  const endingAt = [[]];
  for (let mask = 1; mask < 1 << points.length; mask++) {
    endingAt[mask] = points.map((point, last) => {
      const before = mask ^ (1 << last);
      if (before > mask) {
        return Infinity;
      }
      const ways = endingAt[before].map((time, index) => time + seconds(points[index], point));
      return before ? Math.min(...ways) : seconds(vehicle, point);
    });
  }
  return endingAt.map((times, mask) => (mask ? Math.min(...times) : 0));
}

export function exactOptimum(scenario) {
  const together = (fleet, one) =>
    fleet.map((time, mask) => {
      for (let own = mask; own; own = (own - 1) & mask) {
        time = Math.min(time, Math.max(one[own], fleet[mask ^ own]));
      }
      return time;
    });
  return scenario.vehicles
    .map((vehicle) => bestAlone(vehicle, scenario))
    .reduce(together)
    .at(-1);
}

/** Runs `bandada trial` on a scenario, with any other files beside it: {code, stdout, stderr}. */
export async function runTrial(scenario, args, files = {}) {
  const folder = temporaryFolder();
  const text = typeof scenario === "string" ? scenario : JSON.stringify(scenario);
  for (const [name, content] of Object.entries({ "scenario.json": text, ...files })) {
    fs.writeFileSync(path.join(folder, name), content);
  }
  const inFolder = (word) => (word in files ? path.join(folder, word) : word);
  const result = await run("bandada", ["trial", `${folder}/scenario.json`, ...args.map(inFolder)]);
  fs.rmSync(folder, { recursive: true });
  return result;
}

export async function trials(scenario, policies, files) {
  const { code, stdout, stderr } = await runTrial(
    scenario,
    ["--json", "--policy", ...policies],
    files,
  );
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).trials;
}

/** The mean of each policy's time over the optimum, for 4 vehicles and 10 points. */
export async function ratiosToOptimum(policies, caseCount) {
  const sums = policies.map(() => 0);
  for (let seed = 1; seed <= caseCount; seed++) {
    const scenario = randomScenario({ seed, vehicles: 4, points: 10, pads: seed % 2 });
    const optimum = exactOptimum(scenario);
    for (const [index, { makespan }] of (await trials(scenario, policies)).entries()) {
      assert.ok(makespan > optimum - 0.01, `seed ${seed}: ${makespan} beats the optimum`);
      sums[index] += makespan / optimum;
    }
  }
  return sums.map((sum) => sum / caseCount);
}
