// Flight logs as missions: from the command, the API and the console.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { beforeEach, describe, it, test } from "node:test";

import { assertAccessible, openPage, press, screenshot, shareBrowser } from "./support/browser.js";
import { shareServer, startOwn } from "./support/fixtures.js";
import { needsArducopter } from "./support/sitl.js";
import { checkout, run, startStack, temporaryFolder } from "./support/stack.js";

const NOON = Date.parse("2025-06-21T12:00:00Z");

function fixture(name) {
  return path.join(checkout, "tests/files/logs", name);
}

/** A log of its own for each test, since the same bytes are the same mission. */
function airdataAt(latitude) {
  return fs.readFileSync(fixture("flight-log.csv"), "utf8").replaceAll("37.", `${latitude}.`);
}

function withoutClock(latitude) {
  return `time(millisecond),latitude,longitude\n500,${latitude},2\n1500,${latitude},2.0001\n`;
}

async function drop(target, name, text, copies = 1) {
  const dataTransfer = await target.evaluateHandle(
    (_, [name, text, copies]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text.repeat(copies)], name));
      return transfer;
    },
    [name, text, copies],
  );
  await target.dispatchEvent("drop", { dataTransfer });
}

describe("flight logs", () => {
  shareBrowser();
  const server = shareServer(() => startStack("up", ["--no-ground"]));
  let stack;
  beforeEach(async () => (stack = await server.get()));

  const command = (file, ...flags) =>
    run("bandada", ["import", file, "--data", stack.data, ...flags]);
  const samplesOf = async (id) => (await stack.get(`/telemetry/mission/${id}`)).telemetry;

  it("become missions by the command, once, and never points", async () => {
    for (const [name, count] of [
      ["flight-log.csv", 5],
      ["ardupilot.bin", 2],
      ["px4.ulg", 1],
    ]) {
      const { stdout, stderr } = await command(fixture(name), "--drone", "25");
      const [, id] = stdout.match(/^Mission (\d+): /) ?? assert.fail(stderr);
      assert.match((await command(fixture(name), "--drone", "25")).stdout, /: 0 samples stored/);

      const samples = await samplesOf(id);
      const { time, droneId, position } = samples[0];
      assert.deepEqual(
        [samples.length, time, droneId, position.latitude, position.longitude],
        [count, NOON, 25, 37.095, -2.36],
      );
      assert.equal((await stack.get(`/mission/${id}`)).name, name);
      assert.match(
        (await command(fixture(name), "--as", "fence")).stderr,
        / is an? \w+ .*log; --as/,
      );
      await stack.assertRefused(
        "POST",
        "/point/import",
        fs.readFileSync(fixture(name)),
        400,
        /this is an? \w+ .*log, not a site file/,
      );
    }
    assert.deepEqual((await stack.get("/point")).points, []);
    const sim = await run("bandada", ["sim", "--site", fixture("flight-log.csv")]);
    assert.match(sim.stderr, /this is an Airdata flight log, not a site file/);
  });

  it("become missions by the API, with their messages as events", async () => {
    const log = airdataAt(10).replace("percent", "percent,message").replace(",97", ",97,<b>Wind");
    const report = await stack.post("/mission/import?name=a.csv", log);
    const { missionId } = report;

    assert.deepEqual(report, {
      missionId,
      format: "airdata",
      stored: 5,
      duplicates: 0,
      skippedBytes: 0,
      assumedDroneId: 1001,
    });
    assert.equal((await samplesOf(missionId))[0].droneId, 1001, "and not one of our own vehicles");
    assert.deepEqual(await stack.post("/mission/import?name=b.csv", log), {
      ...report,
      stored: 0,
      duplicates: 5,
    });
    assert.deepEqual(
      (await stack.get(`/mission/${missionId}`)).events.filter(
        ({ code }) => code === "log_message",
      ),
      [{ time: NOON + 2000, code: "log_message", message: "<b>Wind" }],
    );
    await stack.assertRefused("POST", "/mission/import?droneId=2", log, 409, /another drone's/);
    await stack.assertRefused("POST", "/mission/import", "lat,lon\n1,2\n", 400, /neither a flight/);

    const exported = (await stack.request("GET", `/mission/${missionId}/export`)).text;
    assert.equal((await stack.post("/mission/import", exported)).duplicates, 5);
  });

  it("need a start if they have no clock, and are not doubled by another start", async () => {
    const [route, log] = ["/mission/import?start=2025-06-21T12:00", withoutClock(11)];
    await stack.assertRefused("POST", "/mission/import", log, 400, /never states the date/);
    const { missionId } = await stack.post(`${route}:00Z`, log);
    await stack.assertRefused("POST", `${route}:30Z`, log, 409, /with another start/);
    await stack.assertRefused("POST", `${route}:00Z`, airdataAt(12), 400, /needs no start/);
    assert.deepEqual(
      (await samplesOf(missionId)).map(({ time }) => time),
      [NOON, NOON + 1000],
    );
  });

  it("are refused above 1 GB before they have been sent", async () => {
    const request = http.request(new URL("mission/import", stack.url), {
      method: "POST",
      headers: { ...stack.headers, "content-length": 2 ** 30 + 1 },
    });
    request.on("error", () => {}).write(Buffer.alloc(4096));
    const [reply] = await once(request, "response");
    request.destroy();
    assert.equal(reply.statusCode, 413);
  });

  it("include our own CSV, which gives the samples back and adds none twice", async (t) => {
    const ids = { missionId: 900, taskId: 901 };
    const position = { latitude: 37.095, longitude: -2.36, fix: 3 };
    const wind = { magnitude: '=wind "é"', value: 3.25, unit: "m/s", sd: 1 };
    const telemetry = [
      { ...ids, droneId: 902, time: NOON, position, mode: "A,\nB", link: { up: 1, down: [2] } },
      { ...ids, droneId: 902, time: NOON + 1, speed: { x: 1 }, battery: null },
    ];
    const readings = [1, 3].map((sequence) => ({
      ...ids,
      sensorId: 903,
      time: NOON,
      sequence,
      values: [wind, { magnitude: "gust", value: 5 }],
    }));
    await stack.post("/mission/import", JSON.stringify({ telemetry, readings }));
    const file = path.join(temporaryFolder(t), "export.csv");
    fs.writeFileSync(file, (await stack.request("GET", "/telemetry/mission/900?format=csv")).text);

    assert.match((await command(file)).stdout, /^Mission 900: 0 samples stored, 4 were there/);
    await stack.assertRefused("POST", "/point/import", fs.readFileSync(file), 400, /telemetry/);
    assert.ok((await stack.request("DELETE", "/mission/900")).status < 300);
    assert.match((await command(file)).stdout, /^Mission 900: 4 samples stored/);
    delete telemetry[1].battery;
    assert.deepEqual(await stack.get("/telemetry/mission/900"), {
      missionId: 900,
      telemetry,
      readings,
    });
  });

  it("are chosen or dropped under Missions, and named when dropped on the site", async (t) => {
    const page = await openPage(t, `${stack.url}#/site`, { timezoneId: "Europe/Madrid" });
    await drop(page.locator(".map"), "long.csv", airdataAt(13), 110_000);
    await page.getByText("This is a flight log, not a site file.").waitFor();
    await press(page, "Cancel");
    await drop(page.locator(".map"), "flight.csv", airdataAt(13));
    await page.getByText("This is a flight log, not a site file.").waitFor();
    assert.ok(await page.getByRole("button", { name: "Accept" }).isDisabled());
    await screenshot(page, "log-on-site");
    await page.getByRole("link", { name: "Import it under Missions." }).click();

    const buffer = Buffer.from(airdataAt(13));
    await page.getByLabel("Import a flight log").waitFor();
    await screenshot(page, "log-choose");
    await page
      .getByLabel("Import a flight log")
      .setInputFiles({ name: "<i>.csv", mimeType: "text/csv", buffer });
    await page.getByLabel("Drone id").fill("31");
    await press(page, "Import");
    await page.getByText("Samples imported: 5.").waitFor();
    await page.getByRole("heading", { name: "<i>.csv", level: 1 }).waitFor();
    assert.equal((await samplesOf(page.url().split("/").pop()))[0].droneId, 31);

    await page.goto(`${stack.url}#/missions`);
    await drop(page.getByRole("heading", { name: "Missions" }), "old.csv", withoutClock(14));
    await press(page, "Import");
    await page.getByLabel("Start, in your local time").fill("2025-06-21T14:00:01");
    await assertAccessible(page, "importing a log");
    await screenshot(page, "log-start");
    await press(page, "Import");
    await page.getByRole("heading", { name: "old.csv", level: 1 }).waitFor();
    assert.equal((await samplesOf(page.url().split("/").pop()))[0].time, NOON + 1000);
  });
});

test("real ArduCopter's own log shows the flight that was flown", needsArducopter, async (t) => {
  const flags = ["--vehicles", "1", "--speed", "10", "--arducopter", process.env.ARDUCOPTER];
  const stack = await startOwn(t, "sim", flags);
  await stack.post("/mission", { points: [1] });
  await stack.waitForMission(1, "done");
  const [measured] = (await stack.get("/mission/1")).measurements;
  const [name] = fs
    .readdirSync(stack.data, { recursive: true })
    .filter((file) => /\.BIN$/.test(file))
    .sort()
    .reverse();
  const report = await stack.post("/mission/import", fs.readFileSync(path.join(stack.data, name)));
  const { telemetry } = await stack.get(`/telemetry/mission/${report.missionId}`);

  const { latitude, longitude, altitude } = measured.position;
  const there = telemetry.find(
    ({ position }) =>
      Math.hypot(position.latitude - latitude, position.longitude - longitude) < 1e-5 &&
      Math.abs(position.altitude - altitude) < 1,
  );
  assert.deepEqual([report.format, report.assumedDroneId], ["ardupilot", undefined]);
  assert.match(there.mode, /^(AUTO|GUIDED)$/);
  assert.ok(Math.abs(there.position.height - measured.position.height) < 2);
  assert.ok(there.battery < telemetry[0].battery);
  const { events } = await stack.get(`/mission/${report.missionId}`);
  assert.ok(events.some(({ message }) => message.startsWith("ArduCopter V")));
});
