// A vehicle set up as a real one is, with pseudo-terminals for its cables.
import assert from "node:assert/strict";
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { background } from "./support/background.js";
import { openPage, pressAndConfirm } from "./support/browser.js";
import {
  build,
  freePort,
  program,
  run,
  startStack,
  temporaryFolder,
  waitFor,
} from "./support/stack.js";

const terminal = (link) => `pty,rawer,link=${link}`;

/** A pyranometer that prints this line over and over. */
async function plugInInstrument(t, link, line) {
  const { stdin } = background(t, "socat", ["-u", "-", terminal(link)]);
  const timer = setInterval(() => stdin.write(line), 10);
  stdin.on("error", () => clearInterval(timer));
  t.after(() => clearInterval(timer));
  await waitFor("the instrument", () => fs.existsSync(link));
}

/** A new autopilot on the bench, cabled to one of socat's addresses. */
async function plugInAutopilot(t, cable) {
  const port = await freePort();
  background(t, "socat", [cable, `udp-listen:${port + 10},bind=127.0.0.1`]);
  background(t, program("bandada-simulator"), [
    "--pad",
    "37.0947,-2.3584",
    "--autopilot-port",
    port,
    "--relay-port",
    port,
  ]);
}

async function setUp(t, { groundRadio, settings }) {
  const stack = await startStack("up", ["--radio", groundRadio]);
  t.after(() => stack.stop());
  const board = temporaryFolder(t);
  fs.copyFileSync(path.join(stack.data, "fleet.key"), path.join(board, "fleet.key"));
  fs.writeFileSync(
    path.join(board, "settings.ini"),
    `id = 1\nbattery-pack = 3S-LiPo\n${settings.join("\n")}\n`,
  );
  return {
    stack,
    board,
    check: (...flags) => run("bandada-vehicle", ["check", "--data", board, ...flags]),
  };
}

test("over serial cables, check finds the failsafes off and sets them", async (t) => {
  const devices = temporaryFolder(t);
  const [ground, air, autopilot, instrument] = [0, 1, 2, 3].map((n) => `${devices}/tty${n}`);
  background(t, "socat", [terminal(ground), terminal(air)]);
  await plugInAutopilot(t, terminal(autopilot));
  await plugInInstrument(t, instrument, "CH1 E=406,2 W/m2\r\n");
  const { stack, board, check } = await setUp(t, {
    groundRadio: `serial:${ground}:57600`,
    settings: [
      `radio = serial:${air}:57600`,
      `autopilot = serial:${autopilot}:921600`,
      `instrument = serial:${instrument}:9600`,
      "sensor = serial",
      "sensor-gain = 2",
    ],
  });
  assert.equal(fs.statSync(path.join(stack.data, "fleet.key")).mode & 0o77, 0);

  const refused = await check("--wait", "6");
  assert.equal(refused.code, 1);
  assert.match(refused.stdout, /FAIL +parameter +FS_GCS_ENABLE is 0 and must be 1/);

  const passed = await check("--set-parameters");
  assert.equal(passed.code, 0, passed.stdout + passed.stderr);
  assert.match(passed.stdout, /RTL_ALT is 4000/);
  assert.match(passed.stdout, /ok +sensor +irradiance 812.4 W\/m2/);
  assert.match(
    passed.stdout,
    /ok +battery +100% at 12.6 V, as a 3S-LiPo \(from the battery-pack setting\);/,
  );

  background(t, program("bandada-vehicle"), ["--data", board, "--teleop", "127.0.0.1:0"]);
  await waitFor("the call for the site's ground", async () =>
    /run bandada site flat/.test((await stack.get("/drone/1")).hindrance),
  );
  const diagnose = async () => (await run("bandada", ["doctor", "--data", stack.data])).stdout;
  assert.match(await diagnose(), /terrain is unknown/);
  const page = await openPage(t, stack.url);
  const reminder = page.getByText("Real vehicles stay down until");
  await reminder.waitFor();
  await pressAndConfirm(page, "This site is flat", "This site is flat");
  await reminder.waitFor({ state: "hidden" });
  await page.close();
  assert.doesNotMatch(await diagnose(), /terrain is unknown/);
  await waitFor("the vehicle", async () =>
    /waits for an operator/.test((await stack.get("/drone/1")).hindrance),
  );
  const { stdout } = await run("bandada", ["release", "all", "--data", stack.data]);
  assert.match(stdout, /^Vehicle 1 is in service. Last report: Landed at 0 m, battery 100%.$/m);
  await waitFor("the pack's record", () => fs.existsSync(path.join(board, "battery")));

  const text = "return function(order) end -- by radio";
  const hasArrived = async (isWanted) => {
    const file = path.join(board, "ground-scripts.json");
    const isStored = fs.existsSync(file) && fs.readFileSync(file, "utf8").includes(text);
    return isStored === isWanted && (await stack.get("/drone/1")).scriptsMatch;
  };
  assert.equal((await stack.request("PUT", "/script/protocols/my-mast_2", text)).json.own, true);
  await waitFor("the protocol to reach the vehicle", () => hasArrived(true));
  assert.ok(!fs.existsSync(path.join(board, "lua")));
  assert.equal((await stack.request("DELETE", "/script/protocols/my-mast_2")).status, 204);
  await waitFor("the protocol to leave the vehicle", () => hasArrived(false));
});

