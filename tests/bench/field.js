// How good the field's estimate is, and what it costs. FIELD_PARTS may name some of the parts
// "skies", "updates" and "sim". FIELD_SECONDS shortens the flights.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { program, startStack, temporaryFolder, testData } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const RECORDINGS = { "cloud-hour": 0.55, "cloud-hour-slow": 0.45, "cloud-hour-light": 0.48 };
const LONGEST_GAP_S = 30;
const SCORED_FROM_S = 600;
const SECONDS = Number(process.env.FIELD_SECONDS ?? 3600);

/** The time of the last reading that the tool `fill` stores, and the middle of its sensors' paths. */
const FILLED_UNTIL = 1_700_000_000_000;
const FILLED_AT = { latitude: 41.815, longitude: -2.651 };

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function skyOptions(name) {
  const file = (part) => path.join(testData, `sites/pv-plant-${part}.csv`);
  return name === "builtin" ? ["--sky", name] : ["--site", file("points"), "--sky", file(name)];
}

/** The processor time of the children that this process has waited for. */
function childSeconds() {
  const fields = fs.readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

function trial(name, ...args) {
  const words = ["trial", ...skyOptions(name), ...args, "--duration", `${SECONDS}`, "--json"];
  const { results } = JSON.parse(execFileSync(program("bandada"), words));
  return Object.fromEntries(results.map((row) => [row.model, row]));
}

function reportScores({ errorNow, errorAhead, errorHeld, coverage }, target, figures) {
  bench.report("  error now", figures, errorNow, `<= ${target}`);
  bench.report("  in 60 s / held", `${errorAhead} / ${errorHeld}`, errorAhead / errorHeld, "<= 1");
  bench.report("  within two deviations, %", "", 100 * coverage, ">= 90");
  bench.report("  within two deviations, %", "", 100 * coverage, "<= 98");
}

function scoreSkies() {
  // The built-in clouds have no target of their own, but the estimate must beat a constant.
  for (const [name, target] of Object.entries({ ...(testData && RECORDINGS), builtin: 1 })) {
    const rows = trial(name, "--model", "kriging", "fixed-kriging");
    const { errorNow, longestGap, readingCount } = rows.kriging;
    const fixed = rows["fixed-kriging"].errorNow;

    console.log(`the sky ${name}`);
    reportScores(rows.kriging, target, `${errorNow}; recent-mean ${rows["recent-mean"].errorNow}`);
    bench.report(
      "  error now / fixed-kriging's",
      `${errorNow} / ${fixed}`,
      errorNow / fixed,
      "<= 1",
    );
    bench.report("  longest gap, s", `${readingCount} readings`, longestGap, `<= ${LONGEST_GAP_S}`);
  }
  const before = childSeconds();
  const name = testData ? "cloud-hour" : "builtin";
  trial(name);
  bench.report(`a trial of ${SECONDS} s, CPU s`, name, childSeconds() - before, "<= 20");
}

/** A square of points, 800 m wide. */
function siteOf(count) {
  const side = Math.ceil(Math.sqrt(count));
  const rows = Array.from({ length: count }, (_, index) => {
    const [north, east] = [Math.floor(index / side), index % side].map((at) => at / side - 0.5);
    const place = [FILLED_AT.latitude + 0.0072 * north, FILLED_AT.longitude + 0.0096 * east];
    return `${index + 1},${place.map((degrees) => degrees.toFixed(7))}\n`;
  });
  return `id,latitude,longitude\n${rows.join("")}`;
}

async function timeUpdates(hours) {
  const data = temporaryFolder();
  execFileSync(bench.tool("fill"), [data, "4", String(3600 * hours), "readings"]);
  const stack = await startStack("up", ["--no-ground"], { data, owned: true });

  for (const [count, target] of [
    [221, 100],
    [10_000, 1000],
  ]) {
    await stack.post("/point/import?name=site.csv", siteOf(count));
    const times = [];
    // Each time has new readings, so no answer comes from the cache.
    for (let left = 20; left >= 0; left--) {
      const start = performance.now();
      const text = await (
        await fetch(`${stack.url}field?time=${FILLED_UNTIL - 1000 * left}`)
      ).text();
      times.push(performance.now() - start);
      if (JSON.parse(text).points?.length !== count) {
        throw new Error(`the field lacks points: ${text.slice(0, 300)}`);
      }
    }
    bench.report(
      `${bench.whole(count)} points, ${hours} h stored, ms`,
      `the first ${bench.whole(times[0])}, the worst ${bench.whole(Math.max(...times))}`,
      bench.median(times),
      `<= ${target}`,
    );
  }
  await stack.stop();
}

/** Gives a pair of the estimate and the true value for each point and each scored moment. */
async function compareWithSky(stack, start, ahead, later) {
  const pairs = [];
  for (let second = SCORED_FROM_S; second + later <= SECONDS; second += 10) {
    const time = start + 1000 * second;
    const field = await stack.get(`/field?time=${time}&ahead=${ahead}`);
    const sky = await stack.get(`/sky?time=${time + 1000 * later}`);
    const estimates = new Map(field.points.map((point) => [point.pointId, point]));
    pairs.push(...sky.points.map(({ pointId, value }) => [estimates.get(pointId), value]));
  }
  return pairs;
}

function errorOf(pairs) {
  const middle = mean(pairs.map(([, truth]) => truth));
  const variance = mean(pairs.map(([, truth]) => (truth - middle) ** 2));
  const squares = mean(pairs.map(([{ value }, truth]) => (value - truth) ** 2));
  return Number(Math.sqrt(squares / variance).toFixed(4));
}

async function scoreSimulation() {
  const options = testData ? skyOptions("cloud-hour") : [];
  const stack = await startStack("sim", [...options, "--speed", "10"]);
  const now = async () => (await stack.get("/sky")).time;
  const start = Number(/played from (\d+)/.exec(stack.output)?.[1] ?? (await now()));

  const { missionId } = await stack.post("/mission", { watch: "irradiance" });
  while ((await now()) < start + 1000 * (SECONDS + 10)) {
    await sleep(1000);
  }
  await stack.cli("abort", String(missionId));

  const present = await compareWithSky(stack, start, 0, 0);
  const scores = {
    errorNow: errorOf(present),
    errorAhead: errorOf(await compareWithSky(stack, start, 60, 60)),
    errorHeld: errorOf(await compareWithSky(stack, start, 0, 60)),
    coverage: mean(present.map(([{ value, sd }, truth]) => Math.abs(value - truth) <= 2 * sd)),
  };
  console.log(`${SECONDS} s of ${testData ? "cloud-hour" : "builtin"} in the real programs`);
  reportScores(scores, testData ? RECORDINGS["cloud-hour"] : 1, `${scores.errorNow}`);
  await stack.stop();
}

export default async function () {
  const parts = process.env.FIELD_PARTS ?? "skies updates sim";

  if (!testData) {
    console.log("the recorded skies are skipped: BANDADA_TEST_DATA is not set");
  }
  if (parts.includes("skies")) {
    scoreSkies();
  }
  if (parts.includes("updates")) {
    await timeUpdates(1);
    await timeUpdates(72);
  }
  if (parts.includes("sim")) {
    await scoreSimulation();
  }
}
