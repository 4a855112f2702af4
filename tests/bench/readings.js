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

export default async function () {
  const small = await load({});
  const season = await load({ days: 180, otherDrones: 250 });
  bench.report("readings of 4 drones, ms", describe(small), small.later, "<= 25");
  bench.report(
    "  after a season / without",
    describe(season),
    season.later / small.later,
    "<= 1.5",
  );
  for (const sensors of [50, 250]) {
    const large = await load({ sensors });
    bench.report(`readings of ${sensors} drones, ms`, describe(large), large.later, "<= 25");
  }
}
