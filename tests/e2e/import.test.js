// `bandada import`, and the exports that it reads.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, describe, it, test } from "node:test";
import mavlink from "node-mavlink";

import { registerTask } from "./support/registry.js";
import {
  needsTestData,
  run,
  startStack,
  temporaryFolder,
  testData,
  waitFor,
} from "./support/stack.js";

const T = 1_700_000_000_000;

function fileWith(t, name, content) {
  const file = path.join(temporaryFolder(t), name);
  fs.writeFileSync(file, content);
  return file;
}

async function importInto(data, file, ...flags) {
  const result = await run("bandada", ["import", file, "--data", data, ...flags]);
  assert.equal(result.code, 0, result.stderr);
  return result.stdout;
}

async function startOn(t, data) {
  const stack = await startStack("up", ["--no-ground"], { data, owned: true });
  t.after(() => stack.stop());
  return stack;
}

test("readings of one moment reach the history, and an export carries them and shots", async (t) => {
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "30"]);
  t.after(() => stack.stop());
  await stack.post("/mission", {
    paths: [[1, 2]],
    protocol: "transect",
    params: { magnitude: "all" },
  });
  await stack.waitForMission(1, "done");
  const exported = await waitFor("every reading to be in the history", async () => {
    const json = await stack.get("/mission/1/export");
    const values = json.readings.flatMap((reading) => reading.values);
    return values.length === json.mission.measurementCount && json;
  });
  const { mission } = exported;
  const [first, second] = mission.measurements;
  assert.deepEqual([first.sequence, second.sequence, second.time], [1, 2, first.time]);
  assert.deepEqual(exported.readings[0].position, first.position);
  assert.equal((await stack.get("/point/1")).last, undefined);
  assert.deepEqual(
    (await stack.get("/mission/1?latest=3")).measurements,
    mission.measurements.slice(-3),
  );

  const { pointId, droneId, time, position } = first;
  const attitude = { roll: 0.5, pitch: -89.5, yaw: 12.25 };
  mission.shots = [{ pointId, droneId, imageIndex: 7, file: "A.JPG", time, position, attitude }];
  mission.shotCount = 1;
  const other = await startOn(t, temporaryFolder());
  const file = fileWith(t, "mission.json", JSON.stringify(exported));
  for (let round = 0; round < 2; round++) {
    await importInto(other.data, file);
    assert.deepEqual(await other.get("/mission/1?texts"), mission);
  }
});

test("a lost message of one moment is published again, and its labels stay text", async (t) => {
  const [magnitude, unit] = ['=1+"é",/#', "@<b>\\"];
  const protocol = `return function(order)
    require("lib.flight").go_to(order)
    local list = {}
    for i = 1, 20 do list[i] = { magnitude = [[${magnitude}]], value = 5, unit = [[${unit}]] } end
    vehicle.report(list)
  end`;
  const readingsOf = async (stack, count) =>
    waitFor(`${count} messages in the history`, async () => {
      const { readings } = await stack.get("/mission/1/export");
      return readings.length === count && readings.sort((a, b) => a.sequence - b.sequence);
    });
  const first = await startStack("sim", ["--vehicles", "1", "--speed", "30"]);
  let published;
  try {
    await first.request("PUT", "/script/protocols/alike", protocol);
    await first.post("/mission", { points: [1], protocol: "alike" });
    published = await readingsOf(first, 3);
  } finally {
    await first.stop({ keepData: true });
  }
  const values = published.flatMap((reading) => reading.values);
  assert.deepEqual(
    values.map((value) => [value.magnitude, value.unit]),
    Array(20).fill([magnitude, unit]),
  );

  // The second message has the same time and the same values as the first.
  const edit = (name, sql) => execFileSync("sqlite3", [path.join(first.data, name), sql]);
  edit("fleet.db", "UPDATE measurement SET delivered = FALSE WHERE sequence IN (1, 9, 17)");
  edit(
    "telemetry.db",
    `DELETE FROM arrival; DELETE FROM twin;
    DELETE FROM sample WHERE rank = 1 AND stream_id IN (SELECT id FROM stream WHERE kind = 1)`,
  );
  const second = await startStack("up", [], { data: first.data, owned: true });
  t.after(() => second.stop());
  assert.deepEqual(await readingsOf(second, 3), published);

  for (const route of ["measurement", "telemetry/mission/1"]) {
    const csv = await (await fetch(new URL(`${route}?format=csv`, second.url))).text();
    assert.equal(csv.split(`,"'=1+""é"",/#",5`).length, 21, csv);
    assert.equal(csv.split(`,"'@<b>\\"`).length, 21, csv);
  }
});

