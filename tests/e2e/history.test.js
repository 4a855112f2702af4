// Paging, thinning and the formats of the /telemetry routes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, describe, it } from "node:test";

import { flood } from "./support/flood.js";
import { registerTask } from "./support/registry.js";
import { startStack } from "./support/stack.js";

const T = 1_700_000_000_000;
const HOSTILE = '=cmd|"/c calc"!A1, <b>&\u0001';

/** As another program reads it. */
function parseCsv(input) {
  const script = "cat | sqlite3 -json :memory: '.import --csv /dev/stdin t' 'SELECT * FROM t'";
  return JSON.parse(execFileSync("sh", ["-c", script], { input }));
}

function xpath(input, expression) {
  const local = expression.replace(/\/(\w+)(?![\w(])/g, "/*[local-name()='$1']");
  return execFileSync("xmllint", ["--xpath", local, "-"], { input, encoding: "utf8" }).trim();
}

describe("history", () => {
  let stack;
  const textOf = async (route) => (await stack.request("GET", route)).text;

  before(async () => {
    stack = await startStack("up", ["--no-ground"]);
    const topics = await registerTask(stack, 1);
    const at = (latitude, longitude) => ({ latitude, longitude, altitude: 500 });
    const messages = [
      [topics.drone, { time: T, battery: 90, position: at(37, -2), mode: "+1" }],
      [topics.drone, { time: T + 1, position: at(0, 0), gps: { fix: 0 }, tags: ["a"] }],
      [topics.drone, { time: T + 2, position: at(37.001, -2) }],
      [
        topics.sensor,
        {
          time: T,
          values: [{ magnitude: HOSTILE, value: -3, unit: "W/m²" }],
          position: at(37, -2),
        },
      ],
      [
        topics.sensor,
        {
          time: T + 2,
          values: [
            { magnitude: "a", value: 1 },
            { magnitude: "b", value: 2 },
          ],
        },
      ],
    ];
    await flood(stack, messages.length, (i) => [messages[i][0], JSON.stringify(messages[i][1])]);
  });
  after(() => stack.stop());

  it("gives a table in which users' text cannot run", async () => {
    const reply = await stack.request("GET", "/telemetry/task/1?format=csv");
    assert.match(reply.headers.get("content-disposition"), /bandada-task-1\.csv/);
    const rows = parseCsv(reply.text);
    const column = (name) => rows.map((row) => row[name]);
    assert.deepEqual(column("droneId"), ["1", "1", "1", "", "", ""]);
    assert.deepEqual(column("battery"), ["90", "", "", "", "", ""]);
    assert.deepEqual(column("magnitude").slice(3), [`'${HOSTILE}`, "a", "b"]);
    assert.deepEqual([rows[0].mode, rows[3].value, rows[3].unit], ["'+1", "-3", "W/m²"]);
    assert.equal(rows[0].utc, "2023-11-14T22:13:20.000Z");
    assert.deepEqual(JSON.parse(rows[1].other), { "gps.fix": 0, tags: ["a"] });
    assert.equal(parseCsv(await textOf("/telemetry/task/1/drone/1/last?format=csv")).length, 1);
  });

  it("leaves a position without a fix out of tracks and distances", async () => {
    const [spot, track] = (await stack.get("/telemetry/mission/1?format=geojson")).features;
    assert.deepEqual(spot.geometry, { type: "Point", coordinates: [-2, 37, 500] });
    assert.equal(spot.properties.values[0].magnitude, HOSTILE);
    assert.deepEqual(track.geometry.coordinates, [
      [-2, 37, 500],
      [-2, 37.001, 500],
    ]);
    assert.equal(track.properties.distance, 111);

    const kml = await textOf("/telemetry/mission/1?format=kml");
    assert.equal(xpath(kml, "string(//LineString/coordinates)"), "-2,37,500\n-2,37.001,500");
    assert.equal(xpath(kml, "string(//Placemark/name)"), `${HOSTILE.slice(0, -1)}  -3 W/m²`);

    const gpx = await textOf("/telemetry/mission/1?format=gpx");
    assert.equal(xpath(gpx, "count(//trk/trkseg/trkpt)"), "2");
    assert.equal(xpath(gpx, "string(//trkpt[@lat='37.001']/time)"), "2023-11-14T22:13:20.002Z");

    const last = await stack.get("/telemetry/task/1/drone/1/last?format=geojson");
    assert.equal(last.features[0].geometry.type, "Point");
  });

  it("takes a time window, with both ends", async () => {
    const { telemetry, readings } = await stack.get(
      `/telemetry/task/1?start=${T + 1}&end=${T + 2}`,
    );
    assert.deepEqual([telemetry.length, readings.length], [2, 1]);
    const last = await stack.get("/telemetry/task/1/last?end=2023-11-14T23:13:20.001+01:00");
    assert.deepEqual([last.telemetry[0].time, last.readings[0].time], [T + 1, T]);
  });

  it("pages through many streams and equal times without a gap or a repeat", async () => {
    await registerTask(stack, 2);
    for (const taskId of [21, 22]) {
      await stack.post("/task", { taskId, missionId: 2, droneId: 2, sensorIds: [2] });
    }
    await flood(stack, 30_000, (index) => {
      const source = index % 7 === 0 ? "sensor" : "drone";
      const time = T + 100 * ((index * 7919) % 2000);
      const topic = `d112/telemetry/mission/2/task/${[2, 21, 22][index % 3]}/${source}/2`;
      return [topic, JSON.stringify({ time, index, values: [] })];
    });
    const whole = await stack.get("/telemetry/mission/2");
    assert.equal(whole.telemetry.length + whole.readings.length, 30_000);
    assert.ok(whole.telemetry.every((row, i, all) => i === 0 || all[i - 1].time <= row.time));

    const paged = { missionId: 2, telemetry: [], readings: [] };
    for (let cursor = ""; cursor !== undefined;) {
      const reply = await stack.request("GET", `/telemetry/mission/2?limit=997${cursor}`);
      const { telemetry, readings, next } = reply.json;
      assert.equal(telemetry.length + readings.length, next ? 997 : 30_000 % 997);
      assert.equal(reply.headers.get("next-cursor") ?? undefined, next);
      paged.telemetry.push(...telemetry);
      paged.readings.push(...readings);
      cursor = next && `&cursor=${next}`;
    }
    assert.deepEqual(paged, whole);
  });

  it("thins a stream to N samples that keep its ends and its peaks", async () => {
    const topics = await registerTask(stack, 3);
    const spikes = { 777: 900, 3210: -400, 3211: 650, 8888: 700 };
    const wave = (index) => spikes[index] ?? Math.round(100 * Math.sin(index / 300));
    await flood(stack, 10_000, (index) => {
      const position = { latitude: 37 + index / 1e6, longitude: -2, altitude: wave(index) };
      const attitude = { roll: Math.sin(index * index) };
      return [
        topics.drone,
        JSON.stringify({ time: T + index, battery: 100 - index / 200, position, attitude }),
      ];
    });
    await flood(stack, 10_000, (index) => {
      const values = [
        { magnitude: "flat", value: 1 },
        { magnitude: "wave", value: wave(index) },
      ];
      return [topics.sensor, JSON.stringify({ time: T + index, values })];
    });

    const { telemetry, readings } = await stack.get("/telemetry/task/3?points=100");
    for (const rows of [telemetry, readings]) {
      const indexes = rows.map((row) => row.time - T);
      assert.ok(rows.length > 90 && rows.length <= 100, String(rows.length));
      assert.ok(indexes.every((index, i) => i === 0 || index > indexes[i - 1]));
      for (const index of [0, 9999, ...Object.keys(spikes).map(Number)]) {
        assert.ok(indexes.includes(index), `sample ${index} is missing`);
      }
    }
    for (const points of [2, 3, 9, 9999, 10_000]) {
      const thinned = await stack.get(`/telemetry/task/3/drone/3?points=${points}`);
      assert.ok(thinned.telemetry.length <= points && thinned.telemetry.length >= 0.85 * points);
    }
  });

  it("gives a reading's other fields once, however many values it has", async () => {
    const topics = await registerTask(stack, 4);
    const reading = { time: T, note: "x".repeat(30_000), values: Array(2000).fill({ n: 1 }) };
    await stack.publishAndWait(topics.sensor, JSON.stringify(reading));
    const rows = parseCsv(await textOf("/telemetry/task/4?format=csv"));
    assert.deepEqual(JSON.parse(rows[0].other), { note: reading.note, "values.n": 1 });
    assert.deepEqual([rows.length, rows[1].other], [2000, '{"values.n":1}']);
  });

  it("names a bad parameter", async () => {
    for (const [query, fault] of [
      ["format=xlsx", /format must be/],
      ["points=1", /points must be a whole number from 2/],
      ["limit=0", /limit must be/],
      ["cursor=abc", /cursor must be/],
      ["start=yesterday", /start must be/],
    ]) {
      await stack.assertRefused("GET", `/telemetry/task/1?${query}`, undefined, 400, fault);
    }
    await stack.assertRefused("GET", "/telemetry/task/99?format=gpx", undefined, 404, /no task 99/);
  });
});
