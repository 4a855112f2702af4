// Each route that the console polls, at a season's size and at a tenth of it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { promisify } from "node:util";

import { startStack, temporaryFolder } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const MISSIONS = 100_000;
const END_MS = 1_700_000_040_000; // as in tests/support/season.h
const ROUTE_MS = 800;

const agent = new http.Agent({ keepAlive: true });

async function startSeason(missions) {
  const data = temporaryFolder();
  await promisify(execFile)(bench.tool("fill_season"), [data, String(missions)]);
  const stack = await startStack("up", [], { data, owned: true });
  const firstMs = END_MS - 60_000 * missions;
  const { cursor } = await readEvents(`${stack.url}events`, 0);
  const blanks = {
    STANDING: missions + 1,
    FIRST_HOUR: `start/${firstMs}/end/${firstMs + 3_599_999}`,
    LAST_HOUR: `start/${END_MS - 3_600_000}/end/${END_MS - 1}`,
    RECENT: cursor.map((number) => number - 500).join("_"),
  };
  return { stack, urlOf: (route) => stack.url + route.replace(/[A-Z_]{6,}/, (key) => blanks[key]) };
}

/** Reads this many events of a stream, and gives the cursor with which the stream opened. */
async function readEvents(url, count) {
  const reply = await fetch(url);
  let text = "";
  for await (const chunk of reply.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.includes("\n\n") && text.split("\nevent: ").length > count) {
      break;
    }
  }
  return { cursor: /id: (\d+)_(\d+)/.exec(text).slice(1).map(Number) };
}

/** Node's fetch would itself cost more than most of the routes. */
async function read(url) {
  if (url.includes("/events")) {
    return readEvents(url, 1000);
  }
  const [reply] = await once(http.get(url, { agent }), "response");
  assert.equal(reply.statusCode, 200, url);
  return once(reply.resume(), "end");
}

/** Asks the two servers in turn, so that noise affects both alike. Gives each one's median. */
async function milliseconds(seasons, route) {
  const times = seasons.map(() => []);
  for (const until = performance.now() + ROUTE_MS; performance.now() < until;) {
    for (const [index, { urlOf }] of seasons.entries()) {
      times[index].push(1000 * (await bench.seconds(() => read(urlOf(route)))));
    }
  }
  return times.map(bench.median);
}

const ROUTES = [
  "health",
  "site",
  "drone?limit=2000",
  "sensor?limit=10",
  "task?limit=10",
  "reject?limit=10",
  "point",
  "point/1",
  "point/100",
  "mission?limit=6",
  "mission?state=running",
  "mission?state=queued",
  "mission?state=done&limit=20",
  "mission?droneId=2&limit=20",
  "mission?droneId=25&limit=20",
  "mission/5000",
  "mission/STANDING",
  "telemetry/mission/STANDING?points=500&spaced",
  "telemetry/drone/1/FIRST_HOUR",
  "telemetry/drone/1/LAST_HOUR",
  "events?cursor=RECENT",
];

export default async function () {
  const seasons = await Promise.all([MISSIONS / 10, MISSIONS].map(startSeason));
  for (const route of ROUTES) {
    const [tenth, whole] = await milliseconds(seasons, route);
    const figures = `${whole.toFixed(2)} ms, and ${tenth.toFixed(2)} ms at a tenth of the size`;
    bench.report(`/${route}`, figures, whole / tenth, "<= 1.5");
  }
  agent.destroy();
  await Promise.all(seasons.map(({ stack }) => stack.stop()));
}
