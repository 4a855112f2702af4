// The field's estimate, served by the real programs with no ground. Fixed sensors report a wave of
// cloud that drifts to the east.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { after, before, test } from "node:test";
import mqtt from "mqtt";

import { flood } from "./support/flood.js";
import { bearer, run, startLocked, startStack, waitFor } from "./support/stack.js";

const SIDE = 3;
const SPACING_M = 150;
const SENSORS = Array.from({ length: SIDE * SIDE }, (_, index) => ({
  id: index + 1,
  east: SPACING_M * (index % SIDE),
  north: SPACING_M * Math.floor(index / SIDE),
}));
const FORMULA = '=HYPERLINK("http://example.org"), ñ';

let stack;

/** When the newest of the first readings was taken. */
let start;

function placeOf({ east, north }) {
  return { latitude: 37 + north / 110_978, longitude: -2 + east / 89_012 };
}

function sky({ east, north }, time) {
  return 600 + 200 * Math.sin((east - 0.004 * (time - start)) / 400) + north / 10;
}

function message(sensorId, time, ...values) {
  return [`d112/telemetry/mission/1/task/1/sensor/${sensorId}`, JSON.stringify({ time, values })];
}

function report(magnitude, value, time = Date.now(), unit = "1") {
  return flood(stack, 1, () => message(1, time, { magnitude, value, unit }));
}

async function addSensors(server) {
  for (const sensor of SENSORS) {
    await server.post("/sensor", { sensorId: sensor.id, ...placeOf(sensor) });
  }
  await server.post("/mission", { missionId: 1, name: "Pyranometers" });
  await server.post("/task", { taskId: 1, missionId: 1, sensorIds: SENSORS.map(({ id }) => id) });
}

/** Saves a model that gives the same value everywhere, once `prologue` has run. */
async function saveModel(name, value, prologue = "") {
  const text = `return function(_, targets)
    ${prologue}
    return { values = targets.east * 0 + ${value}, deviations = targets.east * 0 + 1 }
  end`;
  assert.equal((await stack.request("PUT", `/script/models/${name}`, text)).status, 200);
  return text;
}

function doctor() {
  return run("bandada", ["doctor", "--data", stack.data]);
}

async function fieldPart() {
  return waitFor("the estimator's status", async () => {
    const { field } = (await stack.get("/health")).parts;
    return field.estimates && field;
  });
}

async function listen(t, url, options) {
  const client = await mqtt.connectAsync(url, { protocolVersion: 5, ...options });
  client.heard = [];
  client.on("message", (topic, body) => client.heard.push({ topic, ...JSON.parse(body) }));
  t.after(() => client.end(true));
  await client.subscribeAsync("d112/field/#");
  return client;
}

before(async () => {
  stack = await startStack("up", ["--no-ground"]);
  await addSensors(stack);
});
after(() => stack.stop());

test("before the first reading there are no points, and the field is stale", async () => {
  for (const sensor of SENSORS) {
    const name = sensor.id === 1 ? FORMULA : `P${sensor.id}`;
    await stack.post("/point", { pointId: sensor.id, name, ...placeOf(sensor) });
  }
  const { points, stale, motion, newestReading, grid, magnitude } = await stack.get("/field?grid");
  assert.deepEqual(
    { points, stale, motion, newestReading, grid, magnitude },
    {
      points: [],
      stale: true,
      motion: null,
      newestReading: null,
      grid: undefined,
      magnitude: "irradiance",
    },
  );
  assert.equal((await stack.request("GET", "/field?format=csv")).text.split("\r\n").length, 2);
});

test("every point gets a value near the truth, and a forecast is less sure", async () => {
  start = Date.now();
  await flood(stack, 40 * SENSORS.length, (index) => {
    const sensor = SENSORS[index % SENSORS.length];
    const time = start - 5000 * Math.floor(index / SENSORS.length);
    const value = sky(sensor, time);
    return message(sensor.id, time, { magnitude: "irradiance", value, unit: "W/m2" });
  });
  const between = { id: 10, east: 75, north: 225 };
  await stack.post("/point", { pointId: between.id, ...placeOf(between) });

  const field = await stack.get(`/field?time=${start}`);
  assert.deepEqual(
    [field.time, field.unit, field.stale, field.newestReading, field.model, field.magnitudes],
    [start, "W/m2", false, start, "kriging", ["irradiance"]],
  );
  for (const [index, place] of [...SENSORS, between].entries()) {
    const { pointId, value, sd } = field.points[index];
    assert.equal(pointId, place.id);
    assert.ok(Math.abs(value - sky(place, start)) < 30, `${value} at point ${pointId}`);
    assert.ok(sd > 0 && sd < field.priorSd);
    assert.equal(sd, Number(sd.toPrecision(3)));
  }
  const forecast = await stack.get(`/field?time=${start}&ahead=300`);
  assert.equal(forecast.ahead, 300);
  assert.ok(forecast.points[0].sd > field.points[0].sd);
  assert.ok((await stack.get("/field")).time >= start);
});

