// The cost of an installation that nobody is using.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { startLocked } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const WATCHED_SECONDS = 30;

function residentMegabytes(pid) {
  return Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

export default async function () {
  const stack = await startLocked(undefined, "up");
  const pids = ["ingest", "field", "fcgi", "ground"].map((name) => stack.pid(name));
  const total = (measure) => pids.reduce((sum, pid) => sum + measure(pid), 0);

  await stack.post("/user", { name: "ana", role: "admin", password: "a long password" });
  await Promise.all(Array.from({ length: 100 }, () => stack.get("/drone")));
  const before = total(bench.cpuSeconds);
  await sleep(1000 * WATCHED_SECONDS);
  const percent = (100 * (total(bench.cpuSeconds) - before)) / WATCHED_SECONDS;
  const each = pids.map((pid) => residentMegabytes(pid).toFixed(1)).join(" + ");
  bench.report("idle ingest, field, fcgi and ground, MB", each, total(residentMegabytes), "<= 30");
  bench.report("  % of a core", "", percent, "<= 0.5");
  await stack.stop();
}
