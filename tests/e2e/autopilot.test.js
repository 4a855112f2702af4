// What the vehicle's program makes of other autopilots and bad links and, with ARDUCOPTER=PATH, of
// the real ArduCopter's parameters, pre-arm checks and dead-computer failsafe.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { background } from "./support/background.js";
import { waitForVehicle } from "./support/controller.js";
import { assertEachMeasuredOnce, eventsOf, metresBetween } from "./support/flight.js";
import { framesIn, heartbeat } from "./support/mavlink.js";
import { freePort, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const { ARDUCOPTER } = process.env;
const [HEARTBEAT, COMMAND_LONG, REQUEST_MESSAGE, AUTOPILOT_VERSION, RTL] = [0, 76, 512, 148, 6];

function repeat(t, periodMs, action) {
  const timer = setInterval(action, periodMs);
  t.after(() => clearInterval(timer));
  return timer;
}

async function openSocket(t) {
  const socket = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  t.after(() => socket.close());
  await once(socket, "listening");
  return socket;
}

async function check(t, autopilot, { flags, radio, key = "AB".repeat(32) }) {
  const board = temporaryFolder(t);
  fs.writeFileSync(path.join(board, "fleet.key"), key);
  radio ??= `relay:127.0.0.1:${await freePort()}`;
  const settings = ["--id", "1", "--sensor", "sky", "--radio", radio, "--autopilot", autopilot];
  const pack = ["--battery-pack", "3S-LiPo"];
  return run("bandada-vehicle", ["check", "--data", board, ...settings, ...pack, ...flags]);
}

/** Checks an autopilot that sends only this heartbeat, and returns what it was sent too. */
async function checkMute(t, frame, seconds) {
  const [socket, port, sent] = [await openSocket(t), await freePort(), []];
  socket.on("message", (datagram) => sent.push(...framesIn(datagram)));
  repeat(t, 100, () => socket.send(frame, port, "127.0.0.1"));
  const flags = ["--set-parameters", "--wait", seconds];
  return { ...(await check(t, `udp:127.0.0.1:${port}`, { flags })), sent };
}

describe("the check", { concurrency: true }, () => {
  test("names PX4, and sends it only heartbeats and a request for its version", async (t) => {
    const { code, stdout, sent } = await checkMute(t, heartbeat({ autopilot: 12 }), "4");
    assert.equal(code, 1);
    assert.match(stdout, /FAIL +autopilot +this is PX4, and only ArduCopter 4.5 to 4.7/);
    assert.doesNotMatch(stdout, /ok +(autopilot|parameter)/);
    assert.ok(sent.some(({ id, system }) => id === HEARTBEAT && system === 161));
    for (const { id, payload } of sent.filter((frame) => frame.id !== HEARTBEAT)) {
      assert.deepEqual(
        [id, payload.readUInt16LE(28), payload.readFloatLE(0)],
        [COMMAND_LONG, REQUEST_MESSAGE, AUTOPILOT_VERSION],
      );
    }
  });

  test("tells a signed link from a broken wire", async (t) => {
    const [signed, plain] = await Promise.all([
      checkMute(t, heartbeat({ signed: true }), "7"),
      checkMute(t, heartbeat({}), "7"),
    ]);
    assert.match(signed.stdout, /FAIL +autopilot +the link is signed/);
    assert.match(plain.stdout, /FAIL +autopilot +it is heard, but has not answered/);
  });

  test("finds the baud rate at which the autopilot speaks", async (t) => {
    const port = path.join(temporaryFolder(t), "tty");
    const { stdin } = background(t, "socat", ["-u", "-", `pty,rawer,link=${port}`]);
    await waitFor("the port", () => fs.existsSync(port));
    const speaking = repeat(t, 100, () => {
      const baud = Number(execFileSync("stty", ["-F", port, "speed"]));
      stdin.write(baud === 115200 ? heartbeat({}) : Buffer.from([0x80, 0, 0xf8, 0xfe, 0x78]));
    });
    const { code, stdout } = await check(t, `serial:${port}:921600`, { flags: ["--wait", "3"] });
    clearInterval(speaking); // before the port is removed
    assert.equal(code, 1);
    assert.match(stdout, /FAIL +autopilot +bytes arrive, but they are not MAVLink/);
    assert.ok(stdout.includes(`set autopilot = serial:${port}:115200`), stdout);
  });
});

describe("on ArduCopter", { skip: !ARDUCOPTER && "ARDUCOPTER is not set" }, () => {
  test("the check sets up an autopilot that ignores strangers, and gives its reasons", async (t) => {
    const [folder, port] = [temporaryFolder(t), await freePort()];
    const radio = `broadcast:127.255.255.255:${await freePort()}`;
    const stack = await startStack("up", ["--radio", radio]);
    t.after(() => stack.stop());
    const key = fs.readFileSync(path.join(stack.data, "fleet.key"));
    const checkFor = (seconds, ...flags) =>
      check(t, `udp:127.0.0.1:${port}`, { radio, key, flags: ["--wait", seconds, ...flags] });

    // Each version ignores the names that it does not have.
    const strict = ["SYSID_ENFORCE 1", "MAV_OPTIONS 1", "MAV_GCS_SYSID_HI 255", "FS_THR_ENABLE 5"];
    const calibration = ["INS_ACC", "INS_ACC2"].flatMap((sensor) =>
      [..."XYZ"].flatMap((axis) => [`${sensor}OFFS_${axis} 0.001`, `${sensor}SCAL_${axis} 1.001`]),
    );
    const defaults = ["FRAME_CLASS 1", "BATT_MONITOR 4", ...strict, ...calibration];
    fs.writeFileSync(path.join(folder, "defaults.parm"), `${defaults.join("\n")}\n`);
    const flags = `--model quad --defaults defaults.parm --home 37.0947,-2.3584,500,0 --rc-in-port 0
      --serial0 udpclient:127.0.0.1:${port} --serial1 none --serial2 none`;
    const boot = () =>
      background(t, path.resolve(ARDUCOPTER), flags.split(/\s+/), {
        cwd: folder,
        signal: "SIGKILL",
      });

    const firstBoot = boot();
    const refused = (await checkFor("15")).stdout;
    assert.match(refused, /ok +autopilot +ArduCopter 4\.[567]\./);
    assert.match(refused, /FAIL +parameter +(SYSID_MYGCS|MAV_GCS_SYSID) is 255 and must be 161/);
    assert.match(refused, /FAIL +parameter +FS_THR_ENABLE is 5 and must be 1/);
    assert.doesNotMatch(refused, /not reported/);

    const corrected = (await checkFor("20", "--set-parameters")).stdout;
    assert.doesNotMatch(corrected, /FAIL +parameter/);
    assert.match(corrected, /FAIL +pre-arm +the autopilot will not arm: .*OA requires reboot/);

    await firstBoot.stop();
    boot();
    const passed = await waitFor(
      "the check to pass",
      async () => {
        const result = await checkFor("50");
        t.diagnostic(result.stdout.match(/^FAIL.*/gm)?.join("\n") ?? "all ok");
        return result.code === 0 && result;
      },
      240_000,
    );
    assert.match(passed.stdout, /ok +pre-arm/);
  });

  test("a dead computer returns despite Remote ID, and a clash of ids ends a flight", async (t) => {
    // The module is on a telemetry port of its own, which SITL opens by the later argument.
    const socket = await openSocket(t);
    const wrapper = path.join(temporaryFolder(t), "arducopter");
    const cable = `--serial1 udpclient:127.0.0.1:${socket.address().port}`;
    fs.writeFileSync(wrapper, `#!/bin/sh\nexec '${path.resolve(ARDUCOPTER)}' "$@" ${cable}\n`, {
      mode: 0o755,
    });
    let autopilot, mode;
    let system = 1;
    socket.on("message", (datagram, sender) => {
      const beat = framesIn(datagram).find(
        ({ id, component }) => id === HEARTBEAT && component === 1,
      );
      autopilot = sender;
      mode = beat?.payload.readUInt32LE(0) ?? mode;
    });
    repeat(t, 100, () => {
      const frame = heartbeat({ system, component: 236, type: 34, autopilot: 8 });
      return autopilot && socket.send(frame, autopilot.port, "127.0.0.1");
    });
    const stack = await startStack("sim", [
      "--vehicles",
      "1",
      "--speed",
      "5",
      "--arducopter",
      wrapper,
    ]);
    t.after(() => stack.stop());
    const waitUntil = (what, holds) => waitForVehicle(stack, 1, what, holds);
    const waitUntilAway = () =>
      waitUntil(
        "to be on its way",
        ({ mode: duty, position, pad }) => duty === "ONROUTE" && metresBetween(position, pad) > 40,
      );

    const { missionId } = await stack.post("/mission", { points: [30], dwell: 30 });
    await waitUntilAway();
    assert.notEqual(mode ?? RTL, RTL);
    const pid = stack.pid("vehicle-1");
    process.kill(pid, "SIGSTOP");
    await waitFor("the failsafe", () => mode === RTL).finally(() => process.kill(pid, "SIGCONT"));
    await waitUntil("to land", ({ landed }) => landed);

    await stack.post("/drone/1/release");
    await waitUntilAway();
    system = 161;
    await waitUntil("to stay down", ({ hindrance }) => /MAVLink system id/.test(hindrance));
    system = 1;
    await stack.post("/drone/1/release");
    const mission = await stack.waitForMission(missionId, "done");
    assert.match(eventsOf(mission), /might not notice a dead computer/);
    await assertEachMeasuredOnce(stack, mission, [30]);
  });
});