test("a past time, in any form, uses only the readings that were known then", async () => {
  const time = 1000 * Math.floor((start - 60_000) / 1000);
  const field = await stack.get(`/field?time=${time}&readings=5`);

  assert.ok(field.newestReading <= time && field.newestReading > time - 5000);
  assert.ok(Math.abs(field.points[0].value - sky(SENSORS[0], time)) < 30);
  assert.equal(field.readings.filter(({ fixed }) => fixed).length % SENSORS.length, 0);
  assert.ok(field.readings.length > 0 && field.readings.every((row) => time - row.time <= 5000));
  for (const text of [time / 1000, new Date(time).toISOString()]) {
    assert.deepEqual(await stack.get(`/field?time=${text}&readings=5`), field);
  }
});

test("the next request reflects a stored reading, at any scale", async () => {
  for (const [magnitude, scale] of [
    ["tiny", 1e-9],
    ["huge", 1e12],
  ]) {
    const route = `/field?magnitude=${magnitude}&model=recent-mean&time=${start}`;
    await report(magnitude, scale, start - 30_000);
    assert.equal((await stack.get(route)).points[0].value, scale);
    await report(magnitude, 3 * scale, start - 1000);
    assert.equal((await stack.get(route)).points[0].value, 2 * scale);
  }
});

test("policies share an estimate for some seconds, though readings arrive", async () => {
  async function askAsPolicy() {
    const socket = net.connect(path.join(stack.data, "run/field.sock"));
    const question = { magnitude: "shared", ahead: 0, places: [37, -2] };
    socket.write(`${JSON.stringify({ command: "estimate", arguments: question })}\n`);
    const [reply] = await once(socket, "data");
    socket.destroy();
    return JSON.parse(reply).result;
  }

  assert.deepEqual((await askAsPolicy()).values, []);
  await report("shared", 5);
  const first = await askAsPolicy();
  assert.deepEqual(first.values, [5]);
  await report("shared", 9);
  const second = await askAsPolicy();
  assert.ok(second.time === first.time || second.time - first.time > 9000, `${second.time}`);
});

