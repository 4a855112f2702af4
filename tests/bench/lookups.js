// /last and a one-minute range, in a small database and a large one, and an empty FastCGI handler.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { freePort, temporaryFolder, waitFor } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const DRONES = 100;
const LAST = "telemetry/task/50/drone/50/last";
const MINUTE = "telemetry/drone/50/start/1699999880000/end/1699999939999";

function requestsASecond(url) {
  const said = execFileSync("wrk", ["-t1", "-c16", "-d2s", url], { encoding: "utf8" });
  assert.doesNotMatch(said, /Non-2xx|errors/);
  return Number(/Requests\/sec:\s*([\d.]+)/.exec(said)[1]);
}

/** Behind a copy of the model's nginx. */
async function startEmptyHandler(model) {
  const folder = temporaryFolder();
  const port = await freePort();
  fs.mkdirSync(path.join(folder, "run"));
  for (const name of ["run/nginx.conf", "run/bandada.conf"]) {
    const text = fs.readFileSync(path.join(model.data, name), "utf8");
    fs.writeFileSync(
      path.join(folder, name),
      text.replace(/listen .*;/, `listen 127.0.0.1:${port};`),
    );
  }
  const children = [
    spawn(bench.tool("empty_fcgi"), { cwd: folder }),
    spawn("/usr/sbin/nginx", ["-p", "./", "-c", "run/nginx.conf", "-e", "stderr"], { cwd: folder }),
  ];
  const url = `http://127.0.0.1:${port}/`;
  await waitFor("the empty handler", () =>
    fetch(url + LAST).then(
      (reply) => reply.ok,
      () => false,
    ),
  );
  const stop = async () => {
    children[0].kill("SIGKILL");
    await bench.end(children[1]);
    fs.rmSync(folder, { recursive: true });
  };
  return { url, stop };
}

export default async function () {
  const small = await bench.startFilled(DRONES, 100_000 / DRONES);
  const large = await bench.startFilled(DRONES, 10_000_000 / DRONES);
  const empty = await startEmptyHandler(small);
  assert.equal((await large.get(`/${MINUTE}`)).telemetry.length, 300);

  const urls = [
    empty.url + LAST,
    small.url + LAST,
    large.url + LAST,
    small.url + MINUTE,
    large.url + MINUTE,
  ];
  const rounds = Array.from({ length: 5 }, () => urls.map(requestsASecond));
  const [nothing, lastSmall, lastLarge, minuteSmall, minuteLarge] = urls.map((_, index) =>
    bench.median(rounds.map((rates) => rates[index])),
  );
  const pair = (a, b) => `${bench.whole(a)} and ${bench.whole(b)} requests/s`;

  bench.report(
    "/last rate / empty handler's",
    pair(lastSmall, nothing),
    lastSmall / nothing,
    ">= 0.8",
  );
  bench.report(
    "/last cost, 10 M rows / 100,000",
    pair(lastLarge, lastSmall),
    lastSmall / lastLarge,
    "<= 1.5",
  );
  bench.report(
    "a minute's cost, 10 M / 100,000",
    pair(minuteLarge, minuteSmall),
    minuteSmall / minuteLarge,
    "<= 1.2",
  );
  await Promise.all([small.stop(), large.stop(), empty.stop()]);
}
