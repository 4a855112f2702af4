// From a controller's move to the MAVLink command that follows, seen on the autopilot's cable.
import dgram from "node:dgram";
import { EventEmitter, once } from "node:events";
import { spawn } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import {
  addressOf,
  Controller,
  IDENTITY,
  MOVE,
  payload,
  waitForVehicle,
} from "../e2e/support/controller.js";
import { program, startStack, temporaryFolder } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const MOVES = 1000;
const SET_POSITION_TARGET_LOCAL_NED = 84;
const NORTH_SPEED_AT = 10 + 16;

/** Passes datagrams both ways, and tells of each velocity that goes to the autopilot. */
async function tapCable(autopilotPort) {
  const socket = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  const commands = new EventEmitter();
  let vehiclePort;
  socket.on("message", (bytes, { port }) => {
    vehiclePort = port === autopilotPort ? vehiclePort : port;
    socket.send(bytes, port === autopilotPort ? vehiclePort : autopilotPort, "127.0.0.1");
    if (bytes[7] === SET_POSITION_TARGET_LOCAL_NED) {
      commands.emit(bytes.readFloatLE(NORTH_SPEED_AT) > 0 ? "forward" : "back");
    }
  });
  await once(socket, "listening");
  return { socket, commands };
}

/** The simulation's own vehicle is frozen, and one with the tap in its cable takes its place. */
export default async function () {
  const stack = await startStack("sim", ["--vehicles", "1"]);
  const original = stack.pid("vehicle-1");
  const flags = fs.readFileSync(`/proc/${original}/cmdline`, "utf8").split("\0").slice(1, -1);
  const at = flags.indexOf("--autopilot") + 1;
  const { socket, commands } = await tapCable(Number(flags[at].split(":").at(-1)));
  const oldAddress = await addressOf(stack, 1);
  process.kill(original, "SIGSTOP");
  flags[at] = `udp:${socket.address().port}`;
  flags[flags.indexOf("--data") + 1] = temporaryFolder({
    after: (tidy) => process.on("exit", tidy),
  });
  const absolute = flags.map((flag) => flag.replace(/^\.\.\//, `${stack.data}/`));
  const vehicle = spawn(program("bandada-vehicle"), absolute, { cwd: stack.data, stdio: "ignore" });
  await waitForVehicle(stack, 1, "to start again", ({ teleop }) => teleop && teleop !== oldAddress);

  const controller = new Controller(await addressOf(stack, 1));
  await controller.pressUntil("T", /Taking off/);
  await waitForVehicle(stack, 1, "to lift", ({ position }) => position.height > 2.8);
  const delays = [];
  for (let count = 0; count < MOVES; count++) {
    const isForward = count % 2 === 0;
    const sent = performance.now();
    controller.repeat([IDENTITY, "", MOVE, "", payload(0, isForward ? 0.2 : -0.2, "")]);
    await once(commands, isForward ? "forward" : "back");
    delays.push(performance.now() - sent);
    await sleep(10 + 20 * Math.random());
  }
  delays.sort((a, b) => a - b);
  bench.report(
    "stick to autopilot, p99 ms",
    `median ${bench.median(delays).toFixed(2)}`,
    delays[0.99 * MOVES],
    "<= 20",
  );
  controller.close();
  socket.close();
  await bench.end(vehicle);
  process.kill(original, "SIGCONT");
  await stack.stop();
}
