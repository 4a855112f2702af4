// A server that is stopped on a full disk, is killed, or is forgotten by its broker.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { prepareFlood, sendFlood } from "./support/flood.js";
import { DRONE_TOPIC, registerExample } from "./support/registry.js";
import { startMosquitto } from "./support/servers.js";
import { SlowDisk } from "./support/slow_disk.js";
import {
  freePort,
  isRunning,
  program,
  run,
  startStack,
  temporaryFolder,
  waitFor,
} from "./support/stack.js";

const T = 1_700_000_000_000;

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;
const needsMount = { skip: !canMount && "a tmpfs cannot be mounted in a user namespace" };

/** A tmpfs in a mount namespace of its own, and a way to start servers on it. */
async function smallDisk(t, megabytes) {
  const folder = temporaryFolder(t);
  const [data, command] = ["data", "bandada"].map((name) => path.join(folder, name));
  fs.mkdirSync(data);
  const mount = `mount -t tmpfs -o size=${megabytes}m,mode=700 none ${data} && echo && exec cat`;
  const holder = spawn("unshare", ["-rm", "sh", "-c", mount]);
  t.after(() => holder.kill());
  await once(holder.stdout, "data");
  const enter = `nsenter -t ${holder.pid} -U -m --preserve-credentials`;
  fs.writeFileSync(command, `#!/bin/sh\nexec ${enter} ${program("bandada")} "$@"\n`, {
    mode: 0o700,
  });

  const seenFromHere = `/proc/${holder.pid}/root${data}`;
  const filler = path.join(seenFromHere, "filler");
  return {
    async start() {
      const stack = await startStack("up", ["--no-ground"], { data, command });
      t.after(() => stack.process.kill("SIGINT"));
      return Object.assign(stack, { data: seenFromHere });
    },
    fill: () =>
      assert.throws(() => fs.writeFileSync(filler, Buffer.alloc(megabytes << 20)), /ENOSPC/),
    empty: () => fs.rmSync(filler),
  };
}

async function queueOnFullDisk(disk, count, noteBytes) {
  const stack = await disk.start();
  await registerExample(stack);
  disk.fill();
  const messages = Array.from({ length: count }, (_, index) => [
    DRONE_TOPIC,
    JSON.stringify({ time: T + index, note: "x".repeat(noteBytes) }),
  ]);
  await sendFlood(stack.mqttPort, prepareFlood(messages));
  await waitFor("ingest to fail", async () =>
    /disk/.test((await stack.get("/health")).parts.ingest.problem),
  );
  return stack;
}

async function assertStoredAfterStart(disk, count) {
  const stack = await disk.start();
  await waitFor("the queue to be stored", async () => {
    const { telemetry } = await stack.get("/telemetry/task/1/last");
    return telemetry[0]?.time === T + count - 1;
  });
  assert.equal((await stack.get("/telemetry/task/1")).telemetry.length, count);
  await stack.stop();
}

test("stopping on a full disk keeps the broker's queue", needsMount, async (t) => {
  const disk = await smallDisk(t, 32);
  const stack = await queueOnFullDisk(disk, 5000, 100);
  await stack.stop();
  disk.empty();
  await assertStoredAfterStart(disk, 5000);
});

test("a queue that outgrows the reserve makes the stop wait for room", needsMount, async (t) => {
  const disk = await smallDisk(t, 32);
  const stack = await queueOnFullDisk(disk, 2500, 3500);
  const stopped = stack.stop();
  await waitFor("the warning", () => /waiting up to \d+ s for you to free/.test(stack.output));
  disk.empty();
  await stopped;
  await assertStoredAfterStart(disk, 2500);
});

test("a saved queue that was cut short does not keep the broker from starting", async (t) => {
  const data = temporaryFolder(t);
  const first = await startStack("up", ["--no-ui", "--no-ground"], { data });
  await first.stop();
  const file = path.join(data, "broker/mosquitto.db");
  fs.truncateSync(file, fs.statSync(file).size - 5);
  for (const isReported of [true, false]) {
    const next = await startStack("up", ["--no-ui", "--no-ground"], { data });
    await next.stop();
    assert.equal(/was cut short/.test(next.output), isReported);
  }
});

test("a broker that crashes after a save was cut short is started again", async (t) => {
  const stack = await startStack("up", ["--no-ui", "--no-ground"]);
  t.after(() => stack.stop());
  const file = path.join(stack.data, "broker/mosquitto.db");
  await waitFor("the broker's first save", () => fs.existsSync(file));
  fs.truncateSync(file, fs.statSync(file).size - 5);
  await stack.crash("broker");
  await waitFor("the broker to answer", () =>
    stack.publish(DRONE_TOPIC, "{}").then(
      () => true,
      () => false,
    ),
  );
  assert.match(stack.output, /was cut short/);
});

