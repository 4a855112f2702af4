// Manual control: the link, its keys, the terminal and the console.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { beforeEach, describe, it, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { encode } from "@msgpack/msgpack";
import { curveKeyPair } from "zeromq";

import {
  assertAccessible,
  NARROW,
  openPage,
  press,
  pressAndConfirm,
  screenshot,
} from "./support/browser.js";
import {
  addressOf,
  Controller,
  IDENTITY,
  MOVE,
  payload,
  speedOf,
  waitForVehicle,
} from "./support/controller.js";
import { shareServer } from "./support/fixtures.js";
import { run, startLocked, startStack, temporaryFolder, waitFor } from "./support/stack.js";

function connect(t, address, options) {
  const controller = new Controller(address, options);
  t.after(() => controller.close());
  return controller;
}

/** Passes bytes on until it is frozen, and then keeps both ends open, as a lost network does. */
async function startFreezableProxy(t, address) {
  const sockets = [];
  const server = net.createServer((near) => {
    const far = net.connect(Number(new URL(address).port), "127.0.0.1");
    sockets.push(...[near, far].map((socket) => socket.on("error", () => {})));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => sockets.forEach((socket) => socket.destroy()));
  return {
    address: `tcp://127.0.0.1:${server.address().port}`,
    freeze() {
      server.close();
      sockets.forEach((socket) => socket.unpipe().pause());
    },
  };
}

describe("a vehicle that takes unauthenticated controllers", () => {
  const server = shareServer(() => startStack("sim", ["--vehicles", "1", "--speed", "4"]));
  let stack;
  let address;

  async function useServer() {
    stack = await server.get();
    address = (await waitUntil("to give its address", ({ teleop }) => teleop)).teleop;
  }
  beforeEach(useServer);

  const waitUntil = (what, holds) => waitForVehicle(stack, 1, what, holds);
  const waitUntilMoving = () => waitUntil("to move", (drone) => speedOf(drone) > 1);
  const waitUntilStill = () => waitUntil("to hold", (drone) => speedOf(drone) < 0.1);

  /** Replaces the vehicle if an earlier test has driven it. */
  async function ensureParked() {
    const { mode, landed } = await stack.get("/drone/1");
    if (mode === "MANUAL" || !landed) {
      await server.stop();
      await useServer();
    }
    await waitUntil("to be ready", ({ hindrance }) => !hindrance);
  }

  /** Takes off, unless the vehicle is in the air already. */
  async function ensureFlying(t) {
    if ((await stack.get("/drone/1")).landed) {
      await ensureParked();
      const controller = connect(t, address);
      await controller.pressUntil("T", /Taking off/);
      await waitUntil("to hover", (drone) => drone.position.height > 2.5 && speedOf(drone) < 0.1);
      controller.close();
    }
  }

  it("logs each fault with its cause, and carries on", async (t) => {
    await ensureParked();
    const controller = connect(t, address);
    controller.hold();
    await waitFor("heartbeats", () => controller.heartbeats >= 2);
    const move = payload(0, 0, "T");
    const faults = [
      [[IDENTITY, ""], /has 2 frames/],
      [[IDENTITY, "x", MOVE, "", move], /second frame is not empty/],
      [[IDENTITY, "", MOVE, "x", move], /fourth frame is not empty/],
      [[IDENTITY, "", Buffer.of(7), "", move], /type is not one byte/],
      [[encode({ Id: "short" }), "", MOVE, "", move], /Id is not a UUID/],
      [[Buffer.from("dfffffffff", "hex"), "", MOVE], /declares more data than fits in its 5 bytes/],
      [[IDENTITY, "", MOVE, "", move, payload(2, 0, "")], /X and Y, from -1 to 1/],
    ];
    for (const [frames, cause] of faults) {
      await controller.send(frames);
      await waitFor(String(cause), () => cause.test(stack.logs()));
    }
    assert.match(controller.vehicle.Id, /^[0-9a-f-]{36}$/);
    assert.equal(controller.vehicle.Name, "Vehicle 1");
    assert.deepEqual(controller.alerts, []);
    assert.notEqual((await stack.get("/drone/1")).mode, "MANUAL");
  });

  it("does not act on a key that was pressed while its program was stopped", async (t) => {
    await ensureParked();
    const controller = connect(t, address);
    controller.hold();
    await waitFor("heartbeats", () => controller.heartbeats >= 2);
    process.kill(stack.pid("vehicle-1"), "SIGSTOP");
    await controller.send([IDENTITY, "", MOVE, "", payload(0, 0, "T")]);
    await sleep(700); // the key press must grow old
    process.kill(stack.pid("vehicle-1"), "SIGCONT");
    const beats = controller.heartbeats;
    await waitFor("more heartbeats", () => controller.heartbeats >= beats + 2);
    assert.deepEqual(controller.alerts, []);
  });

  it("starts its motors for the take-off key alone", async (t) => {
    await ensureParked();
    const controller = connect(t, address);
    controller.hold("SPACE|W", 1, 1);
    const { Timestamp } = await controller.waitForAlert(/Tester has control/);
    assert.ok(Math.abs(Timestamp - Date.now() / 1000) < 120);
    const { time } = await waitUntil("to be driven", ({ mode }) => mode === "MANUAL");
    assert.ok((await waitUntil("to wait", (drone) => drone.time > time + 6000)).landed);

    controller.repeat([IDENTITY, "", MOVE, "", payload(0, 0, "T"), payload(0, 0, "")]);
    await waitUntil("to take off", ({ position }) => position.height > 2.5);
  });

  it("holds when moves stop, though heartbeats go on", async (t) => {
    await ensureFlying(t);
    const controller = connect(t, address);
    controller.hold("", 0, 1);
    await waitUntilMoving();
    controller.repeat([IDENTITY, "", MOVE]);
    assert.equal((await waitUntilStill()).mode, "MANUAL");
  });

  it("keeps a second controller out, until the first is found dead", async (t) => {
    await ensureFlying(t);
    const proxy = await startFreezableProxy(t, address);
    const first = connect(t, proxy.address);
    first.hold("S");
    await waitUntilMoving();
    const second = connect(t, address, {
      heartbeatInterval: 500,
      heartbeatTimeout: 1500,
      immediate: true,
    });
    const beats = first.heartbeats;
    await waitFor("a while", () => first.heartbeats >= beats + 2);
    assert.equal(second.heartbeats, 0);

    const port = new URL(address).port;
    const { stdout } = await run("bandada", ["discover", "127.0.0.1", "--port", port]);
    assert.equal(stdout, `1\tVehicle 1\t${first.vehicle.Id}\t${address}\n`);

    proxy.freeze();
    await waitUntilStill();
    second.hold();
    await waitFor("the second's turn", () => second.heartbeats > 0);
    await second.pressUntil("M", /Measured irradiance: \d+/);

    const readings = await waitFor("the reading to be stored", async () => {
      const { missions } = await stack.get("/mission");
      const { missionId } = missions.find(({ name }) => name === "Vehicle 1, by hand");
      const { readings } = await stack.get(`/telemetry/mission/${missionId}`);
      return readings.length > 0 && readings;
    });
    assert.equal(readings.length, 1);
  });

  it("is flown from the console by keys, touch and gamepad", async (t) => {
    await ensureFlying(t);
    const page = await openPage(t, stack.url, { viewport: NARROW });
    t.after(server.stop); // the vehicle ends up on its way home
    const alerts = page.getByRole("log");
    await press(page, "Drive: Vehicle 1");
    await page.getByText("Connected.").waitFor();
    await stack.assertRefused("POST", "/drone/1/move", { x: 1 }, 409, /somebody else/);

    // The pad lets go of every control when a move fails, as a move does on a stalled machine.
    let hasLetGo = false;
    page.on("response", (reply) => (hasLetGo ||= reply.url().endsWith("/move") && !reply.ok()));
    async function holdUntil(device, control, what, holds) {
      await device.down(control);
      while (!holds(await waitUntil(what, (drone) => holds(drone) || hasLetGo))) {
        hasLetGo = false;
        await device.up(control);
        await device.down(control);
      }
      await device.up(control);
    }

    await holdUntil(page.keyboard, "Space", "to climb", ({ position }) => position.height > 5);
    await waitUntilStill();

    await page.locator(".stick").hover({ position: { x: 110, y: 60 } });
    await holdUntil(page.mouse, {}, "to go east", ({ speed }) => speed.y > 1);
    await screenshot(page, "pad");
    await waitUntilStill();

    await page.evaluate(() => {
      navigator.getGamepads = () => [{ mapping: "standard", axes: [0, 0, -1, 0], buttons: [] }];
    });
    await waitUntil("to go west", ({ speed }) => speed.y < -1);
    await page.evaluate(() => delete navigator.getGamepads);
    await waitUntilStill();
    await assertAccessible(page, "the pad");

    // One press starts the landing, even if the moves that carry it fail for a second.
    let failsUntil;
    await page.route(/\/move$/, (route) => {
      failsUntil ??= route.request().postDataJSON().keys ? Date.now() + 1000 : undefined;
      return Date.now() < failsUntil
        ? route.fulfill({ status: 503, json: { error: { message: "busy" } } })
        : route.continue();
    });
    await press(page, "Land here");
    await alerts.getByText("Landing.").first().waitFor();
    await page.unrouteAll({ behavior: "wait" });

    // A page that freezes for half a second cancels a landing or a take-off, by design. The test
    // does that once itself, and then presses again whenever the vehicle has stopped short.
    await page.evaluate(() => {
      const until = Date.now() + 700;
      while (Date.now() < until) {
        // frozen
      }
    });
    await alerts.getByText("The landing is cancelled").first().waitFor();
    await waitUntilStill();
    async function pressUntil(pressButton, what, holds) {
      let restedAt = -Infinity;
      await waitFor(`vehicle 1 ${what}`, async () => {
        const drone = await stack.get("/drone/1");
        if (speedOf(drone) > 0.2) {
          restedAt = drone.time;
        } else if (!holds(drone) && drone.time > restedAt + 15_000) {
          await pressButton();
          restedAt = drone.time;
        }
        return holds(drone);
      });
    }
    await pressUntil(
      () => press(page, "Land here"),
      "to land",
      ({ landed }) => landed,
    );
    await pressUntil(
      () => pressAndConfirm(page, "Take off", "Take off"),
      "to take off",
      ({ position }) => position.height > 2.5,
    );
    await press(page, "Give back");
    await alerts.getByText("back with the fleet").waitFor();
    await press(page, "Close");

    const controller = connect(t, address);
    controller.hold();
    await waitFor("the ground to hang up", () => controller.heartbeats > 0);
  });
});

test("a locked vehicle takes only keys that it knows", async (t) => {
  const stack = await startLocked(t, "sim", ["--vehicles", "1"]);
  const address = await addressOf(stack, 1);
  const { teleopKey } = await stack.get("/drone/1");
  const { publicKey, secretKey } = curveKeyPair();
  const curve = { curveServerKey: teleopKey, curvePublicKey: publicKey, curveSecretKey: secretKey };

  const strangers = [connect(t, address), connect(t, address, curve)];
  strangers.forEach((stranger) => stranger.hold("T"));
  await waitFor("the refusal", () => stack.logs().includes(publicKey));
  assert.deepEqual(
    strangers.map(({ heartbeats }) => heartbeats),
    [0, 0],
  );
  strangers.forEach((stranger) => stranger.close());

  const file = path.join(temporaryFolder(t), "my.key");
  const made = await run("bandada", ["drive", "new-key", "--key", file]);
  fs.writeFileSync(
    path.join(stack.data, "controllers.txt"),
    `\ufeff${publicKey} Ana\r\n${made.stdout}`,
  );
  const known = connect(t, address, curve);
  await known.pressUntil("W", /Tester has control/);
  await known.pressUntil("1|2|R", /back with the fleet/);
  await waitFor("the outputs to rest", async () => {
    const { stdout } = await run("bandada", [
      "blackbox",
      "export",
      `${stack.data}/vehicle-1/blackbox/000001.db`,
    ]);
    return /relay 0 to 1[^]*servo 9 to 1900[^]*relay 0 to 0[^]*servo 9 to 1100/.test(stdout);
  });
  known.close();

  for (const way of [
    ["1", "--data", stack.data],
    [address, "--key", file, `--vehicle-key=${teleopKey}`],
  ]) {
    const { stdout, stderr } = await run("bandada", ["drive", ...way], "wwr.");
    assert.match(stdout, /The terminal has control[^]*back with the fleet/, stderr);
    assert.match(stdout, /Vehicle 1: \w+, landed, at 0.0 m, battery 100%/);
  }
});

test("discover has no range of its own, and refuses a vast one", async () => {
  for (const [range, message] of [
    [[], /RANGE/],
    [["127.0.0.0/8"], /over \d+ combinations/],
    [["nearby"], /nearby/],
  ]) {
    const { code, stderr } = await run("bandada", ["discover", ...range]);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});