test("the manual's sensors are checked, each from its own port", async (t) => {
  const devices = temporaryFolder(t);
  const [bus, lines] = [`${devices}/bus`, `${devices}/lines`];
  const registers = [603, 102, 1, 0, 1, 8124, 0, 0, 253];
  background(t, path.join(build, "tests/tools/modbus_instrument"), [bus, 1, ...registers]);
  await plugInInstrument(t, lines, "Air: 21,5 °C\r\nRH: 48 %\r\n");
  await waitFor("the Modbus instrument", () => fs.existsSync(bus));
  const manual = fs.readFileSync(new URL("../../docs/sensors.md", import.meta.url), "utf8");
  const sections = (manual.split("```ini\n")[1] ?? "")
    .split("```")[0]
    .replace("/dev/ttyUSB1", bus)
    .replace("/dev/ttyUSB2", lines);
  const [port, radioPort] = [await freePort(), await freePort()];
  const radio = `broadcast:127.255.255.255:${radioPort}`;
  await plugInAutopilot(t, `tcp-listen:${port},bind=127.0.0.1`);
  const { board, check } = await setUp(t, {
    groundRadio: radio,
    settings: [`radio = ${radio}`, `autopilot = tcp:127.0.0.1:${port}`, sections],
  });

  const passed = await check("--set-parameters");
  assert.equal(passed.code, 0, passed.stdout + passed.stderr);
  assert.deepEqual(passed.stdout.match(/(?<=^ok +sensor +)\S.*/gm), [
    "irradiance 812.4 W/m2",
    "body_temperature 25.3 degC",
    "temperature 21.2 degC",
    "humidity 48 %",
  ]);

  fs.appendFileSync(path.join(board, "settings.ini"), "sensor-gain = 2\n");
  const refused = await check();
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /line \d+: sensor-gain does not belong in \[sensor air\]/);
});

test("over TCP and broadcast, check passes, and names a wrong key", async (t) => {
  const [port, radioPort] = [await freePort(), await freePort()];
  const radio = `broadcast:127.255.255.255:${radioPort}`;
  await plugInAutopilot(t, `tcp-listen:${port},bind=127.0.0.1`);
  const { stack, board, check } = await setUp(t, {
    groundRadio: radio,
    settings: [`radio = ${radio}`, `autopilot = tcp:127.0.0.1:${port}`, "sensor = sky"],
  });
  const passed = await check("--set-parameters");
  assert.equal(passed.code, 0, passed.stdout + passed.stderr);

  assert.match(
    (await check("--wait", "3", "--slots", "6")).stdout,
    /FAIL +radio .* different settings/,
  );

  fs.writeFileSync(path.join(board, "fleet.key"), `\ufeff${"AB".repeat(32)}\r\n`);
  assert.match(
    (await check("--wait", "3")).stdout,
    /FAIL +radio .* fail authentication with this fleet.key/,
  );

  const stranger = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  t.after(() => stranger.close());
  await once(stranger, "listening");
  stranger.setBroadcast(true);
  stranger.send("garbage", radioPort, "127.255.255.255");
  await waitFor(
    "the count",
    async () => (await stack.get("/health")).parts.ground.radio.garbage === 1,
  );
});

test("a serial instrument's readings are averaged and calibrated in flight", async (t) => {
  const data = temporaryFolder();
  const instrument = path.join(temporaryFolder(t), "instrument");
  await plugInInstrument(t, instrument, "400.5\n");
  const driver = fs.readFileSync(path.join(build, "share/bandada/lua/sensors/serial.lua"), "utf8");
  fs.mkdirSync(path.join(data, "lua/sensors"), { recursive: true });
  fs.writeFileSync(
    path.join(data, "lua/sensors/sky.lua"),
    driver.replace("TIMEOUT_SECONDS = 3", "TIMEOUT_SECONDS = 60"), // our instrument keeps real time
  );
  fs.mkdirSync(path.join(data, "vehicle-1"));
  fs.writeFileSync(
    path.join(data, "vehicle-1/settings.ini"),
    `instrument = serial:${instrument}\nsensor-gain = 2\nsensor-offset = -1\n`,
  );
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "10"], {
    data,
    owned: true,
  });
  t.after(() => stack.stop());

  await stack.post("/mission", { points: [3], dwell: 30 });
  const { readings } = await waitFor("the reading", async () => {
    const reply = await stack.get("/telemetry/mission/1");
    return reply.readings.length > 0 && reply;
  });
  const [{ value, spread, sampleCount }] = readings[0].values;
  assert.deepEqual([value, spread], [800, 0]);
  assert.ok(sampleCount > 3);
});
