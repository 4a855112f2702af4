// Requests, results and scripts, over HTTP, MQTT and the command line of a running fleet.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { beforeEach, describe, test } from "node:test";
import mqtt from "mqtt";

import { shareServer } from "./support/fixtures.js";
import { eventsOf, metresBetween } from "./support/flight.js";
import { run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

describe("a running fleet", () => {
  const server = shareServer(() => startStack("sim", ["--vehicles", "2", "--speed", "20"]));
  let stack;
  beforeEach(async () => (stack = await server.get()));

  const cli = (...args) => run("bandada", ["request", "--data", stack.data, ...args]);

  test("measures at coordinates and a height, and gives each point's latest value and age", async () => {
    const { latitude, longitude } = await stack.get("/point/2");
    const place = { latitude: latitude + 0.0002, longitude };
    const mission = await stack.post("/mission?wait=90", {
      points: [1, place],
      height: 20,
      dwell: 2,
      linger: 300,
    });
    const own = mission.measurements.find(({ pointId }) => pointId === 1_000_000_002);
    assert.ok(metresBetween(own.position, place) < 3 && Math.abs(own.position.height - 20) < 2);

    const { last } = await stack.get("/point/1");
    assert.equal(last.value, mission.points[0].value);
    await waitFor("it to age", async () => (await stack.get("/point/1")).last.age > last.age + 1);
    await stack.assertRefused("GET", "/point/1000000002", undefined, 404, /no point/);
  });

  test("takes a watch at every door, and keeps it through an export and an import", async (t) => {
    const preview = await stack.post("/mission?dryRun", { watch: "temperature" });
    assert.deepEqual(
      [preview.watch, preview.policy, preview.protocol, preview.params.magnitude],
      ["temperature", "watch", "watch", "temperature"],
    );
    await stack.assertRefused("POST", "/mission", { watch: "ozone" }, 400, /no sensor for ozone/);

    await stack.publish("d112/request", '{"watch":"irradiance","missionId":900}');
    await stack.waitForMission(900, "running");
    const { code, stderr } = await cli(
      ...["--watch", "irradiance", "--replaces", "900", "--deadline", "90", "--wait"],
    );
    assert.equal(code, 0, stderr);
    assert.match(stderr, /Readings: [1-9]/);
    const mission = await stack.waitForMission(901, "done");
    assert.deepEqual([mission.watch, mission.policyFailed], ["irradiance", false]);

    const file = path.join(temporaryFolder(t), "watch.json");
    fs.writeFileSync(file, JSON.stringify(await stack.get("/mission/901/export")));
    await stack.request("DELETE", "/mission/901");
    await stack.assertRefused("GET", "/mission/901", undefined, 404, /901/);
    await stack.cli("import", file);
    const restored = await stack.get("/mission/901");
    for (const key of ["watch", "every", "state", "points", "measurements"]) {
      assert.deepEqual(restored[key], mission[key], key);
    }
  });

  test("lists protocols, and refuses a bad parameter in the same words at every door", async (t) => {
    const { protocols } = await stack.get("/protocol");
    assert.equal(protocols[0].name, "measure");
    assert.ok(!protocols.some(({ name, error }) => name === "land" || error));
    const speed = protocols.find(({ name }) => name === "transect").params[1];
    assert.deepEqual([speed.name, speed.type, speed.required], ["speed", "number", false]);

    const request = { paths: [[1, 2]], protocol: "transect", params: { speed: 99 } };
    const cause = /'speed' of transect must be a number from .* not 99/;
    await stack.assertRefused("POST", "/mission", request, 400, cause);
    await stack.assertRefused("POST", "/mission?dryRun", request, 400, cause);
    const typed = await cli("--protocol", "transect", "--path", "1-2", "--param", "speed=99");
    assert.deepEqual([typed.code, cause.test(typed.stderr)], [1, true]);

    const client = await mqtt.connectAsync(stack.mqttUrl);
    t.after(() => client.endAsync());
    await client.subscribeAsync("d112/request/refused");
    const refusal = once(client, "message");
    await client.publishAsync("d112/request", JSON.stringify(request));
    assert.match(JSON.parse((await refusal)[1]).error.message, cause);
  });

  test("previews ranges, names and all without queueing anything", async () => {
    const before = (await stack.get("/mission")).missions.length;
    const { points } = await stack.get("/point");
    const ids = async (...words) =>
      (await cli(...words, "--dry-run")).stdout.match(/^\d+/gm).map(Number);
    assert.deepEqual(await ids("3-5", points[0].name, "4"), [3, 4, 5, points[0].pointId]);
    assert.equal((await ids("all")).length, points.length);
    assert.equal((await cli("1-99999")).code, 2);
    await stack.assertRefused("POST", "/mission?dryRun", { name: "a" }, 400, /no points/);
    assert.equal((await stack.get("/mission")).missions.length, before);
  });

  test("keeps a mission's protocol and paths through a trial, an export and an import", async (t) => {
    const request = { paths: [[1, 6, 30]], protocol: "transect", params: { interval: 5 } };
    const preview = await stack.request("POST", "/mission?dryRun", request);
    const { missionId, points } = await stack.post("/mission", { ...request, linger: 300 });
    const work = (list) => list.map(({ name, path, seconds }) => ({ name, path, seconds }));
    assert.equal(preview.status, 200);
    assert.equal(points.length, 2);
    assert.deepEqual(work(points), work(preview.json.points));

    await waitFor("a plan", async () => (await stack.get(`/mission/${missionId}`)).scripts.length);
    await stack.post(`/mission/${missionId}/abort`);
    const { trials } = await stack.post("/trial", { missionId, policies: ["fastest"] });
    assert.ok(trials[0].makespan > points[0].seconds);

    const folder = temporaryFolder(t);
    const file = path.join(folder, "mission.json");
    fs.writeFileSync(file, JSON.stringify(await stack.get(`/mission/${missionId}/export`)));
    await stack.request("DELETE", `/mission/${missionId}`);
    const imported = await run("bandada", ["import", file, "--data", stack.data]);
    assert.equal(imported.code, 0, imported.stderr);
    const mission = await stack.get(`/mission/${missionId}`);
    assert.deepEqual([mission.protocol, mission.params.interval], ["transect", 5]);
    assert.deepEqual(work(mission.points), work(points));
  });

  test("names a path in the command's output, and counts its readings", async () => {
    const { stdout, stderr } = await cli("--protocol", "transect", "--path", "1 2", "--wait");
    assert.match(stdout, /^Path 1\t[\d.]+\tW\/m2\tirradiance\n/);
    assert.match(stderr, new RegExp(`Readings: ${stdout.match(/irradiance/g).length}. Shots: 0.`));
  });

  test("makes one mission of a retried request, whether it comes by HTTP, MQTT or command", async () => {
    const key = { "Idempotency-Key": "round 7" };
    const { json: first } = await stack.request(
      "POST",
      "/mission",
      { points: [2], linger: 300 },
      key,
    );
    await stack.publish("d112/request", '{"idempotencyKey":"round 7", "linger":300, "points":[2]}');
    const retried = await cli("2", "--linger", "300", "--idempotency-key", "round 7", "--wait");
    assert.match(retried.stdout, /^2\t[\d.]+\tW\/m2\n$/);
    assert.match(retried.stderr, /flies to point 2/);
    assert.equal((await stack.get("/mission")).missions[0].missionId, first.missionId);
    assert.equal((await stack.request("POST", "/mission", [3], key)).status, 409);
  });

  test("keeps a standing request going until a command over MQTT, and exports all of it", async (t) => {
    const listener = spawn("mosquitto_sub", ["-p", stack.mqttPort, "-t", "d112/mission/+"]);
    t.after(() => listener.kill());
    let heard = "";
    listener.stdout.on("data", (text) => (heard += text));

    await stack.publish(
      "d112/request",
      '{"points":[1,2],"every":5,"dwell":1,"idempotencyKey":"patrol"}',
    );
    const report = await waitFor("five readings", () =>
      heard
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .find((mission) => mission.idempotencyKey === "patrol" && mission.measurements.length >= 5),
    );
    const { missionId } = report;
    assert.equal(report.policy, "freshest");
    await stack.publish("d112/command", JSON.stringify({ command: "abort", missionId }));
    const mission = await stack.waitForMission(missionId, "aborted");

    await waitFor("a report with the points", () => /"state":"aborted".*"points":\[/.test(heard));

    const { measurements } = await stack.get(`/measurement?missionId=${missionId}`);
    assert.equal(measurements.length, mission.measurements.length);
    assert.deepEqual(
      {
        ...measurements[0],
        ...mission.measurements.find(({ time }) => time === measurements[0].time),
      },
      measurements[0],
    );
    const { scripts } = (await stack.get(`/mission/${missionId}/export`)).mission;
    assert.deepEqual(scripts, mission.scripts);
  });

  test("refuses a command that has lost its id, and does not take it to be for all", async (t) => {
    const client = await mqtt.connectAsync(stack.mqttUrl);
    t.after(() => client.endAsync());
    await client.subscribeAsync("d112/command/refused");
    const refusal = once(client, "message");
    await client.publishAsync("d112/command", '{"command":"hold","droneId":null}');

    assert.match(JSON.parse((await refusal)[1]).error.message, /missionId, droneId and "all"/);
    assert.ok((await stack.get("/drone")).drones.every(({ service }) => service !== "held"));
  });

  test("tries a past mission with the values that its points had", async () => {
    if (!(await stack.get("/point/1")).last) {
      await stack.post("/mission?wait=60", { points: [1], linger: 300 });
    }
    const { missionId, scripts } = await stack.post("/mission?wait=60", [1]);
    const { value } = scripts[0].conditions.readings[1];
    const text = `return function(vehicles, points)
      assert(points[1].value == ${value} and vehicles[1].cruise_height >= 40)
      return { [vehicles[1].id] = { 1 } }
    end`;
    const { trials } = await stack.post("/trial", { missionId, policies: [{ text }] });
    assert.deepEqual([trials[0].error, trials[0].makespan > 0], [undefined, true]);
    await stack.assertRefused("POST", "/trial", { missionId: 999 }, 404, /no mission 999/);
    await stack.assertRefused("POST", "/trial", { missionId, policies: ["swarm"] }, 400, /radio/);
  });

  test("names the cause of each bad option", async () => {
    for (const [terms, status, cause] of [
      [{ height: 500 }, 400, /height must be a number from 15 to 120/],
      [{ priority: 1.5 }, 400, /whole number/],
      [{ deadline: "2001-01-01T00:00:00Z" }, 400, /deadline has passed/],
      [{ every: "often" }, 400, /every must be a number/],
      [{ vehicles: [] }, 400, /at least one id/],
      [{ vehicles: [4] }, 404, /never heard from vehicle 4/],
      [{ replaces: 999 }, 404, /no mission 999/],
      [{ points: [{ latitude: 37 }] }, 400, /needs a latitude and a longitude/],
    ]) {
      await stack.assertRefused("POST", "/mission", { points: [1], ...terms }, status, cause);
    }
    assert.match((await cli("1,2")).stderr, /put spaces between points/);
    const late = await cli("30", "--deadline", "1", "--wait");
    assert.deepEqual([late.code, late.stdout], [1, "30\t-\tthe deadline passed.\n"]);
  });

  test("lists, checks, saves and removes scripts", async () => {
    const route = "/script/assign/mine";
    const { text } = await stack.get("/script/assign/nearest.lua");
    await stack.assertRefused("PUT", route, "\nreturn function(", 400, /mine.lua:2:/);
    assert.deepEqual(
      await stack.post(`${route}/check`, "return function(v)\n  return v.x.y\nend"),
      {
        ok: false,
        line: 2,
        message: "mine.lua:2: attempt to index a nil value (field 'x')",
      },
    );
    assert.deepEqual(await stack.post(`${route}/check`, text), { ok: true });
    assert.equal((await stack.request("PUT", route, text)).json.text, text);
    assert.deepEqual(
      (await stack.get("/script")).scripts.find(({ own }) => own),
      { kind: "assign", name: "mine", own: true, shipped: false },
    );
    await stack.assertRefused("PUT", "/script/assign/a.b", text, 400, /letters, digits/);
    await stack.assertRefused("GET", "/script/api/assign", undefined, 404, /kind must be/);
    assert.equal((await stack.request("DELETE", route)).status, 204);
    await stack.assertRefused("DELETE", "/script/assign/nearest", undefined, 404, /has no/);
  });

  test("keeps its slot, and flies on, while a policy loops inside a C function", async (t) => {
    t.after(() => stack.request("DELETE", "/script/assign/stuck"));
    await stack.post("/mission?wait=90", { points: [1, 2], linger: 600 });
    await stack.request(
      "PUT",
      "/script/assign/stuck",
      "return function()\n  string.rep('', 1 << 50)\nend",
    );
    const mission = await stack.post("/mission?wait=90", { points: [3], policy: "stuck" });
    // With less than a third of a core, the limit on elapsed time comes before the limit on CPU time.
    assert.match(
      eventsOf(mission),
      /stuck.lua(:2: ran for more than 5 s|: no answer within 15 s)[^]*Continues with fastest.lua/,
    );
    assert.doesNotMatch(eventsOf(mission), /silent|lost the link/);
    assert.equal(mission.measuredCount, 1);
  });

  test("does not guess between two servers", async (t) => {
    const other = await startStack("up");
    t.after(() => other.stop());
    const { code, stderr } = await run("bandada", ["request", "1"]);
    assert.equal(code, 2);
    assert.match(stderr, /choose with --data/);
  });

  test("shows a vehicle whose protocols are its own", async (t) => {
    t.after(server.stop); // vehicle 2 keeps the edited protocol
    const folder = path.join(stack.data, "vehicle-2/lua/protocols");
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "wait.lua"), "return function() end");
    await waitFor("the mismatch", async () => !(await stack.get("/drone/2")).scriptsMatch);
    assert.equal((await stack.get("/drone/1")).scriptsMatch, true);
    assert.match(
      (await run("bandada", ["fleet", "--data", stack.data])).stdout,
      /Vehicle 2.*protocols are not the ground's/,
    );
  });
});
