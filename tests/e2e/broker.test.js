// Passwords and rules at the broker: the private one, an administrator's own, and a central one.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import mqtt from "mqtt";

import {
  DRONE_EXAMPLE,
  DRONE_TOPIC,
  registerExample,
  SENSOR_EXAMPLE,
  SENSOR_TOPIC,
} from "./support/registry.js";
import { makeCertificate, startMosquitto } from "./support/servers.js";
import {
  checkout,
  folderWithSettings,
  freePort,
  run,
  startLocked,
  startStack,
  temporaryFolder,
  waitFor,
} from "./support/stack.js";

async function connect(t, url, username, password, options) {
  const client = await mqtt.connectAsync(url, {
    username,
    password,
    protocolVersion: 5,
    reconnectPeriod: 0,
    ...options,
  });
  client.on("error", () => {});
  client.heard = [];
  client.on("message", (topic) => client.heard.push(topic));
  client.send = (topic, payload = "{}") => client.publishAsync(topic, payload, { qos: 1 });
  t.after(() => client.end(true));
  return client;
}

test("at the private broker, each role may use its own topics and no others", async (t) => {
  const stack = await startLocked(t, "up");
  const as = async (role, ...flags) =>
    connect(t, stack.mqttUrl, role, await stack.token(role, role, ...flags));
  await registerExample(stack);
  await stack.post("/point", { latitude: 37, longitude: -2 });
  await assert.rejects(connect(t, stack.mqttUrl), /Not authorized/);
  await assert.rejects(connect(t, stack.mqttUrl, "bandada", "a guess"), /Not authorized/);

  const [drone, viewer, operator] = [
    await as("drone", "--drone", "25", "--sensors", "7"),
    await as("viewer"),
    await as("operator"),
  ];
  await Promise.all([drone, viewer].map((client) => client.subscribeAsync("d112/#")));
  const forbidden = [
    [drone, DRONE_TOPIC.replace("25", "26")],
    [drone, SENSOR_TOPIC.replace(/7$/, "8")],
    [drone, "d112/request"],
    [viewer, "d112/request"],
    [viewer, "d112/command"],
    [operator, DRONE_TOPIC],
    [operator, "d112/fleet/1"],
  ];
  for (const [client, topic] of forbidden) {
    await assert.rejects(client.send(topic), /Not authorized/, topic);
  }
  await drone.send(DRONE_TOPIC, DRONE_EXAMPLE);
  await drone.send(SENSOR_TOPIC, SENSOR_EXAMPLE);
  await operator.send("d112/request", "[1]");
  await waitFor("the viewer to hear", () => viewer.heard.length >= 3);
  assert.deepEqual(viewer.heard.slice(0, 3), [DRONE_TOPIC, SENSOR_TOPIC, "d112/mission/201"]);
  assert.deepEqual(drone.heard, []);
  await waitFor(
    "the audit",
    async () => (await stack.get("/audit?q=MQTT")).audits[0]?.detail === "[1]",
  );

  // Nobody can take ingest's queue by its well-known name.
  const ingest = stack.pid("ingest");
  await stack.waitForIngested(2);
  process.kill(ingest, "SIGSTOP");
  await drone.send(DRONE_TOPIC, "{time:1234567891}");
  await connect(t, stack.mqttUrl, "thief", await stack.token("viewer", "thief"), {
    clientId: "bandada-ingest",
  });
  await stack.crash("ingest");
  await waitFor(
    "the queue",
    async () => (await stack.get("/telemetry/task/1")).telemetry.length === 2,
  );

  await Promise.all([once(drone, "close"), stack.cli("token", "revoke", "drone")]);
  assert.ok(viewer.connected);
});

