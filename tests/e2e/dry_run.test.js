// Dry runs of protocols, from the command line and over HTTP.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { bearer, run, startLocked, temporaryFolder } from "./support/stack.js";

/** The first line of `body` is line 5 of the file. */
function protocolWith(description, body) {
  return `local flight = require("lib.flight")
return { ${description}
  fly = function(order)
    flight.go_to(order)
    ${body}
  end }`;
}

const READ = "vehicle.report(vehicle.read('irradiance'))";

async function dryRun(...words) {
  const { code, stdout, stderr } = await run("bandada", ["dry-run", "--json", ...words]);
  assert.ok(stdout, stderr);
  const result = JSON.parse(stdout);
  assert.equal(code, result.outcome === "done" ? 0 : 1);
  return result;
}

function dryRunDraft(t, text, ...words) {
  const file = path.join(temporaryFolder(t), "mine.lua");
  fs.writeFileSync(file, text);
  return dryRun(file, ...words);
}

test("a dry run gives the space, the track, the readings, the prints and both times", async (t) => {
  const text = protocolWith(
    `seconds = 4, space = { radius = 12, low = 25 }, needs = { magnitudes = { "wind" } },
     params = { { name = "low", type = "number" } },`.replace("\n", ""),
    `print("down to", order.params.low, "\\255")
     flight.fly_to(flight.offset(order.target, 10, 0, order.params.low))
     vehicle.sleep(20)
     vehicle.report(vehicle.read({ "irradiance", "wind" }))`,
  );
  const result = await dryRunDraft(t, text, "--param", "low=26");
  const [{ space, seconds, declaredSeconds, doneAt }] = result.orders;
  const atEnd = result.track.find(({ time }) => time >= doneAt);

  assert.equal(result.outcome, "done");
  assert.deepEqual([space.radius, space.low, space.high, declaredSeconds], [12, 25, 40, 4]);
  assert.ok(seconds > 25 && seconds < 45, `${seconds} s`);
  assert.ok(Math.abs(atEnd.height - 26) < 1, `${atEnd.height} m`);
  assert.ok(Math.abs((atEnd.latitude - space.path[0].latitude) * 111_000 - 10) < 1);
  assert.ok(result.track.at(-1).height < 0.5, "the vehicle has landed");
  assert.deepEqual(
    result.printed.map(({ file, line, text }) => [file, line, text]),
    [["mine.lua", 5, "down to 26 ?"]],
  );
  assert.deepEqual(
    result.measurements.map(({ magnitude, unit }) => `${magnitude} ${unit}`),
    ["irradiance W/m2", "wind stand-in"],
  );
  assert.deepEqual(await dryRunDraft(t, text, "--param", "low=26"), result, "it is repeatable");
});

test("the summary names a needed magnitude that has only a stand-in", async (t) => {
  const file = path.join(temporaryFolder(t), "mine.lua");
  fs.writeFileSync(file, protocolWith('needs = { magnitudes = { "iradiance" } },', READ));
  const { stdout } = await run("bandada", ["dry-run", file]);
  assert.match(stdout, /no sensor for 'iradiance', so a stand-in/);
});

test("a fault is given with the line of the protocol's own file", async (t) => {
  const faults = [
    [`${READ} error("${"long ".repeat(30)}end")`, /long end$/, 1],
    ["flight.fly_to(flight.offset(order.target, 50, 0))", /space/, 0],
    ["while true do end", /instructions/, 0],
    ["local a = = 1", /unexpected symbol/, 0],
  ];
  for (const [body, message, readingCount] of faults) {
    const { outcome, error, measurements } = await dryRunDraft(t, protocolWith("", body));
    assert.match(error.message, message);
    assert.deepEqual(
      [outcome, error.protocolLine, measurements.length],
      ["failed", 5, readingCount],
    );
  }
});

test("a protocol that returns without flying fails, and has never arrived", async (t) => {
  const { orders, outcome, error } = await dryRunDraft(t, "return function() end");
  assert.equal(outcome, "failed");
  assert.match(error.message, /ended before it reached its point/);
  assert.deepEqual([orders[0].arrivedAt, orders[0].seconds], [undefined, undefined]);
});

test("a survey shoots over the sample area, with shared heights too", async () => {
  const result = await dryRun("survey", "--sample", "area", "--share-heights");
  assert.deepEqual([result.outcome, result.shareHeights], ["done", true]);
  assert.ok(result.shots.length > 10, `${result.shots.length} shots`);
});

test("work for more than one battery stops after the first landing", async (t) => {
  const data = temporaryFolder(t);
  fs.writeFileSync(path.join(data, "settings.ini"), "endurance = 400\n", { mode: 0o600 });
  const points = ["37.0950,-2.36", "37.0952,-2.36", "37.0954,-2.36"];
  const flags = ["--pad", "37.0945,-2.36", "--dwell", "100", "--data", data];
  const { outcome, error, measurements } = await dryRun("measure", ...points, ...flags);

  assert.equal(outcome, "stopped");
  assert.match(error.message, /one battery/);
  assert.ok(measurements.length === 1 || measurements.length === 2);
  assert.deepEqual(fs.readdirSync(data), ["settings.ini"]);
});

test("a server flies a draft over its own site, for an admin, and stores nothing", async (t) => {
  const stack = await startLocked(t, "up", ["--no-ground"]);
  const operator = bearer(await stack.token("operator"));
  const statusOf = async (body) => (await stack.request("POST", "/dry-run", body, operator)).status;
  const draft = { protocol: "mine", text: protocolWith("", READ), points: ["Mast"] };
  const tower = { latitude: 41.001, longitude: 2 };

  await stack.post("/point", { name: "Mast", latitude: 41.002, longitude: 2 });
  await stack.assertRefused("POST", "/dry-run", draft, 400, /no pad/);
  await stack.post("/pad", { padId: 3, latitude: 41, longitude: 2 });
  await stack.post("/area", { kind: "keep-out", name: "Tower", ...tower, radius: 30 });
  const { outcome, track, orders } = await stack.post("/dry-run", draft);
  const metresFromTower = ({ latitude, longitude }) =>
    Math.hypot((latitude - tower.latitude) * 111_050, (longitude - tower.longitude) * 84_130);

  assert.deepEqual([outcome, orders[0].name], ["done", "Mast"]);
  assert.ok(Math.min(...track.map(metresFromTower)) > 30);
  assert.deepEqual((await stack.get("/mission")).missions, []);
  assert.deepEqual((await stack.get("/drone")).drones, []);
  assert.equal((await stack.request("GET", "/script/protocols/mine")).status, 404);
  assert.deepEqual([await statusOf(draft), await statusOf({ protocol: "measure" })], [403, 200]);

  for (const [body, message] of [
    [{ protocol: "profile", params: { step: 0 } }, /step/],
    [{ protocol: "../x", text: "return 1" }, /name/],
    [{ protocol: "land" }, /no protocol 'land'/],
    [{ sample: "point", points: [1] }, /either a sample/],
    [{ every: 10 }, /every/],
  ]) {
    await stack.assertRefused("POST", "/dry-run", body, 400, message);
  }
});
