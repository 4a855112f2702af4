// Fifty real vehicle programs fly the points of a real solar plant, in real time.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { startStack, testData, waitFor } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const LONGEST_MS = 900_000;

async function fly(policy) {
  const site = `${testData}/sites/pv-plant-points.csv`;
  const stack = await startStack("sim", ["--vehicles", "50", "--site", site, "--assign", policy]);
  const names = fs.readdirSync(`${stack.data}/run`).filter((name) => name.endsWith(".pid"));
  const pids = names.map((name) => stack.pid(name.replace(".pid", "")));
  const used = () => pids.reduce((sum, pid) => sum + bench.cpuSeconds(pid), 0);
  const points = (await stack.get("/point")).points.map(({ pointId }) => pointId);
  const before = used();
  const links = [];
  let mission;

  const seconds = await bench.seconds(async () => {
    const { missionId } = await stack.post("/mission", points);
    await waitFor(
      "the mission to end",
      async () => {
        await sleep(2000);
        links.push(...(await stack.get("/drone")).drones.map(({ link }) => link));
        mission = await stack.get(`/mission/${missionId}`);
        return mission.finishedAt;
      },
      LONGEST_MS,
    );
  });
  const cores = (used() - before) / seconds;
  const heard = links.reduce((sum, link) => sum + link, 0) / links.length;
  const measured = ((mission.measuredAt - mission.requestedAt) / 1000).toFixed(0);

  assert.equal(mission.measurements.length, points.length);
  bench.report(
    `fifty with ${policy}, cores in use`,
    `${points.length} points in ${measured} s, all down in ${seconds.toFixed(0)} s`,
    cores,
    "<= 2",
  );
  bench.report("  % of statuses that were heard", "", heard, ">= 90");
  await stack.stop();
}

export default async function () {
  if (!testData) {
    console.log("fifty: skipped, since BANDADA_TEST_DATA is not set");
    return;
  }
  await fly("fastest");
  await fly("swarm");
}
