// Ingest's rate, CPU, memory and disk, beside a subscriber that discards and the Node.js peer.
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

import { prepareFlood, sendFlood } from "../e2e/support/flood.js";
import { waitFor } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const COUNT = 400_000;
const ROUNDS = 3;

async function measureLimit(messages) {
  const broker = await bench.startBrokerAlone();
  const args = [String(broker.mqttPort), String(COUNT)];
  const { child } = await bench.startAndListen(bench.tool("discard"), args);
  const elapsed = await bench.seconds(() =>
    Promise.all([sendFlood(broker.mqttPort, messages), once(child, "exit")]),
  );
  await broker.stop();
  return { rate: COUNT / elapsed };
}

async function measureSubscriber(pid, port, messages, stored) {
  const cpuBefore = bench.cpuSeconds(pid);
  const elapsed = await bench.seconds(async () => {
    await sendFlood(port, messages);
    await waitFor("all to be stored", async () => (await stored()) >= COUNT);
  });
  return {
    rate: COUNT / elapsed,
    microseconds: (1e6 * (bench.cpuSeconds(pid) - cpuBefore)) / COUNT,
    megabytes: bench.peakMegabytes(pid),
  };
}

async function measurePeer(messages) {
  const broker = await bench.startBrokerAlone();
  const peer = await bench.startPeer(broker);
  const result = await measureSubscriber(peer.child.pid, broker.mqttPort, messages, peer.stored);
  await bench.end(peer.child);
  await broker.stop();
  return result;
}

async function measureOurs(messages, drones) {
  const stack = await bench.startFilled(drones, 1);
  const result = await measureSubscriber(stack.pid("ingest"), stack.mqttPort, messages, () =>
    stack.ingested(),
  );
  await stack.stop({ keepData: true });
  result.bytes = fs.statSync(path.join(stack.data, "telemetry.db")).size / COUNT;
  fs.rmSync(stack.data, { recursive: true });
  return result;
}

async function compare(drones) {
  const messages = prepareFlood(
    Array.from({ length: COUNT }, (_, index) => {
      const step = Math.floor(index / drones);
      return bench.message((index % drones) + 1, 1_700_000_000_200 + 200 * step, step);
    }),
  );
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const limit = await measureLimit(messages);
    rounds.push({
      limit,
      peer: await measurePeer(messages),
      ours: await measureOurs(messages, drones),
    });
  }
  const of = (who, figure) => bench.median(rounds.map((round) => round[who][figure]));
  const both = (figure) =>
    `ours ${of("ours", figure).toFixed(1)}, peer ${of("peer", figure).toFixed(1)}`;
  const rates = ["ours", "limit", "peer"].map((who) => `${who} ${bench.whole(of(who, "rate"))}`);

  bench.report(
    `ingest rate / limit, ${drones} drones`,
    `${rates.join(", ")} msg/s`,
    of("ours", "rate") / of("limit", "rate"),
    ">= 0.95",
  );
  bench.report(
    "  CPU a message / peer's",
    `${both("microseconds")} µs`,
    of("ours", "microseconds") / of("peer", "microseconds"),
    "<= 0.45",
  );
  bench.report("  peak memory, MB", both("megabytes"), of("ours", "megabytes"), "<= 16");
  bench.report("  bytes on disk a sample", "", of("ours", "bytes"), "<= 128");
}

export default async function () {
  await compare(20);
  await compare(1000);
}
