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
import { freePort, startStack, temporaryFolder } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const MOVES = 1000;
const SET_POSITION_TARGET_LOCAL_NED = 84;
const NORTH_SPEED_AT = 10 + 16;

/** Forwards datagrams both ways, and reports each velocity that goes to the autopilot. */
async function tapCable(vehiclePort) {
  const socket = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  const commands = new EventEmitter();
  let autopilotPort;
  socket.on("message", (bytes, { port }) => {
    autopilotPort = port === vehiclePort ? autopilotPort : port;
    socket.send(bytes, port === vehiclePort ? autopilotPort : vehiclePort, "127.0.0.1");
    if (bytes[7] === SET_POSITION_TARGET_LOCAL_NED) {
      commands.emit(bytes.readFloatLE(NORTH_SPEED_AT) > 0 ? "forward" : "back");
    }
  });
  await once(socket, "listening");
  return { socket, commands };
}

/** Starts a program of the stack a second time, with some flags changed. */
function startAgain(stack, name, changes) {
  const line = fs.readFileSync(`/proc/${stack.pid(name)}/cmdline`, "utf8");
  const [command, ...flags] = line.split("\0").slice(0, -1);
  const changed = flags.map((flag, index) => changes[flags[index - 1]] ?? flag);
  const absolute = changed.map((flag) => flag.replace(/^\.\.\//, `${stack.data}/`));
  return spawn(command, absolute, { cwd: stack.data, stdio: "ignore" });
}

/** The simulation's own vehicle is frozen, and replaced by a vehicle whose cable has the tap. */
export default async function () {
  const stack = await startStack("sim", ["--vehicles", "1"]);
  const original = stack.pid("vehicle-1");
  const vehiclePort = await freePort();
  const { socket, commands } = await tapCable(vehiclePort);
  const oldAddress = await addressOf(stack, 1);
  process.kill(original, "SIGSTOP");
  const autopilot = startAgain(stack, "simulator", {
    "--relay-port": String(await freePort()),
    "--autopilot-port": String(socket.address().port - 10),
  });
  const vehicle = startAgain(stack, "vehicle-1", {
    "--autopilot": `udp:${vehiclePort}`,
    "--data": temporaryFolder({ after: (tidy) => process.on("exit", tidy) }),
  });
  await waitForVehicle(
    stack,
    1,
    "to start again",
    ({ teleop, hindrance }) => teleop && teleop !== oldAddress && !hindrance,
  );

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
  await Promise.all([bench.end(vehicle), bench.end(autopilot)]);
  process.kill(original, "SIGCONT");
  await stack.stop();
}