describe("a flown mission's export", () => {
  let early;
  let exported;
  let measurements;
  const results = new Map();
  before(async () => {
    const stack = await startStack("sim", ["--vehicles", "2", "--speed", "30"]);
    try {
      await stack.post("/mission", { points: [1, 2, 3], name: '@home, "south"' });
      early = (await stack.request("GET", "/mission/1/export")).text;
      await stack.waitForMission(1, "done");
      await stack.publish(
        "d112/telemetry/mission/1/task/1/drone/1",
        '{time:1e12,x:1.50,taskId:"t"}',
        ...["-V", "5", "-D", "publish", "user-property", "sender", "bandada"], // as the ground does
      );
      exported = await waitFor("all to be stored", async () => {
        const { text, json } = await stack.request("GET", "/mission/1/export");
        // Version 0.1.0 stored the times of unset clocks, so an export may have them.
        return (
          json.telemetry[0].time === 1e12 && text.replace('"time":1000000000000,', '"time":5,')
        );
      });
      measurements = (await stack.request("GET", "/measurement?format=csv")).text;
      const [{ taskId, sensorId }] = JSON.parse(exported).readings;
      for (const route of [
        ...["csv", "geojson"].flatMap((format) => [
          `measurement?format=${format}`,
          `field?format=${format}`,
          `field?grid=10&format=${format}`,
        ]),
        ...["geojson", "kml"].map((format) => `telemetry/mission/1?format=${format}`),
        ...["geojson", "kml", "gpx"].map(
          (format) => `telemetry/task/${taskId}/sensor/${sensorId}?format=${format}`,
        ),
        "mission/1/shots?format=csv",
      ]) {
        results.set(route, (await stack.request("GET", `/${route}`)).text);
      }
      assert.equal((await stack.get("/measurement?pointId=2")).measurements.length, 1);
      await stack.assertRefused("GET", "/measurement?missionId=9", undefined, 404, /no mission 9/);
    } finally {
      await stack.stop();
    }
  });

  it("has its measurements in a tidy table, with units", () => {
    const [headings, first, ...rest] = measurements.trimEnd().split("\r\n");
    assert.equal(
      headings,
      "missionId,missionName,pointId,pointName,droneId,time,utc,magnitude,value,unit,latitudeDeg,longitudeDeg,altitudeM,heightM,sampleCount,spread,tiltDeg,sequence,sensorId",
    );
    assert.match(
      first,
      /^1,"'@home, ""south""",1,"A1",\d,\d+,20\S+Z,"irradiance",[\d.]+,"W\/m2",37\.09/,
    );
    assert.match(first, /,,[1-9]\d*$/); // a single measurement has a sensor, but no sequence
    assert.equal(rest.length, 2);
  });

  it("has results that are never taken for a site, whose points they would move", async (t) => {
    const data = temporaryFolder(t);
    for (const [route, text] of results) {
      const file = fileWith(t, "results", text);
      const { stderr } = await run("bandada", ["import", file, "--data", data]);
      assert.match(
        stderr,
        /this is a file of results/,
        `${route}: ${stderr} ${text.slice(0, 200)}`,
      );
    }
  });

  it("imports into an empty folder and exports the same again", async (t) => {
    const data = temporaryFolder();
    const file = fileWith(t, "mission.json", exported);
    assert.match(await importInto(data, file), /^Mission 1: \d{3,} samples stored, 0 were/);
    const stack = await startOn(t, data);
    assert.match(await importInto(data, file), /^Mission 1: 0 samples stored/);
    assert.deepEqual(await stack.get("/mission/1?texts"), JSON.parse(exported).mission);
    assert.ok((await stack.request("GET", "/mission/1/export")).text === exported);
  });

  it("has the texts of the vehicles' scripts, which a poll of the mission leaves out", async (t) => {
    const stack = await startOn(t, temporaryFolder());
    await importInto(stack.data, fileWith(t, "mission.json", exported));
    const { scripts, vehicleScripts } = await stack.get("/mission/1");
    const isMeasure = ({ script }) => script === "protocols/measure.lua";
    const { files, ...entry } = JSON.parse(exported).mission.vehicleScripts.find(isMeasure);

    assert.match(files["lib/flight.lua"], /go_to/);
    assert.deepEqual(vehicleScripts.find(isMeasure), entry);
    assert.deepEqual(
      scripts.map(({ policy }) => policy),
      ["fastest"],
    );
  });

  it("completes an export from before its end, which cannot then undo it", async (t) => {
    const stack = await startOn(t, temporaryFolder());
    const [first, last] = [early, exported].map((text) => fileWith(t, "mission.json", text));

    await importInto(stack.data, first);
    assert.equal((await stack.get("/mission/1")).state, "aborted");
    for (const file of [last, first]) {
      await importInto(stack.data, file);
      assert.deepEqual(await stack.get("/mission/1?texts"), JSON.parse(exported).mission);
    }
  });

  it("gets new ids where its own are taken, however it has been reformatted", async (t) => {
    const stack = await startOn(t, temporaryFolder());
    await registerTask(stack, 1);
    const { mission, ...samples } = JSON.parse(exported);
    const pretty = JSON.stringify({ ...samples, mission }, null, 2).replaceAll("\n", "\r\n");
    const file = fileWith(t, "Mission.JSON", `\ufeff${pretty}`);

    assert.match(await importInto(stack.data, file), /^Mission 2: .*\nIt was mission 1/);
    assert.match(await importInto(stack.data, file), /^Mission 2: 0 samples stored/);
    assert.deepEqual((await stack.get("/mission/2")).measurements, mission.measurements);
    assert.equal(
      (await stack.get("/telemetry/mission/2")).telemetry.length,
      samples.telemetry.length,
    );
    assert.deepEqual((await stack.get("/telemetry/mission/1")).telemetry, []);
  });

  it("stores nothing if it is damaged, and says where", async (t) => {
    const data = path.join(temporaryFolder(t), "data");
    for (const [text, fault] of [
      [exported.slice(0, -20_000), /line \d{3,}: the file ends too soon/],
      [exported.replace('"time":5,', '"time":"noon",'), /line 2: time must be/],
      [exported.replace('"version":1', '"version":2'), /newer version/],
      [
        exported.replace('"tasks":[{"taskId":1', '"tasks":[{"taskId":7'),
        /task 1, which its mission/,
      ],
      ['{"type":"FeatureCollection"}', /no telemetry or readings/],
    ]) {
      const result = await run("bandada", ["import", fileWith(t, "a.json", text), "--data", data]);
      assert.equal(result.code, 1);
      assert.match(result.stderr, fault);
      assert.equal(fs.existsSync(data), false);
    }
  });
});

