// Missions and lists that are too big for one page or one transaction.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { exportPieces } from "./support/big_export.js";
import { program, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const COUNT = 1800;
const POINTS = 600;
const TEXT = [...exportPieces(COUNT, POINTS)].join("");

function fileWith(t, content) {
  const file = path.join(temporaryFolder(t), "mission.json");
  fs.writeFileSync(file, content);
  return file;
}

function sql(stack, text) {
  const args = ["-cmd", ".timeout 30000", path.join(stack.data, "fleet.db"), text];
  return String(execFileSync("sqlite3", args)).trim();
}

async function start(t) {
  const stack = await startStack("up", ["--no-ground"]);
  t.after(() => stack.stop());
  return stack;
}

async function assertExportsWhole(stack) {
  assert.deepEqual(await stack.get("/mission/7/export"), JSON.parse(TEXT));
}

async function assertHidden(stack) {
  for (const route of ["/mission/7", "/mission/7/export", "/measurement?missionId=7"]) {
    await stack.assertRefused("GET", route, undefined, 404, /no mission 7/);
  }
  assert.deepEqual((await stack.get("/mission")).missions, []);
  assert.deepEqual((await stack.get("/task")).tasks, []);
  assert.deepEqual((await stack.get("/measurement")).measurements, []);
  assert.equal((await stack.get("/point/1")).last, undefined);
}

/** With ingest stopped, an import gets as far as its samples, and is then killed. */
async function killImport(stack, file) {
  process.kill(stack.pid("ingest"), "SIGSTOP");
  const child = spawn(program("bandada"), ["import", file, "--data", stack.data]);
  try {
    await waitFor("the events", () => sql(stack, "SELECT count(*) > 0 FROM mission_event") === "1");
  } finally {
    child.kill("SIGKILL");
    await once(child, "exit");
    process.kill(stack.pid("ingest"), "SIGCONT");
  }
}

function addFirstPoint(stack) {
  const { latitude, longitude } = JSON.parse(TEXT).mission.points[0];
  return stack.post("/point", { pointId: 1, latitude, longitude });
}

const ROWS_LEFT = `SELECT (SELECT count(*) FROM mission) + (SELECT count(*) FROM mission_point)
  + (SELECT count(*) FROM measurement) + (SELECT count(*) FROM mission_event WHERE code <> 'deleted')`;

test("a mission of many pages imports in any order of members, and is served whole", async (t) => {
  const stack = await start(t);
  const reverse = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const { mission, ...samples } = JSON.parse(TEXT);
  const backwards = `{"mission":${JSON.stringify(mission, reverse)},${JSON.stringify(samples).slice(1)}`;

  await stack.cli("import", fileWith(t, backwards));
  assert.match(await stack.cli("import", fileWith(t, TEXT)), /^Mission 7: 0 samples stored/);
  await assertExportsWhole(stack);
  assert.deepEqual(await stack.get("/mission/7"), {
    ...mission,
    measurements: mission.measurements.slice(-1000),
    events: mission.events.slice(-1000),
  });
  assert.equal((await stack.get("/measurement")).measurements.length, COUNT);
  assert.equal((await stack.get("/measurement?pointId=600")).measurements.length, COUNT / POINTS);
});

test("an import that is killed shows nothing, and running it again completes it", async (t) => {
  const stack = await start(t);
  const file = fileWith(t, TEXT);
  await addFirstPoint(stack);

  await killImport(stack, file);
  await assertHidden(stack);
  // As if it had been killed sooner, between two events that are alike.
  sql(stack, "DELETE FROM mission_event WHERE id > 701");
  await stack.cli("import", file);
  await assertExportsWhole(stack);
  assert.equal((await stack.get("/point/1")).last.missionId, 7);
});

test("what a killed import has left can be deleted", async (t) => {
  const stack = await start(t);

  await killImport(stack, fileWith(t, TEXT));
  const advice = /import has not finished.*DELETE \/mission\/7/;
  await stack.assertRefused("GET", "/mission/7", undefined, 404, advice);
  await stack.assertRefused("POST", "/mission", { missionId: 7 }, 409, advice);
  assert.equal((await stack.request("DELETE", "/mission/7")).status, 204);
  assert.equal(sql(stack, ROWS_LEFT), "0");
  assert.equal((await stack.request("DELETE", "/drone/4")).status, 204);
});

test("a deletion that was interrupted shows nothing, and ingest completes it", async (t) => {
  const stack = await start(t);
  await addFirstPoint(stack);
  await stack.cli("import", fileWith(t, TEXT));

  sql(stack, "UPDATE mission SET hidden = 'deleted'");
  await assertHidden(stack);
  await stack.crash("ingest");
  await waitFor("the rows to go", () => sql(stack, ROWS_LEFT) === "0");
});

test("a list that fails half-way is left open, and ends with the error", async (t) => {
  const stack = await start(t);
  await stack.cli("import", fileWith(t, TEXT));
  // The view fails at a row that is read after the first part of the reply has been sent.
  sql(
    stack,
    `ALTER TABLE mission_point RENAME TO stored;
     CREATE VIEW mission_point AS SELECT mission_id, point_id,
       iif(point_id = ${POINTS}, json(name), name) AS name FROM stored`,
  );
  const reply = await fetch(`${stack.url}measurement`);
  const lines = (await reply.text()).trim().split("\n");

  assert.equal(reply.status, 200);
  assert.ok(JSON.parse(lines.pop()).error);
  assert.throws(() => JSON.parse(lines.join("")), SyntaxError);
});

test("a fault anywhere in an export is named, and nothing is stored", async (t) => {
  const data = temporaryFolder(t);
  const last = (mission) => mission.measurements.at(-1);

  for (const [damage, fault] of [
    [(mission) => delete last(mission).position.height, /a measurement has no position.height/],
    [(mission) => (last(mission).value = "1,5"), /value of a measurement must be a number/],
    [(mission) => (last(mission).value = true), /value of a measurement must be a number/],
    [(mission) => (last(mission).pointId = 601), /point 601, which its mission does not list/],
    [(mission) => (last(mission).droneId = 9), /drone 9, which its mission does not list/],
    [(mission) => (mission.points.at(-1).pointId = 1), /point 1 is listed twice/],
    [(mission) => delete mission.events.at(-1).code, /an event has no code/],
    [(mission) => (mission.tasks[0].sensors = []), /sensor 5, which task 3 does not list/],
    [(mission) => (mission.missionId = "7"), /missionId.* must be a whole number/],
    [(mission) => (mission.state = "over"), /missing or wrong/],
  ]) {
    const damaged = JSON.parse(TEXT);
    damage(damaged.mission);
    const file = fileWith(t, JSON.stringify(damaged));
    const result = await run("bandada", ["import", file, "--data", data]);
    assert.equal(result.code, 1);
    assert.match(result.stderr, fault);
  }
  assert.equal(sql({ data }, `${ROWS_LEFT} + (SELECT count(*) FROM drone)`), "0");
});

test("a long list has each row once, and its cursor leads to the rest", async (t) => {
  const stack = await start(t);
  sql(
    stack,
    `INSERT INTO mission (id, state, requested_at)
     SELECT value, 'external', 1 + value / 7 FROM generate_series(1, 1000)`,
  );
  const first = await stack.get("/mission?limit=750");
  const rest = await stack.get(`/mission?limit=250&cursor=${first.next}`);

  assert.deepEqual(
    [...first.missions, ...rest.missions].map((mission) => mission.missionId),
    Array.from({ length: 1000 }, (_, index) => 1000 - index),
  );
  assert.equal(rest.next, undefined);
});

test("a big site is stored whole or not at all, and leaves no rows behind", async (t) => {
  const stack = await start(t);
  const rows = Array.from({ length: 2500 }, (_, index) => `H-${index},${37 + index / 1e5},-2.4`);
  const file = `name,lat,lon\n${rows.join("\n")}`;
  const crowded = Array.from({ length: 101 }, (_, index) => `\nC-${index},37.1,-2.4`).join("");
  const storedRows = () => Number(sql(stack, "SELECT count(*) FROM edition_point"));
  await stack.post("/point", { name: "first", latitude: 37.05, longitude: -2.4 });
  // What a killed import leaves: a draft.
  sql(
    stack,
    `UPDATE site SET last_edition = 1;
     INSERT INTO edition_point VALUES (1, 2, 'draft', 37, -2, NULL, NULL)`,
  );

  await stack.assertRefused("POST", "/point/import", file + crowded, 400, /at this one place/);
  assert.equal((await stack.post("/point/import?dryRun", file)).added, 2500);
  assert.equal((await stack.get("/site")).pointCount, 1);
  assert.equal((await stack.post("/point/import", file)).added, 2500);
  assert.equal((await stack.post("/point/import", file)).added, 0);
  assert.equal((await stack.get("/point/1")).name, "first");
  assert.equal((await stack.get("/point/2501")).name, "H-2499");
  assert.equal(storedRows(), 2501);

  assert.equal((await stack.request("DELETE", "/point?all")).status, 204);
  assert.equal(storedRows(), 0);
  assert.equal((await stack.post("/point", { latitude: 37, longitude: -2 })).pointId, 2502);
});
