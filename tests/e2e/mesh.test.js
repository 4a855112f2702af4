// The mesh as a node that knows only the original schema hears it.
import assert from "node:assert/strict";
import dgram from "node:dgram";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import protobuf from "protobufjs";

import { startStack, temporaryFolder, waitFor } from "./support/stack.js";

function message(...fields) {
  const entries = fields.map(([name, type, rule], index) => [name, { id: index + 1, type, rule }]);
  return { fields: Object.fromEntries(entries) };
}

// The original's field numbers and types, and nothing of ours.
const original = protobuf.Root.fromJSON({
  nested: {
    Envelope: message(
      ["header", "Header"],
      ["status", "Status"],
      ["order", "Order"],
      ["measure", "Measure"],
    ),
    Header: message(["type", "uint32"]),
    Status: message(
      ["vehicle", "uint32"],
      ...["latitude", "longitude", "altitude", "yaw", "battery"].map((name) => [name, "double"]),
      ["mode", "uint32"],
    ),
    Order: message(
      ["vehicle", "uint32"],
      ["type", "uint32"],
      ...["latitude", "longitude", "altitude"].map((name) => [name, "double", "repeated"]),
    ),
    Measure: message(["vehicle", "uint32"], ["value", "double"]),
  },
}).lookupType("Envelope");

async function tuneIn(t, stack) {
  const socket = dgram.createSocket("udp4");
  const port = Number(/udp:\/\/[\d.]+:(\d+)/.exec(stack.output)[1]);
  const heard = [];
  t.after(() => socket.close());
  socket.on("message", (datagram) => heard.push(original.decode(datagram)));
  socket.bind(0, "127.0.0.1");
  socket.send("garbage", port, "127.0.0.1");
  await waitFor("the relay to know us", () => heard.length > 0);
  return {
    socket,
    heard,
    say: (content) => socket.send(original.encode(content).finish(), port, "127.0.0.1"),
  };
}

/** A vehicle of the original schema, which arrives wherever it is sent by its next status. */
function runOriginalVehicle(radio, vehicle, place) {
  const status = { vehicle, ...place, altitude: 0, battery: 100, mode: 0 };
  let ticks = 0;
  let order;
  const timer = setInterval(() => {
    const newest = radio.heard.splice(0).findLast((each) => each.order?.vehicle === vehicle)?.order;
    [order, ticks] = newest ? [newest, 0] : [order, ticks + 1];
    if (order && order.type !== 2) {
      const isMeasuring = order.type === 0 && ticks < 20;
      Object.assign(status, {
        latitude: order.latitude.at(-1),
        longitude: order.longitude.at(-1),
        altitude: order.type === 0 ? order.altitude.at(-1) : 0,
        mode: isMeasuring ? 2 : 0,
      });
    }
    if (order?.type === 0 && ticks === 20) {
      radio.say({ measure: { vehicle, value: 777 } });
    }
    radio.say({ status });
  }, 20);
  radio.socket.on("close", () => clearInterval(timer));
}

test("a decoder of the original schema follows a mission, but is not believed", async (t) => {
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "20"]);
  t.after(() => stack.stop());
  const { heard, say } = await tuneIn(t, stack);
  say({ status: { vehicle: 2, latitude: 37, longitude: -2, battery: 100 } });
  say({ order: { vehicle: 1, latitude: [37], longitude: [-2], altitude: [40] } });

  const { points } = await stack.post("/mission", [1]);
  const mission = await waitFor("the measurement", async () => {
    const report = await stack.get("/mission/1");
    return report.measuredAt && heard.some(({ order }) => order?.type === 1) && report;
  });

  const { header, order } = heard.find((each) => each.order);
  assert.deepEqual(
    [header.type, order.vehicle, order.type, order.latitude, order.longitude, order.altitude],
    [3, 1, 0, [points[0].latitude], [points[0].longitude], [40]],
  );
  const { status } = heard.findLast((each) => each.status?.mode === 2);
  assert.ok(Math.abs(status.altitude - 40) < 1 && status.battery > 80);
  assert.equal(heard.find((each) => each.measure).measure.value, mission.measurements[0].value);
  assert.equal((await stack.get("/drone")).drones.length, 1);
  assert.equal((await stack.get("/health")).parts.ground.radio.garbage, 3);
});

test("with admit-plain, a vehicle of the original schema is flown", async (t) => {
  const data = temporaryFolder();
  fs.writeFileSync(path.join(data, "settings.ini"), "admit-plain = yes\n");
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "10"], {
    data,
    owned: true,
  });
  t.after(() => stack.stop());
  const radio = await tuneIn(t, stack);
  const { pad } = await stack.post("/drone/1/hold");
  runOriginalVehicle(radio, 2, { ...pad, longitude: pad.longitude + 0.001 });
  radio.say({ status: { vehicle: 1, latitude: 1, longitude: 1, battery: 5 } });

  await stack.post("/mission", [5, 6]);
  const { measurements } = await stack.waitForMission(1, "done");
  assert.deepEqual(
    measurements.map((taken) => [taken.pointId, taken.droneId, taken.value]),
    [
      [5, 2, 777],
      [6, 2, 777],
    ],
  );
  assert.deepEqual((await stack.get("/drone/1")).pad, pad);

  const script = "return { work = { 'points', 'paths' }, fly = function() end }";
  for (const work of [
    { points: [5], protocol: "mine" },
    { paths: [[5, 6]], protocol: "measure" },
  ]) {
    await stack.request("PUT", `/script/protocols/${work.protocol}`, script);
    const { missionId } = await stack.post("/mission", work);
    const { tasks } = await waitFor("the reason", async () => {
      const mission = await stack.get(`/mission/${missionId}`);
      return (
        mission.events.some(({ message }) => /2 has the original schema/.test(message)) && mission
      );
    });
    assert.deepEqual(tasks, []);
    await stack.post(`/mission/${missionId}/abort`);
  }
});
