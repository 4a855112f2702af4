// Measures how good the shipped policies are. Times cover whole trials, including every re-plan.
import fs from "node:fs";
import path from "node:path";

import { at, randomScenario, ratiosToOptimum, trials } from "../e2e/support/scenarios.js";
import * as bench from "./support.js";

// The best known length of the longest tour for these TSPLIB instances, by number of vehicles.
// Every tour starts and ends at the first city.
const BEST_KNOWN = {
  eil51: { 2: 222.73, 3: 159.57, 5: 118.13, 7: 112.07 },
  berlin52: { 2: 4110.21, 3: 3069.59, 5: 2440.92, 7: 2440.92 },
  eil76: { 2: 280.85, 3: 195.72, 5: 142.91, 7: 127.56 },
  rat99: { 2: 665.99, 3: 517.72, 5: 454.09, 7: 438.6 },
};

async function timedTrial(scenario, policy) {
  let result;
  const seconds = await bench.seconds(async () => ([result] = await trials(scenario, [policy])));
  return { ...result, seconds };
}

function readCities(file) {
  const rows = fs.readFileSync(file, "utf8").matchAll(/^ *(\d+) +([\d.]+) +([\d.]+)/gm);
  return [...rows].map(([, id, east, north]) => ({ id: Number(id), ...at(east, north) }));
}

async function benchTours(folder) {
  const results = [];
  for (const [name, bests] of Object.entries(BEST_KNOWN)) {
    const [depot, ...points] = readCities(path.join(folder, `${name}.tsp`));
    for (const [length, best] of Object.entries(bests)) {
      const vehicles = Array.from({ length }, (_, index) => ({
        ...depot,
        id: index + 1,
        speed: 1,
      }));
      const result = await timedTrial({ vehicles, points, dwell: 0, return: true }, "fastest");
      results.push({ gap: 100 * (result.makespan / best - 1), seconds: result.seconds });
    }
  }
  const gaps = results.map(({ gap }) => gap);
  const listed = gaps.map((gap) => gap.toFixed(1)).join(" ");
  bench.report("known tours, worst % over the best", listed, Math.max(...gaps), "<= 2");
  bench.report("known tours, longest s", "", Math.max(...results.map((r) => r.seconds)), "<= 1");
}

async function benchLargeFleet(what, layout) {
  const scenario = randomScenario({ seed: 1, vehicles: 50, points: 2000, side: 2000, ...layout });
  const [nearest] = await trials(scenario, ["nearest"]);
  const { makespan, seconds } = await timedTrial(scenario, "fastest");
  const figures = `${makespan.toFixed(0)} s; nearest ${nearest.makespan.toFixed(0)} s`;
  bench.report(`50 by 2,000 ${what}, of nearest`, figures, makespan / nearest.makespan, "<= 0.9");
  bench.report(`50 by 2,000 ${what}, s`, "", seconds, "<= 2");
}

async function benchPatrol() {
  const policies = ["freshest", "first-free", "nearest", "fastest"];
  const sums = policies.map(() => 0);
  const seeds = [1, 2, 3, 4, 5];
  for (const seed of seeds) {
    const scenario = randomScenario({ seed, vehicles: 4, points: 40, pads: true, every: 60 });
    (await trials(scenario, policies)).forEach((trial, i) => (sums[i] += trial.oldestReading));
  }
  const figures = policies.map((name, i) => `${name} ${(sums[i] / seeds.length).toFixed(0)} s`);
  const ratio = sums[0] / Math.min(...sums.slice(1));
  bench.report("oldest reading, of the next best", figures.join(", "), ratio, "<= 1");
}

export default async function () {
  const [fastest, ...others] = await ratiosToOptimum(["fastest", "nearest", "first-free"], 200);
  const figures = `nearest ${others[0].toFixed(2)} times, first-free ${others[1].toFixed(2)}`;
  bench.report("4 by 10, mean % over the optimum", figures, 100 * (fastest - 1), "<= 1");

  if (process.env.TSPLIB) {
    await benchTours(process.env.TSPLIB);
  } else {
    console.log("The known tours are skipped: TSPLIB names no folder with eil51.tsp and the rest.");
  }
  await benchLargeFleet("from pads", { pads: true });
  await benchLargeFleet("spread out", {});
  await benchPatrol();
}
