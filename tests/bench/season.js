// Each route that the console polls, at a season's size and at a tenth of it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";

import { startStack, temporaryFolder } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const MISSIONS = 100_000;
const END_MS = 1_700_000_040_000; // as in tests/support/season.h
const ROUNDS = 5;
const ROUND_MS = 60;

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

async function read(url) {
  if (url.includes("/events")) {
    return readEvents(url, 1000);
  }
  const reply = await fetch(url);
  assert.equal(reply.status, 200, url);
  return reply.arrayBuffer();
}

/** The CPU time of all the threads of the programs that answer a request. */
function serverMilliseconds(stack) {
  const threads = ["fcgi", "ground", "ingest"].flatMap((name) => {
    const folder = `/proc/${stack.pid(name)}/task`;
    return fs.readdirSync(folder).map((thread) => `${folder}/${thread}/schedstat`);
  });
  return threads.reduce((sum, file) => sum + parseInt(fs.readFileSync(file, "utf8")) / 1e6, 0);
}

async function cost({ stack, urlOf }, route) {
  const before = serverMilliseconds(stack);
  let count = 0;
  for (const until = performance.now() + ROUND_MS; performance.now() < until; count++) {
    await read(urlOf(route));
  }
  return (serverMilliseconds(stack) - before) / count;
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
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      rounds.push([await cost(seasons[0], route), await cost(seasons[1], route)]);
    }
    const [tenth, whole] = [0, 1].map((size) => bench.median(rounds.map((costs) => costs[size])));
    const figures = `${whole.toFixed(2)} ms of CPU, and ${tenth.toFixed(2)} at a tenth of the size`;
    bench.report(`/${route}`, figures, whole / tenth, "<= 1.5");
  }
  await Promise.all(seasons.map(({ stack }) => stack.stop()));
}
