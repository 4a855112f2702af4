// Layers, shared heights and the swarm on the same random fields, flown by the in-process fleet.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import * as bench from "./support.js";

const FIELDS = [
  { vehicles: 4, points: 10, side: 300, seeds: 30 },
  { vehicles: 4, points: 10, side: 300, seeds: 30, loss: 0.3 },
  { vehicles: 4, points: 30, side: 1000, seeds: 10 },
  { vehicles: 4, points: 20, side: 300, seeds: 10, height: 20 },
  { vehicles: 4, points: 20, side: 300, seeds: 10, height: 40 },
  { vehicles: 4, points: 20, side: 300, seeds: 10, height: 50 },
  { vehicles: 8, points: 60, side: 500, seeds: 6, height: 30, loss: 0.3 },
  { vehicles: 50, points: 221, side: 600, seeds: 2, loss: 0.3 },
];

async function fly({ vehicles, points, side, height = 0, loss = 0 }, seed) {
  const args = [vehicles, points, side, height, loss, seed].map(String);
  return JSON.parse((await promisify(execFile)(bench.tool("swarm_trial"), args)).stdout);
}

export default async function () {
  for (const field of FIELDS) {
    const runs = [];
    for (let seed = 1; seed <= field.seeds; seed += 2) {
      runs.push(...(await Promise.all([fly(field, seed), fly(field, seed + 1)])));
    }
    const mean = (of) => runs.reduce((sum, run) => sum + of(run), 0) / runs.length;
    const ways = Object.keys(runs[0]);
    const times = ways.map((way) => `${way} ${mean((run) => run[way]).toFixed(0)} s`).join(", ");
    const worst = Math.max(...runs.map(({ swarm, shared }) => swarm / shared)).toFixed(2);

    console.log(JSON.stringify(field));
    bench.report(
      "  swarm / fastest",
      `${times}; worst ${worst}`,
      mean(({ swarm, shared }) => swarm / shared),
      "<= 1.15",
    );
    if (field.height) {
      bench.report(
        "  shared / layers",
        "",
        mean(({ shared, layers }) => shared / layers),
        "<= 0.8",
      );
    }
  }
}