test("a plain /telemetry reply imports, and registers what it names", async (t) => {
  const reply = {
    taskId: 3,
    telemetry: [{ missionId: 2, taskId: 3, droneId: 4, time: 2_678_400_000, battery: 1 }],
    readings: [{ missionId: 2, taskId: 3, sensorId: 5, time: T, values: [] }],
  };
  const stack = await startOn(t, temporaryFolder());
  await importInto(stack.data, fileWith(t, "reply.json", JSON.stringify(reply)));
  assert.deepEqual(await stack.get("/telemetry/task/3"), reply);
  assert.equal((await stack.get("/drone/4")).online, false);
});

function record(timeMs, system, Message, fields) {
  const stamp = Buffer.alloc(8);
  stamp.writeBigUInt64BE(BigInt(timeMs) * 1000n);
  const message = Object.assign(new Message(), fields);
  return Buffer.concat([stamp, new mavlink.MavLinkProtocolV2(system, 1).serialize(message, 0)]);
}

test("a flight log keeps its own times and each aircraft apart, despite damage", async (t) => {
  const { Heartbeat } = mavlink.minimal;
  const { GlobalPositionInt, SysStatus, VfrHud } = mavlink.common;
  const position = { lat: 418151715, lon: -26511915, alt: 1063250, relativeAlt: 40000, vx: -150 };
  const log = Buffer.concat([
    record(T, 7, GlobalPositionInt, position),
    record(T + 1, 7, Heartbeat, { autopilot: 3 }),
    record(T + 2, 8, Heartbeat, { autopilot: 3 }),
    record(T + 3, 255, Heartbeat, { autopilot: 8 }),
    record(T + 4, 7, SysStatus, { batteryRemaining: 64 }),
    Buffer.from("damage"),
    record(T + 5, 7, VfrHud, {}),
    record(T + 6, 7, GlobalPositionInt, position),
    record(T + 7, 8, GlobalPositionInt, position),
    record(T + 8, 8, GlobalPositionInt, position).subarray(0, 20),
  ]);
  const stack = await startOn(t, temporaryFolder());
  assert.match(
    await importInto(stack.data, fileWith(t, "two.tlog", log)),
    /3 samples stored.*\n26 bytes/,
  );

  const { telemetry } = await stack.get("/telemetry/mission/1");
  assert.deepEqual(
    telemetry.map(({ time, droneId, battery }) => [time, droneId, battery]),
    [
      [T, 7, undefined],
      [T + 6, 7, 64],
      [T + 7, 8, undefined],
    ],
  );
  assert.deepEqual(telemetry[0].position, {
    latitude: 41.8151715,
    longitude: -2.6511915,
    altitude: 1063.25,
    height: 40,
  });
  assert.equal(telemetry[0].speed.x, -1.5);
  assert.equal((await stack.get("/mission/1")).name, "two.tlog");
});