test("a reserve that exceeds the user's quota takes none of the quota", async (t) => {
  const disk = new SlowDisk(t);
  disk.set("bandada", "allocate", "fail");
  const stack = await startStack("up", ["--no-ui", "--no-ground"], { env: disk.env });
  t.after(() => stack.stop());
  assert.match(stack.output, /cannot reserve room.*quota/);
  const folder = `/proc/${stack.process.pid}/fd`;
  const files = fs.readdirSync(folder).map((fd) => path.join(folder, fd));
  const reserve = files.find((file) => /reserve-/.test(fs.readlinkSync(file)));
  assert.equal(fs.statSync(reserve).blocks, 0);
});

function childrenOf(pid) {
  const list = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8");
  return list.split(" ").filter(Boolean).map(Number);
}

for (const victims of [["nginx"], ["nginx", "broker", "fcgi"], []]) {
  test(`a server starts after the killing of ${["bandada", ...victims].join(", ")}`, async (t) => {
    const data = temporaryFolder(t);
    const ports = [await freePort(), await freePort()];
    const flags = ["--http-port", String(ports[0]), "--mqtt-port", String(ports[1])];
    const first = await startStack("up", flags, { data });
    const parts = ["broker", "ingest", "field", "ground", "fcgi", "nginx"].map((name) =>
      first.pid(name),
    );
    const family = [...parts, ...childrenOf(first.pid("nginx"))];
    t.after(() => family.filter(isRunning).forEach((pid) => process.kill(pid, "SIGKILL")));

    // A bystander that has the folder, the lock file and a pid file, but not the lock.
    const lockFile = fs.openSync(path.join(data, "run/children.lock"), "a");
    const bystander = spawn("sleep", ["600"], { cwd: data, stdio: [lockFile] });
    fs.closeSync(lockFile);
    t.after(() => bystander.kill());

    // Stopped processes cannot react to each other's deaths, so every survivor is an orphan.
    [first.process.pid, ...parts].forEach((pid) => process.kill(pid, "SIGSTOP"));
    victims.forEach((name) => process.kill(first.pid(name), "SIGKILL"));
    first.process.kill("SIGKILL");
    await first.closed;
    fs.writeFileSync(path.join(data, "run/nginx.pid"), `${bystander.pid}\n`);

    const second = await startStack("up", flags, { data });
    try {
      await second.waitUntilHealthy();
      assert.deepEqual(family.filter(isRunning), []);
      assert.ok(isRunning(bystander.pid));

      const third = await run("bandada", ["up", "--data", data, ...flags]);
      assert.match(third.stderr, /running on this data folder already/);
      assert.equal((await second.get("/health")).parts.nginx.restarts, 0);
    } finally {
      await second.stop();
    }
  });
}

test("a broker that drops ingest's session is reported, and no other is", async (t) => {
  const [data, folder] = [temporaryFolder(t), temporaryFolder(t)];
  const port = await freePort();
  const startBroker = () =>
    startMosquitto(t, folder, port, "allow_anonymous true\npersistence true");
  const forget = () => fs.rmSync(path.join(folder, "mosquitto.db"));
  fs.writeFileSync(path.join(data, "settings.ini"), `mqtt-host = 127.0.0.1\nmqtt-port = ${port}\n`);

  let stack;
  const start = async (...flags) => {
    stack = await startStack("up", ["--no-ground", ...flags], { data });
  };
  t.after(() => stack.process.kill("SIGINT"));
  const connected = () =>
    waitFor("ingest to connect", async () => {
      const health = await stack.get("/health");
      return health.parts.ingest.ready && [health.status, health.parts.ingest.lostSessions];
    });
  const stopBroker = async () => {
    await broker.stop();
    await waitFor("ingest to notice", async () => !(await stack.get("/health")).parts.ingest.ready);
  };

  let broker = await startBroker();
  await start();
  assert.deepEqual(await connected(), ["ok", 0]);
  await stack.publishAndWait(DRONE_TOPIC, `{"time":${T}}`);
  await stopBroker();
  broker = await startBroker();
  assert.deepEqual(await connected(), ["ok", 0]);

  await stopBroker();
  forget();
  broker = await startBroker();
  assert.deepEqual(await connected(), ["degraded", 1]);
  assert.match((await stack.get("/health")).parts.broker.problem, /dropped ingest's session/);
  assert.match(stack.logs(), /error.*dropped ingest's session/);
  assert.match((await stack.request("GET", "/metrics")).text, /lost_sessions_total\S+ 1\n/);

  await stack.stop();
  await broker.stop();
  forget();
  broker = await startBroker();
  await start();
  assert.deepEqual(await connected(), ["degraded", 2]);
  await stopBroker();
  const doctor = await run("bandada", ["doctor", "--data", data]);
  assert.match(doctor.stdout, /FAIL .*dropped ingest's session/);

  await stack.stop();
  const otherPort = await freePort();
  await startMosquitto(t, temporaryFolder(t), otherPort, "allow_anonymous true");
  await start("--mqtt-port", String(otherPort));
  assert.deepEqual(await connected(), ["ok", 0]);
  await stack.stop();
});
