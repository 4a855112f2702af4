// Sky trials, from the command line and over HTTP, and the true sky of a simulation.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it, test } from "node:test";

import { assertNear } from "./support/numbers.js";
import { bearer, run, startLocked, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const SHORT = ["--duration", "150", "--scored-from", "90", "--ahead", "30", "--vehicles", "2"];

// A recording at three points of the built-in field, with a row every 10 s.
const NAMES = ["A1", "C3", "E6"];
const TIMES = Array.from({ length: 21 }, (_, row) => 10 * row);
const valueAt = (column, time) => Math.round(500 + 300 * Math.sin(time / 23 + 2 * column));
const RECORDING = [
  ["t_s", ...NAMES],
  ...TIMES.map((t) => [t, ...NAMES.map((_, i) => valueAt(i, t))]),
]
  .map((row) => `${row}\n`)
  .join("");

const LATEST = `return function(readings, targets)
  return { values = matrix.filled(#targets.time, 1, readings.value[#readings.value]),
           deviations = matrix.filled(#targets.time, 1, 100) }
end`;

function write(t, name, text) {
  const file = path.join(temporaryFolder(t), name);
  fs.writeFileSync(file, text);
  return file;
}

const trial = (...args) => run("bandada", ["trial", ...args]);

async function results(...args) {
  const { code, stdout, stderr } = await trial(...args, "--json");
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const rms = (values) => Math.sqrt(mean(values.map((value) => value ** 2)));

test("the scores are those of an independent calculation", async (t) => {
  const csv = write(t, "errors.csv", "");
  const reply = await results(
    ...["--sky", write(t, "sky.csv", RECORDING), "--model", write(t, "latest.lua", LATEST)],
    ...["--fixed", "C3", "--fixed-every", "40", "--scored-from", "50", "--ahead", "30"],
    ...["--csv", csv],
  );
  const [latest, , constant] = reply.results;
  const moments = (ahead) => TIMES.filter((time) => time >= 50 && time + ahead <= 200);
  const truths = (time) => NAMES.map((_, column) => valueAt(column, time));
  const misses = (time, ahead) =>
    truths(time + ahead).map((truth) => truth - valueAt(1, time - (time % 40)));
  const deviation = (ahead) => {
    const all = moments(ahead).flatMap((time) => truths(time + ahead));
    return rms(all.map((truth) => truth - mean(all)));
  };
  const allMisses = (ahead) => moments(ahead).flatMap((time) => misses(time, ahead));

  assert.deepEqual(
    reply.results.map(({ policy, model }) => `${policy} ${model}`),
    ["fixed:C3 latest", "fixed:C3 recent-mean", "fixed:C3 constant"],
  );
  assert.deepEqual([reply.pointCount, reply.duration, reply.aheads], [3, 200, [0, 30]]);
  assertNear(latest.errorNow, rms(allMisses(0)) / deviation(0), 1e-4);
  assertNear(latest.errorAhead, rms(allMisses(30)) / deviation(30), 1e-4);
  assertNear(latest.errorHeld, latest.errorAhead, 1e-4);
  assertNear(latest.coverage, mean(allMisses(0).map((miss) => Math.abs(miss) <= 200)), 1e-4);
  assert.deepEqual([latest.longestGap, latest.readingCount, constant.errorNow], [40, 6, 1]);

  const [header, ...rows] = fs.readFileSync(csv, "utf8").trim().split("\r\n");
  assert.equal(header, "policy,model,time,ahead,error,rmse");
  assert.equal(rows.length, 3 * (moments(0).length + moments(30).length));
  for (const row of rows.filter((text) => text.includes("latest"))) {
    const [time, ahead, error] = row.split(",").slice(2).map(Number);
    assertNear(error, rms(misses(time, ahead)) / deviation(ahead), 1e-4);
  }
});

test("a forecast is scored apart from holding the present estimate", async (t) => {
  const ramp = `t,A1\n0,0\n200,200\n`;
  const extrapolating = `return function(readings, targets)
    local last = #readings.value
    return { values = targets.time + (readings.value[last] - readings.time[last]),
             deviations = matrix.filled(#targets.time, 1, 1) }
  end`;
  const { sds, results: rows } = await results(
    ...["--sky", write(t, "ramp.csv", ramp), "--model", write(t, "line.lua", extrapolating)],
    ...["--fixed", "A1", "--scored-from", "50"],
  );
  assert.deepEqual([rows[0].errorNow, rows[0].errorAhead], [0, 0]);
  assertNear(rows[0].errorHeld, 60 / sds[1], 1e-4);
});

test("flights repeat exactly, and do not depend on the other policies in the trial", async () => {
  const both = [
    "--sky",
    "builtin",
    ...SHORT,
    "--policy",
    "watch",
    "--patrol",
    "freshest",
    "--json",
  ];
  const [first, second] = [await trial(...both), await trial(...both)];
  assert.equal(first.code, 0, first.stderr);
  assert.equal(first.stdout, second.stdout);

  const rows = JSON.parse(first.stdout).results;
  const [watch, patrol] = rows.filter(({ model }) => model === "kriging");
  assert.deepEqual([watch.policy, patrol.policy], ["watch", "patrol:freshest"]);
  assert.ok(patrol.readingCount > 2 && watch.readingCount > 2 * patrol.readingCount);
  const alone = await results("--sky", "builtin", ...SHORT, "--patrol", "freshest");
  assert.deepEqual(alone.results, rows.slice(3));
});

test("a policy's world.field is the first model's, and a failure stays in its row", async (t) => {
  const seven = LATEST.replace("readings.value[#readings.value]", "7");
  const asking = `local watch = function(vehicles, points, world)
    local first = world.field("irradiance").points[1]
    if first then error("the field has " .. first.value) end
    return { [vehicles[1].id] = { points[1].id } }
  end
  return watch`;
  const { code, stdout, stderr } = await trial(
    ...[
      "--sky",
      "builtin",
      ...SHORT,
      "--policy",
      write(t, "asking.lua", asking),
      "--fixed",
      "1 30",
    ],
    ...["--model", write(t, "seven.lua", seven), write(t, "broken.lua", "return function(")],
  );
  assert.equal(code, 1);
  assert.match(stderr, /asking: asking.lua:3: the field has 7/);
  assert.match(stderr, /fixed:1 30: broken.lua:1: /);
  assert.match(stdout, /^asking +seven +failed$/m);
  assert.match(stdout, /^fixed:1 30 +seven +\d\.\d{3} /m);
  assert.match(stdout, /^fixed:1 30 +broken +failed$/m);
  assert.match(stdout, /^fixed:1 30 +constant +1\.000 /m);
});

/** Prints what it is told of the field, and sends each vehicle to a random point. */
const CURIOUS = `return function(vehicles, points, world)
  local field, routes = world.field(nil, 7), {}
  print("told", world.time - field.time, field.error or field.points[1] and field.points[1].sd)
  for _, vehicle in ipairs(vehicles) do
    routes[vehicle.id] = #points > 0 and { table.remove(points, math.random(#points)).id } or nil
  end
  return routes
end`;

test("one run of a model serves a policy and the score alike, and scripts may print", async (t) => {
  const model = (name) =>
    write(
      t,
      `${name}.lua`,
      `return function(readings, targets)
        print("ran", readings.time:max(), targets.time:max(), "\\255\\n")
        return { values = targets.east + targets.time + readings.value:mean(),
                 deviations = targets.time + 1 }
      end`,
    );
  const { stdout, stderr } = await trial(
    ...["--sky", "builtin", ...SHORT, "--scored-from", "35", "--ahead", "5", "--json"],
    ...["--policy", write(t, "curious.lua", CURIOUS), "--model", model("first"), model("second")],
  );
  const { results: rows, printed } = JSON.parse(stdout);
  const found = (pattern) => printed.map((line) => pattern.exec(line)).filter(Boolean);
  const runs = (name) =>
    found(new RegExp(`^curious at (\\d+) s: ${name}.lua:2: +ran (\\S+) (\\S+)`));
  const scored = (name) => runs(name).filter(([, time]) => time >= 35);
  const told = found(/^curious at \d+ s: curious.lua:3: +told (\S+) (\S+)$/);

  assert.equal(stderr, `${printed.join("\n")}\n`);
  assert.deepEqual(rows[0], { ...rows[1], model: "first" });
  assert.equal(scored("first").length, scored("second").length);
  assert.ok(scored("first").some(([, , , furthest]) => Number(furthest) === 7));
  assert.ok(
    runs("first").every(([, , newest]) => newest <= 0),
    "no reading is from the future",
  );
  assert.ok(told.every(([, age]) => age >= 0 && age < 10));
  assert.deepEqual(new Set(told.map(([, , sd]) => sd)), new Set(["nil", "8.0"]));
});

test("a trial that cannot be scored is refused with the reason", async (t) => {
  const sky = (text) => ["--sky", write(t, "sky.csv", text)];
  const builtin = ["--sky", "builtin"];
  for (const [args, reason] of [
    [sky("t,Tower\n0,1\n900,2\n"), /sky.csv: .*the site has no point 'Tower'/],
    [sky(RECORDING), /the sky lasts for 200 s, but scoring starts at 600 s/],
    [[...sky(RECORDING), "--duration", "900"], /less than the duration of 900 s/],
    [sky("t,A1,A2\n0,9,1\n10,5,5\n900,5,5\n"), /the sky is constant/],
    [["--sky", "missing.csv"], /missing.csv/],
    [[...builtin, "--duration", "100"], /the trial lasts for 100 s/],
    [[...builtin, "--policy", "nobody"], /no policy 'nobody'/],
    [[...builtin, "--model", "nothing"], /no model 'nothing'/],
    [[...builtin, "--fixed", "A1 Z9"], /no point "Z9"/],
    [[...builtin, "--vehicles", "0"], /vehicles/],
    [[...builtin, "--sky-unit", "kW/m2"], /only a recorded sky/],
  ]) {
    const { code, stdout, stderr } = await trial(...args);
    assert.deepEqual([code, stdout], [1, ""], `${args}`);
    assert.match(stderr, reason);
  }
});

describe("a simulation of a recorded sky", () => {
  const folder = temporaryFolder();
  const file = path.join(folder, "sky.csv");
  const named = ["--sky-magnitude", "temperature", "--sky-unit", "K"];
  let stack;

  before(async () => {
    fs.writeFileSync(file, RECORDING);
    stack = await startStack("sim", ["--vehicles", "1", "--speed", "20", "--sky", file, ...named]);
  });
  after(async () => {
    await stack.stop();
    fs.rmSync(folder, { recursive: true });
  });

  it("serves the sky that its sensors read", async () => {
    const start = Number(/played from (\d+)/.exec(stack.output)[1]);
    const { magnitude, unit, points, grid } = await stack.get(`/sky?time=${start + 30_000}&grid`);
    assert.deepEqual([magnitude, unit, (await stack.get("/site")).sky], ["temperature", "K", true]);
    assert.deepEqual(points.at(-1), { pointId: 30, value: valueAt(2, 30) });
    assert.deepEqual(
      [grid.values.length, grid.values[0]],
      [grid.rows * grid.columns, valueAt(0, 30)],
    );

    const { measurements } = await stack.post("/mission?wait=80", { points: [1], dwell: 0 });
    const [reading] = measurements;
    const sampled = await stack.get(`/sky?time=${reading.time - 500}`);
    assert.deepEqual([reading.magnitude, reading.unit], ["temperature", "K"]);
    assert.ok(Math.abs(reading.value - sampled.points[0].value) < 10, `${reading.value}`);
    await stack.assertRefused("GET", "/sky?time=noon", undefined, 400, /time must be/);
  });

  it("gives a policy recent estimates, and flies on while the estimator hangs", async (t) => {
    const pid = Number(fs.readFileSync(path.join(stack.data, "run/field.pid"), "utf8"));
    const log = () => fs.readFileSync(path.join(stack.data, "log/ground.log"), "utf8");
    const told = (pattern) => waitFor(`${pattern}`, () => pattern.test(log()));

    assert.equal((await stack.request("PUT", "/script/assign/curious", CURIOUS)).status, 200);
    const { missionId } = await stack.post("/mission", { watch: "temperature", policy: "curious" });
    t.after(() => stack.cli("abort", String(missionId)));
    await told(/told \S+ \d/);

    process.kill(pid, "SIGSTOP");
    try {
      await told(/told \S+ bandada-field did not answer in time/);
      await told(/told \S+ the estimator was late/);
    } finally {
      process.kill(pid, "SIGCONT");
    }
    assert.equal((await stack.get(`/mission/${missionId}`)).policyFailed, false);
  });

  it("tries its own sky or an upload over HTTP, as the command does", async () => {
    const common = { fixed: [["A1", 30]], scoredFrom: 50 };
    const own = await stack.post("/trial", { sky: "sim", ...common });
    const upload = { sky: { text: RECORDING }, magnitude: "temperature", unit: "K", ...common };
    const typed = await results("--sky", file, ...named, "--fixed", "A1 30", "--scored-from", "50");
    assert.deepEqual(own.results, typed.results);
    assert.deepEqual((await stack.post("/trial", upload)).results, typed.results);
    await stack.assertRefused("POST", "/trial", { sky: file }, 400, /sky must be/);
  });
});

test("a real server has no true sky, and only its admin may try drafts", async (t) => {
  const stack = await startLocked(t, "up", ["--no-ground"]);
  const operator = bearer(await stack.token("operator"));
  const draft = { name: "latest", text: LATEST };
  const body = { sky: "builtin", fixed: [[1]], duration: 700 };

  assert.equal((await stack.get("/site")).sky, undefined);
  await stack.assertRefused("GET", "/sky", undefined, 404, /only `bandada sim`/);
  await stack.assertRefused("POST", "/trial", { sky: "sim" }, 404, /only `bandada sim`/);
  for (const list of ["models", "patrols", "policies"]) {
    const reply = await stack.request("POST", "/trial", { ...body, [list]: [draft] }, operator);
    assert.equal(reply.status, 403, list);
  }
  assert.equal((await stack.request("POST", "/trial", body, operator)).status, 200);
  const { results: rows } = await stack.post("/trial", { ...body, models: [draft] });
  assert.equal(rows[0].model, "latest");
});