test("a MAVLink log from an unset clock keeps its times, unless it is given a start", async (t) => {
  const logFrom = (firstMs) =>
    Buffer.concat([
      record(firstMs, 7, mavlink.minimal.Heartbeat, { autopilot: 3 }),
      ...[firstMs, firstMs + 500].map((time) =>
        record(time, 7, mavlink.common.GlobalPositionInt, { lat: 418151715, lon: -26511915 }),
      ),
    ]);
  const stack = await startOn(t, temporaryFolder());
  await importInto(stack.data, fileWith(t, "a.tlog", logFrom(1000)));
  await importInto(stack.data, fileWith(t, "b.tlog", logFrom(2000)), "--start", String(T));

  const { telemetry } = await stack.get(`/telemetry/drone/7/start/0/end/${2 * T}`);
  assert.deepEqual(
    telemetry.map(({ time }) => time),
    [1000, 1500, T, T + 500],
  );
});

test("a real ArduCopter's landing imports once", needsTestData, async (t) => {
  const stack = await startOn(t, temporaryFolder());
  const file = path.join(testData, "flights/land.tlog");
  assert.match(
    await importInto(stack.data, file, "--drone", "25"),
    /^Mission 1: \d+ samples stored, 0 were there already.\n$/,
  );
  assert.match(await importInto(stack.data, file, "--drone", "25"), /^Mission 1: 0 samples/);

  assert.match(
    (await run("bandada", ["import", file, "--data", stack.data])).stderr,
    /is mission 1 already/,
  );

  const { telemetry } = await stack.get("/telemetry/drone/25/start/0/end/9999999999999");
  const firstStampMs = Number(fs.readFileSync(file).readBigUInt64BE() / 1000n);
  assert.ok(telemetry[0].time - firstStampMs < 1000 && telemetry[0].time >= firstStampMs);
  const heights = telemetry.map((row) => row.position.height);
  assert.deepEqual([heights.length, heights[0], heights.at(-1)], [165, 13.034, 0.005]);
});
