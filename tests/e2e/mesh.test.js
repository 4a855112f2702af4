// The mesh as a node that knows only the original schema hears it.
import assert from "node:assert/strict";
import dgram from "node:dgram";
import { test } from "node:test";
import protobuf from "protobufjs";

import { startStack, waitFor } from "./support/stack.js";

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

test("a decoder of the original schema follows a mission through the relay", async (t) => {
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "20"]);
  t.after(() => stack.stop());
  const radio = dgram.createSocket("udp4");
  t.after(() => radio.close());
  const heard = [];
  radio.on("message", (datagram) => heard.push(original.decode(datagram)));
  radio.bind(0, "127.0.0.1");
  radio.send("garbage", Number(/udp:\/\/[\d.]+:(\d+)/.exec(stack.output)[1]), "127.0.0.1");
  await waitFor("the relay to know us", () => heard.length > 0);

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
});