test("an existing broker works over TLS, and flies nothing until a setting says so", async (t) => {
  const folder = temporaryFolder(t);
  const port = await freePort();
  const { cert, key } = makeCertificate(folder);
  const settings = `mqtt-host = 127.0.0.1\nmqtt-port = ${port}\nmqtt-ca = ${cert}\nmqtt-username = fleet\nmqtt-password = its-secret\n`;
  const data = folderWithSettings(settings);
  const cli = async (...args) => (await run("bandada", [...args, "--data", data])).stdout;
  const token = (await cli("token", "create", "--role", "operator", "pilot")).trim();
  const [passwords, rules] = ["passwords", "rules"].map((name) => path.join(folder, name));
  fs.writeFileSync(passwords, await cli("broker-conf", "passwords"));
  fs.writeFileSync(rules, await cli("broker-conf", "rules"));
  execFileSync("mosquitto_passwd", ["-b", passwords, "fleet", "its-secret"]);
  const usual = `certfile ${cert}\nkeyfile ${key}\npassword_file ${passwords}\nacl_file ${rules}\n`;
  const asPilot = () =>
    connect(t, `mqtts://127.0.0.1:${port}`, "pilot", token, { ca: fs.readFileSync(cert) });

  const broker = await startMosquitto(t, folder, port, usual);
  let stack = await startStack("up", [], { data });
  t.after(() => stack.stop());
  await stack.waitUntilHealthy();
  await stack.post("/point", { latitude: 37, longitude: -2 });
  assert.match(
    await cli("doctor"),
    /FAIL +the broker kept 10\d\d of 5000 messages.*\n.*max_queued_messages/,
  );

  await broker.stop();
  await waitFor(
    "the loss to be seen",
    async () => (await stack.get("/health")).status === "degraded",
  );
  await startMosquitto(t, folder, port, usual + (await cli("broker-conf", "settings")));
  await stack.waitUntilHealthy();
  assert.doesNotMatch(await cli("doctor"), /FAIL/);

  const pilot = await asPilot();
  await pilot.subscribeAsync("d112/request/refused");
  const [[, refusal]] = await Promise.all([
    once(pilot, "message"),
    pilot.send("d112/request", "[1]"),
  ]);
  assert.equal(JSON.parse(refusal).error.code, "requests_off");
  assert.deepEqual((await stack.get("/mission")).missions, []);

  await stack.stop();
  fs.appendFileSync(path.join(data, "settings.ini"), "mqtt-requests = true\n");
  stack = await startStack("up", [], { data, owned: true });
  await stack.waitUntilHealthy();
  await pilot.send("d112/request", "[1]");
  await waitFor("the mission", async () => (await stack.get("/mission")).missions.length === 1);

  const distrustful = await startStack("up", [], {
    data: folderWithSettings(settings.replace(/mqtt-ca.*/, "mqtt-tls = true")),
    owned: true,
  });
  t.after(() => distrustful.stop());
  await waitFor("a certificate of no authority to be refused", async () =>
    /TLS/.test((await distrustful.get("/health")).parts.ingest.problem),
  );
});

test("two sites feed a central server through the manual's bridge", async (t) => {
  const port = await freePort();
  const { cert, key } = makeCertificate(temporaryFolder(t));
  const listener = `broker-listen = 127.0.0.1:${port}\nbroker-certificate = ${cert}\nbroker-certificate-key = ${key}`;
  const central = await startLocked(t, "up", ["--no-ground", "--auto-register"], listener);
  const [, example] = /\n(connection central\n[^`]*)```/.exec(
    fs.readFileSync(path.join(checkout, "docs/brokers.md"), "utf8"),
  );
  const opened = await run("bandada", ["up", "--no-auth", "--data", central.data]);
  assert.deepEqual([opened.code, /broker-listen/.test(opened.stderr)], [2, true]);

  for (const site of [1, 2]) {
    const token = await central.token("site", `site-${site}`, "--site", String(site));
    const data = temporaryFolder();
    const bridge = example
      .replace("central.example.org:8883", `127.0.0.1:${port}`)
      .replace(/bridge_cafile .*/, `bridge_cafile ${cert}`)
      .replace("TOKEN", token)
      .replace(/site([-/])1/g, `site$1${site}`);
    fs.mkdirSync(path.join(data, "broker.d"));
    fs.writeFileSync(path.join(data, "broker.d/central.conf"), bridge);
    const stack = await startStack("sim", ["--vehicles", "1", "--speed", "20"], {
      data,
      owned: true,
      locked: true,
    });
    t.after(() => stack.stop());
    const value = (await stack.cli("request", String(site), "--wait")).split("\t")[1];

    const route = `/telemetry/mission/${site}000000001`;
    const { telemetry, readings } = await waitFor("the reading", async () => {
      const { json } = await central.request("GET", route);
      return json.readings?.length && json;
    });
    assert.equal(telemetry[0].droneId, site * 1e9 + 1);
    assert.ok(Math.abs(readings[0].values[0].value - value) < 0.01);
  }
});
