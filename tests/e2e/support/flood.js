// A publisher that costs next to nothing: its packets are made beforehand and written in bulk.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import mqttPacket from "mqtt-packet";

const CONNACK_AND_PUBACK_BYTES = 4;

/** `messages` is an iterable of [topic, payload]. The result can be sent any number of times. */
export function prepareFlood(messages) {
  const packets = [];
  for (const [topic, payload] of messages) {
    const messageId = (packets.length % 65_535) + 1;
    packets.push(mqttPacket.generate({ cmd: "publish", qos: 1, messageId, topic, payload }));
  }
  return { bytes: Buffer.concat(packets), count: packets.length };
}

/** Resolves once the broker has acknowledged every message. */
export async function sendFlood(port, { bytes, count }) {
  const socket = net.connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.write(mqttPacket.generate({ cmd: "connect", clientId: "", clean: true, keepalive: 0 }));
  socket.write(bytes);

  let awaited = (count + 1) * CONNACK_AND_PUBACK_BYTES;
  for await (const answers of socket) {
    awaited -= answers.length;
    if (awaited === 0) {
      break;
    }
  }
  assert.equal(awaited, 0, "the broker hung up");
}

/** Publishes `count` messages that `describe(index)` gives, and waits until ingest has them. */
export async function flood(stack, count, describe) {
  const before = await stack.ingested();
  await sendFlood(
    stack.mqttPort,
    prepareFlood(Array.from({ length: count }, (_, i) => describe(i))),
  );
  await stack.waitForIngested(before + count);
}