test("a crowd that asks the same question shares an estimate", async () => {
  const { reused } = (await fieldPart()).estimates;
  const crowd = Array.from({ length: 40 }, (_, index) =>
    stack.request("GET", `/field?time=${start}&ahead=7&_=${index}`),
  );
  const replies = await Promise.all(crowd);

  assert.equal(new Set(replies.map(({ status, text }) => `${status} ${text}`)).size, 1);
  assert.equal(replies[0].status, 200);
  assert.ok((await fieldPart()).estimates.reused - reused >= 38);
  assert.match((await stack.request("GET", "/metrics")).text, /estimates_total\{outcome="reused/);
});

test("a grid covers the site, row by row from the south-west", async () => {
  const { grid, points } = await stack.get(`/field?time=${start}&grid=40&points=0`);

  assert.deepEqual([points, grid.rows, grid.columns, grid.spacing], [[], 9, 9, 40]);
  assert.ok(grid.south < 37 && grid.north > placeOf(SENSORS.at(-1)).latitude);
  assert.equal(grid.sds.length, 81);
  for (const [index, value] of grid.values.entries()) {
    const place = { east: 40 * (index % 9) - 10, north: 40 * Math.floor(index / 9) - 10 };
    assert.ok(Math.abs(value - sky(place, start)) < 40, `${value} in cell ${index}`);
  }
});

test("CSV and GeoJSON have the same numbers, and a name stays text", async () => {
  const route = `/field?time=${start}`;
  const [{ value, sd }] = (await stack.get(route)).points;
  const csv = await stack.request("GET", `${route}&format=csv`);
  const rows = csv.text.split("\r\n");
  const utc = new Date(start).toISOString();

  assert.match(csv.headers.get("content-type"), /^text\/csv/);
  assert.equal(
    rows[0],
    "pointId,name,latitude,longitude,value,sd,magnitude,unit,time,utc,ahead,stale",
  );
  assert.equal(
    rows[1],
    `1,"'${FORMULA.replaceAll('"', '""')}",37,-2,${value},${sd},"irradiance","W/m2",${start},${utc},0,0`,
  );
  assert.equal(await stack.cli("field", "--time", utc, "--format", "csv"), csv.text);

  const { features } = await stack.get(`${route}&format=geojson`);
  assert.equal(features.length, 10);
  assert.deepEqual(features[0].geometry.coordinates, [-2, 37]);
  const { properties } = features[0];
  assert.deepEqual([properties.name, properties.value, properties.sd], [FORMULA, value, sd]);

  const { grid } = JSON.parse(await stack.cli("field", "--time", utc, "--grid", "100"));
  const cells = (await stack.get(`${route}&format=geojson&grid=100`)).features;
  const table = (await stack.request("GET", `${route}&format=csv&grid=100`)).text.trim();
  assert.deepEqual(
    cells.map((cell) => cell.properties.value),
    grid.values,
  );
  assert.deepEqual(
    table
      .split("\r\n")
      .slice(1)
      .map((row) => Number(row.split(",")[4])),
    grid.values,
  );
});

test("grid may be auto, and the plus of a time's zone need not be escaped", async () => {
  const expected = await stack.get(`/field?time=${start}&grid`);
  const inMadrid = new Date(start + 3_600_000).toISOString().replace("Z", "+01:00");

  assert.deepEqual(await stack.get(`/field?time=${start}&grid=auto`), expected);
  for (const time of [inMadrid, inMadrid.replace("T", "+"), encodeURIComponent(inMadrid)]) {
    assert.deepEqual(await stack.get(`/field?time=${time}&grid`), expected, time);
  }
  const span = `start=${inMadrid}&end=${inMadrid}`;
  const { readings } = await stack.get(`/telemetry/task/1/sensor/2?${span}`);
  assert.deepEqual(
    readings.map(({ time }) => time),
    [start],
  );
});

test("a wrong question is refused with the reason", async () => {
  for (const [query, reason] of [
    ["ahead=301", /from 0 to 300, not '301'/],
    ["ahead=-1", /from 0 to 300/],
    ["ahead=nan", /from 0 to 300/],
    [`time=${Date.now() + 3_600_000}`, /must not be in the future/],
    ["time=yesterday", /time/],
    ["format=kml", /json, csv or geojson/],
    ["grid=1", /more than 10000 cells here; use 4 m or more/],
    ["grid=-5", /spacing in metres/],
    ["format=csv&readings=5", /needs the format json/],
    ["model=../assign/fastest", /script's name/],
    [`magnitude=${"x".repeat(201)}`, /at most 200 bytes/],
  ]) {
    await stack.assertRefused("GET", `/field?${query}`, undefined, 400, reason);
  }
  await stack.assertRefused("GET", "/field?model=none", undefined, 404, /models\/none\.lua/);
  const refused = await run("bandada", ["field", "--ahead", "999", "--data", stack.data]);
  assert.deepEqual([refused.code, refused.stdout], [2, ""]);
  assert.match(refused.stderr, /from 0 to 300/);
});

test("MQTT carries each magnitude while it is fresh, and says once that it is stale", async (t) => {
  const client = await listen(t, stack.mqttUrl);
  const on = (level) => client.heard.filter(({ topic }) => topic === `d112/field/${level}`);
  const odd = "a/b+c#\u0001ñ%";
  const oddLevel = "a%2Fb%2Bc%23%01ñ%25";

  await report(odd, 5);
  await report("fading", 5, Date.now() - 116_000);
  await waitFor("the stale message", () => on("fading").at(-1)?.stale);
  const counts = [on("fading").length, on(oddLevel).length];
  await waitFor("two more rounds", () => on(oddLevel).length >= counts[1] + 2);
  assert.equal(on("fading").length, counts[0]);

  const { topic, ...published } = on(oddLevel).at(-1);
  const query = new URLSearchParams({ magnitude: odd, time: published.time });
  assert.deepEqual(published, await stack.get(`/field?${query}`), topic);
});

test("an edit of the model counts at once, and a failure falls back and is told", async () => {
  const read = () => stack.get(`/field?time=${start}`);
  const shipped = await read();

  await saveModel("kriging", 42);
  assert.equal((await read()).points[0].value, 42);

  await saveModel("kriging", 43, 'error("no sun")');
  const fallback = await read();
  assert.deepEqual([fallback.points[0].value, fallback.modelError], [42, "kriging.lua:2: no sun"]);
  assert.match((await fieldPart()).problem, /the model kriging failed: .*no sun/);
  assert.match(stack.logs(), /warning.*kriging.lua:2: no sun/);
  assert.match((await doctor()).stdout, /FAIL .*no sun/);

  await stack.crash("field");
  await fieldPart();
  assert.equal((await read()).points[0].value, 42);

  await stack.request("DELETE", "/script/models/kriging");
  assert.deepEqual(await read(), shipped);
  assert.equal((await fieldPart()).ready, true);
});

test("an endless model is stopped, and the usual model answers meanwhile", async () => {
  await saveModel("endless", 1, "while true do end");
  const order = [];
  const ask = async (query) => {
    const field = await stack.get(`/field?time=${start}&${query}`);
    order.push(query);
    return field;
  };
  const endless = ["", "&ahead=1", "&ahead=2"].map((more) => ask(`model=endless${more}`));
  const pid = stack.pid("field");
  await waitFor("a child", () => fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"));
  await ask("ahead=3");

  for (const { model, modelError, points } of await Promise.all(endless)) {
    assert.deepEqual([model, points.length], ["kriging", 10]);
    assert.match(modelError, /endless\.lua/);
  }
  assert.equal(order[0], "ahead=3");
  assert.equal((await fieldPart()).ready, true);
});

test("models are listed, and a draft is checked on readings", async () => {
  const check = (text) => stack.post("/script/models/draft/check", text);
  const { scripts } = await stack.get("/script");

  assert.ok(scripts.some(({ kind, name }) => kind === "models" && name === "kriging"));
  assert.deepEqual(await check((await stack.get("/script/models/kriging")).text), { ok: true });
  const { ok, line, message: why } = await check("\nreturn function() return { values = {} } end");
  assert.deepEqual([ok, line], [false, 2]);
  assert.match(why, /gave 0 `values`/);
});

test("while the estimator is down, /field says so, and then it is restarted", async () => {
  const { restarts } = await fieldPart();
  const pid = stack.pid("field");

  process.kill(stack.process.pid, "SIGSTOP");
  try {
    process.kill(pid, "SIGKILL");
    await stack.assertRefused("GET", "/field", undefined, 503, /bandada-field (is|did) not/);
  } finally {
    process.kill(stack.process.pid, "SIGCONT");
  }
  await waitFor("the restart", async () => (await fieldPart()).restarts === restarts + 1);
  assert.equal((await stack.get("/field")).points.length, 10);
});

test("a server that is not meant to run the estimator is healthy without it", async (t) => {
  const socket = path.join(stack.data, "run/field.sock");

  process.kill(stack.process.pid, "SIGSTOP");
  fs.renameSync(socket, `${socket}.away`);
  t.after(() => {
    fs.renameSync(`${socket}.away`, socket);
    process.kill(stack.process.pid, "SIGCONT");
  });
  const { status, parts } = await stack.get("/health");
  assert.deepEqual([status, parts.field], ["ok", undefined]);
  assert.match((await doctor()).stdout, /ok +the server runs without bandada-field/);
});

test("doctor asks for no ground, but misses a program that the server has started", async (t) => {
  const socket = path.join(stack.data, "run/field.sock");
  const { code, stdout } = await doctor();
  assert.equal(code, 0, stdout);
  assert.match(stdout, /ok +the server runs without bandada-ground/);

  fs.renameSync(socket, `${socket}.away`);
  t.after(() => fs.renameSync(`${socket}.away`, socket));
  assert.match((await doctor()).stdout, /FAIL +bandada-field is not.*\s+The server is running/);
});

test("values near the largest number are left out, and fail no model", async () => {
  const values = [1.7e308, -1.7e308, 1e308, 1e100, -1e100, 5];
  const now = Date.now();
  await flood(stack, 5 * values.length, (index) =>
    message(1 + (index % 5), now - 1000 * index, {
      magnitude: "absurd",
      value: values[index % values.length],
      unit: "1",
    }),
  );
  for (const model of ["kriging", "fixed-kriging", "mean", "recent-mean"]) {
    const field = await stack.get(`/field?magnitude=absurd&model=${model}`);
    assert.deepEqual([field.readingCount, field.model, field.modelError], [15, model, undefined]);
  }
  assert.equal((await stack.get("/health")).status, "ok");
});

test("the reply says when readings are left out for being far from the site", async () => {
  const read = () => stack.get("/field?magnitude=far");
  const values = [{ magnitude: "far", value: 1, unit: "1" }];
  const position = placeOf({ east: 0, north: 20_000 });

  assert.equal((await read()).hasFarReadings, undefined);
  await flood(stack, 1, () => [
    "d112/telemetry/mission/1/task/1/sensor/1",
    JSON.stringify({ time: Date.now(), position, values }),
  ]);
  const { readingCount, hasFarReadings } = await read();
  assert.deepEqual([readingCount, hasFarReadings], [0, true]);
});

test("another maker's drone gives a field, though it is tilted and its height is 0", async (t) => {
  const server = await startStack("up", ["--no-ground", "--auto-register"]);
  t.after(() => server.stop());
  const position = { latitude: 41.8151715, longitude: -2.6511915 };
  const topic = "d112/telemetry/mission/200/task/1";
  const now = Date.now();

  await flood(server, 40, (index) => {
    const time = now - 1000 * Math.floor(index / 2);
    const attitude = { roll: 0.5, pitch: 0.5, yaw: 0.5 };
    const values = [{ magnitude: "irradiance", value: 600 + index, unit: "W/m2" }];
    return index % 2 === 0
      ? [
          `${topic}/drone/25`,
          JSON.stringify({ time, position: { ...position, height: 0 }, attitude }),
        ]
      : [`${topic}/sensor/7`, JSON.stringify({ time, values })];
  });
  const { points, grid, readingCount } = await server.get("/field?grid");
  assert.deepEqual([points, readingCount], [[], 20]);
  assert.ok(grid.south < position.latitude && grid.north > position.latitude);

  await server.post("/point", position);
  const [{ value, sd }] = (await server.get("/field")).points;
  assert.ok(Math.abs(value - 601) < 30 && sd > 0, `${value}, ${sd}`);
});

test("above 10,000 points, every point is interpolated from a grid", async () => {
  const places = Array.from({ length: 10_000 }, (_, index) => ({
    east: 3 * (index % 100) + 1,
    north: 3 * Math.floor(index / 100) + 1,
  }));
  const rows = places.map((place) => Object.values(placeOf(place)).join());
  await stack.post("/point/import?name=many.csv", ["latitude,longitude", ...rows].join("\n"));
  await saveModel("slope", "targets.east + 2 * targets.north");

  const { points } = await stack.get(`/field?time=${start}&model=slope`);
  assert.equal(points.length, 10_010);
  for (const [index, { east, north }] of places.entries()) {
    assert.ok(Math.abs(points[10 + index].value - points[0].value - east - 2 * north) < 0.2);
  }
  assert.ok((await stack.request("DELETE", "/point?all")).status < 300);
});

test("a flood of magnitudes does not crowd out the usual magnitude", async (t) => {
  const values = Array.from({ length: 300 }, (_, i) => ({
    magnitude: `a${i}`,
    value: i,
    unit: "1",
  }));
  await flood(stack, 1, () => message(1, Date.now(), ...values));
  await report("irradiance", 600, Date.now(), "W/m2");
  const { magnitudes } = await stack.get("/field");
  assert.deepEqual([magnitudes.length, magnitudes[0]], [100, "irradiance"]);

  const client = await listen(t, stack.mqttUrl);
  await waitFor("irradiance", () =>
    client.heard.some(
      (field) => field.magnitude === "irradiance" && field.magnitudes.length === 100,
    ),
  );
});

test("a viewer may read the field, only the server may publish it, and a setting names the model", async (t) => {
  const locked = await startLocked(t, "up", ["--no-ground"], "field-model = missing\n");
  const as = async (role, ...flags) => {
    const password = await locked.token(role, role, ...flags);
    return Object.assign(await listen(t, locked.mqttUrl, { username: role, password }), {
      password,
    });
  };
  await addSensors(locked);
  const [viewer, admin] = [await as("viewer"), await as("admin")];
  const sensor = await as("drone", "--drone", "25", "--sensors", "1");

  await sensor.publishAsync(...message(1, Date.now(), { magnitude: "rain", value: 2, unit: "mm" }));
  const field = await waitFor("the field", () => viewer.heard[0]);
  assert.deepEqual([field.topic, field.model], ["d112/field/rain", "kriging"]);
  assert.match(field.modelError, /missing\.lua is neither/);
  assert.deepEqual(sensor.heard, []);
  for (const client of [viewer, admin, sensor]) {
    await assert.rejects(
      client.publishAsync("d112/field/rain", "{}", { qos: 1 }),
      /Not authorized/,
    );
  }
  assert.equal((await locked.request("GET", "/field", undefined, {})).status, 401);
  const { json } = await locked.request("GET", "/field?grid", undefined, bearer(viewer.password));
  assert.deepEqual([json.magnitude, json.points], ["rain", []]);
  assert.ok(json.grid.south < 37 && json.grid.north > 37);
  assert.ok(!fs.existsSync(path.join(locked.data, "run", "ground.pid")));
});
