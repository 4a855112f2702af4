// The in-process fleet's speed, and what the on-board program costs in flight.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

import { startStack } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const WATCHED_SECONDS = 60;

export default async function () {
  const rounds = [1, 2, 3].map(() => Number(execFileSync(bench.tool("fleet_speed"))));
  bench.report(
    "four vehicles, times real time",
    rounds.join(", "),
    bench.median(rounds),
    ">= 1000",
  );

  const stack = await startStack("sim", ["--demo"]);
  const pid = stack.pid("vehicle-1");
  const before = bench.cpuSeconds(pid);
  await sleep(1000 * WATCHED_SECONDS);
  const percent = (100 * (bench.cpuSeconds(pid) - before)) / WATCHED_SECONDS;
  bench.report("bandada-vehicle, % of a core", "", percent, "<= 2");
  bench.report("bandada-vehicle, peak MB", "", bench.peakMegabytes(pid), "<= 10");
  await stack.stop();
}
