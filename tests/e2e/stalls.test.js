// The radio loops go on while a disk, the resolver, the broker or the log is blocked for good.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { describe, test } from "node:test";
import { curveKeyPair } from "zeromq";

import { addressOf, Controller, waitForVehicle } from "./support/controller.js";
import { eventsOf } from "./support/flight.js";
import { MADE_UP_HOST, SlowDisk } from "./support/slow_disk.js";
import {
  bearer,
  freePort,
  program,
  startStack,
  temporaryFolder,
  waitFor,
} from "./support/stack.js";

const VEHICLE = "bandada-vehicle";
const GROUND = "bandada-ground";

async function startSim(t, options) {
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "15"], options);
  t.after(() => stack.stop());
  return stack;
}

/** Sends vehicle 1 out, and recalls it once `meanwhile` has finished. */
async function flyAndRecall(stack, meanwhile) {
  await stack.post("/mission", { points: [1, 30], dwell: 5, policy: "first-free" });
  await waitForVehicle(stack, 1, "to take off", (drone) => drone.position.height > 10);
  await meanwhile?.();
  await stack.cli("recall", "1");
  await waitForVehicle(stack, 1, "to land", (drone) => drone.landed);
}

/** A port on which a connection is neither accepted nor refused, because its queue is full. */
async function startDeafServer(t) {
  const port = await freePort();
  const script = `net.createServer().listen({ port: ${port}, host: "127.0.0.1", backlog: 1 }, () => {
    fs.writeSync(1, "listening");
    fs.readFileSync(0);
    process.exit();
  })`;
  const server = spawn(process.execPath, ["-e", script]);
  await once(server.stdout, "data");
  const fillers = [0, 1].map(() => net.connect(port, "127.0.0.1").on("error", () => {}));
  t.after(() => {
    fillers.forEach((socket) => socket.destroy());
    server.kill();
  });
  await Promise.all(fillers.map((socket) => once(socket, "connect")));
  return port;
}

