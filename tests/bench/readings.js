// The CPU time of loading a field's readings, with a long history and with large fleets.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import * as bench from "./support.js";

async function load({ days = 0, sensors = 4, periodMs = 1000, otherDrones = 0 }) {
  const args = [days, sensors, periodMs, otherDrones].map(String);
  return JSON.parse((await promisify(execFile)(bench.tool("load_readings"), args)).stdout);
}

function describe({ readings, first, later }) {
  return `${bench.whole(readings)} readings in ${later} ms, and ${first} ms the first time`;
}

const CASES = {
  "readings of 4 drones, ms": {},
  "  beside 250 others and a logger": { otherDrones: 250 },
  "  and after a season": { otherDrones: 250, days: 180 },
  "readings of 50 drones, ms": { sensors: 50 },
  "readings of 250 drones, ms": { sensors: 250 },
};

export default async function () {
  for (const [what, fleet] of Object.entries(CASES)) {
    const result = await load(fleet);
    bench.report(what, describe(result), result.later, "<= 25");
  }
}