/** A pipe that is full and that nobody reads. */
function openFullPipe(t) {
  const fifo = path.join(temporaryFolder(t), "log");
  execFileSync("mkfifo", [fifo]);
  const filler = fs.openSync(fifo, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  assert.throws(() => {
    for (;;) {
      fs.writeSync(filler, Buffer.alloc(4096));
    }
  }, /EAGAIN/);
  const fd = fs.openSync(fifo, "w");
  t.after(() => [fd, filler].forEach((each) => fs.closeSync(each)));
  return fd;
}

/** Returns a function that stops the program and gives its exit code. */
function startProgram(t, name, args, { env, stderr = "ignore" }) {
  const child = spawn(program(name), args.map(String), {
    env,
    stdio: ["ignore", "ignore", stderr],
  });
  const ended = once(child, "exit");
  t.after(() => child.kill("SIGKILL") && ended);
  return async () => {
    child.kill();
    return (await ended)[0];
  };
}

/** A ground and a vehicle with no supervisor, on a relay that counts the datagrams of each. */
async function startPair(t, { groundFlags, radioHost = "127.0.0.1", ...options }) {
  const relay = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  const counts = new Map();
  t.after(() => relay.close());
  await once(relay, "listening");
  relay.on("message", (datagram, { port }) => {
    counts.set(port, (counts.get(port) ?? 0) + (datagram.length > 0));
    for (const other of counts.keys()) {
      if (other !== port && datagram.length > 0) {
        relay.send(datagram, other, "127.0.0.1");
      }
    }
  });

  const [data, board] = [0, 1].map(() => temporaryFolder(undefined, "/dev/shm"));
  const radio = ["--radio", `relay:${radioHost}:${relay.address().port}`, "--slots", 2];
  const stopGround = startProgram(t, GROUND, ["--data", data, ...radio, ...groundFlags], options);
  await waitFor("the key", () => fs.existsSync(path.join(data, "fleet.key")));
  fs.copyFileSync(path.join(data, "fleet.key"), path.join(board, "fleet.key"));
  const autopilot = ["--autopilot", `tcp:${radioHost}:${await freePort()}`];
  const flags = ["--data", board, "--id", 1, "--teleop", "off", ...radio, ...autopilot];
  const stopVehicle = startProgram(t, VEHICLE, flags, options);
  t.after(() => [data, board].forEach((folder) => fs.rmSync(folder, { recursive: true })));
  return {
    waitUntilBothTransmit: () =>
      waitFor("both to transmit", () => [...counts.values()].filter((n) => n >= 10).length === 2),
    stop: async () => assert.deepEqual(await Promise.all([stopGround(), stopVehicle()]), [0, 0]),
  };
}

describe("stalls", { concurrency: 2 }, () => {
  test("with its disk blocked, a vehicle measures, obeys a recall and admits a controller", async (t) => {
    const disk = new SlowDisk(t);
    const data = temporaryFolder(undefined, "/dev/shm");
    const { publicKey, secretKey } = curveKeyPair();
    fs.writeFileSync(path.join(data, "controllers.txt"), `${publicKey}\n`);
    const stack = await startSim(t, { env: disk.env, data, owned: true, locked: true });
    stack.headers = bearer(await stack.token("admin"));
    const address = await addressOf(stack, 1);

    disk.set(VEHICLE, "sync", "block");
    disk.set(VEHICLE, "open", "block");
    await disk.waitForHit(VEHICLE, "open");
    await flyAndRecall(stack, () =>
      waitFor("a measurement", async () => (await stack.get("/mission/1")).measurements.length),
    );
    assert.doesNotMatch(eventsOf(await stack.get("/mission/1")), /failed its order/);

    const controller = new Controller(address, {
      curveServerKey: (await stack.get("/drone/1")).teleopKey,
      curvePublicKey: publicKey,
      curveSecretKey: secretKey,
    });
    t.after(() => controller.close());
    await waitFor("the vehicle's heartbeat", () => controller.heartbeats > 0);

    disk.mend();
    await waitFor("the outbox", () => fs.existsSync(path.join(data, "vehicle-1/outbox")));
  });

  test("a recall works while the broker's name cannot be looked up", async (t) => {
    const disk = new SlowDisk(t);
    const stack = await startSim(t, { env: disk.env });

    // A simulation takes no mqtt-host, but a ground that restarts reads the settings again.
    fs.writeFileSync(path.join(stack.data, "settings.ini"), `mqtt-host = ${MADE_UP_HOST}\n`);
    disk.set(GROUND, "lookup", "block");
    await stack.crash("ground");
    await disk.waitForHit(GROUND, "lookup");
    await waitFor("the ground", async () => (await stack.get("/health")).parts.ground.radio);
    await flyAndRecall(stack);

    // What the ground published meanwhile arrives once the name is found.
    disk.mend();
    await stack.waitUntilHealthy();
    await waitFor("the flight's telemetry", async () => {
      const { json } = await stack.request("GET", "/telemetry/mission/1");
      return json.telemetry?.some(({ position }) => position.height > 10);
    });

    const lookups = disk.hits(GROUND, "lookup");
    disk.set(GROUND, "lookup", "block");
    await stack.crash("broker");
    await waitFor("a lookup for the reconnection", () => disk.hits(GROUND, "lookup") > lookups);
    await stack.cli("release", "1");
    await flyAndRecall(stack);
  });

  test("both loops transmit with a blocked log and a broker that never answers", async (t) => {
    const groundFlags = ["--mqtt-host", "127.0.0.1", "--mqtt-port", await startDeafServer(t)];
    const pair = await startPair(t, { groundFlags, stderr: openFullPipe(t) });
    await pair.waitUntilBothTransmit();
    await pair.stop();
  });

  test("both loops transmit with a blocked log and a broker that refuses", async (t) => {
    const groundFlags = ["--mqtt-host", "127.0.0.1", "--mqtt-port", await freePort()];
    const pair = await startPair(t, { groundFlags, stderr: openFullPipe(t) });
    await pair.waitUntilBothTransmit();
  });

  test("a radio whose host is not found at the start is opened later", async (t) => {
    const disk = new SlowDisk(t);
    disk.set(GROUND, "lookup", "fail");
    disk.set(VEHICLE, "lookup", "block");
    const groundFlags = ["--mqtt-port", await freePort()];
    const pair = await startPair(t, { groundFlags, radioHost: MADE_UP_HOST, env: disk.env });
    await waitFor("both of the vehicle's lookups", () => disk.hits(VEHICLE, "lookup") === 2);
    disk.mend();
    await pair.waitUntilBothTransmit();
    await pair.stop();
  });
});
