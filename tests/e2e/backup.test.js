// Backups, and databases of other versions.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";

import { prepareFlood, sendFlood } from "./support/flood.js";
import { checkout, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const POLICY = "return function() return {} end\n";

/** Some bits of a gzip file only choose between two places that hold the same bytes. */
function withOneBitDamaged(archive, place = archive.length >> 1) {
  const damaged = Buffer.from(archive);
  damaged[place] ^= 1;
  try {
    gunzipSync(damaged);
  } catch {
    return damaged;
  }
  return withOneBitDamaged(archive, place + 1);
}

test("a backup under load is whole, and comes back on another machine", async (t) => {
  const folder = temporaryFolder(t);
  const [file, elsewhere] = ["all.tar.gz", "restored"].map((name) => path.join(folder, name));
  const stack = await startStack("up", ["--auto-register"]);
  t.after(() => stack.stop());
  await stack.request("PUT", "/script/assign/mine", POLICY);
  await stack.post("/point", { latitude: 37, longitude: -2 });
  await stack.post("/mission", { missionId: 9000, points: [1] });
  const token = await stack.token("viewer");

  // New tasks keep appearing, so a copy of one file alone would lack what the other names.
  const messages = Array.from({ length: 60_000 }, (_, index) => {
    const id = 1 + Math.floor(index / 200);
    return [`d112/telemetry/mission/1/task/${id}/drone/1`, `{"time":${1_700_000_000_000 + index}}`];
  });
  const flood = sendFlood(stack.mqttPort, prepareFlood(messages));
  await waitFor("the load", async () => (await stack.ingested()) > 0);
  const least = await stack.ingested();
  await stack.cli("backup", file);
  await flood;
  await stack.waitForIngested(messages.length);
  assert.equal(fs.statSync(file).mode & 0o077, 0);
  assert.match((await run("bandada", ["backup", file, "--data", stack.data])).stderr, /exists/);
  assert.match(
    (await run("bandada", ["restore", file, "--data", stack.data])).stderr,
    /stop the server first/,
  );

  const restore = (from) => run("bandada", ["restore", from, "--data", elsewhere]);
  assert.equal((await restore(file)).code, 0);
  assert.match((await restore(file)).stdout, /under replaced-/);
  fs.writeFileSync(`${file}.bad`, withOneBitDamaged(fs.readFileSync(file)));
  await waitFor("a new second", async () =>
    /nothing has changed/.test((await restore(`${file}.bad`)).stderr),
  );
  fs.writeFileSync(`${file}.cut`, fs.readFileSync(file).subarray(0, -100));
  assert.equal((await restore(`${file}.cut`)).code, 1);

  const copy = await startStack("up", [], { data: elsewhere, locked: true });
  try {
    copy.headers = { authorization: `Bearer ${token}` };
    const { telemetry } = await copy.get("/telemetry/mission/1");
    const { tasks } = await copy.get("/task");
    assert.ok(telemetry.length >= least);
    assert.ok(telemetry.every(({ time }, index) => time === 1_700_000_000_000 + index));
    assert.ok(tasks.at(-1).taskId >= telemetry.at(-1).taskId);
    assert.equal((await copy.get("/script/assign/mine")).text, POLICY);
    assert.equal((await copy.get("/mission/9000")).paused, true);
    assert.deepEqual(
      ...[stack, copy].map(({ data }) => fs.readFileSync(path.join(data, "fleet.key"))),
    );
  } finally {
    await copy.stop();
  }
});

function loadFixture(t, name) {
  const data = temporaryFolder(t);
  for (const database of ["fleet", "telemetry"]) {
    const input = fs.readFileSync(path.join(checkout, "tests/formats", name, `${database}.sql`));
    execFileSync("sqlite3", [path.join(data, `${database}.db`)], { input });
  }
  return data;
}

/** A later version may say more. */
const like = (value, model) =>
  typeof model === "object" && model && value
    ? Object.assign(
        Array.isArray(model) ? Array(value.length) : {},
        ...Object.keys(model).map((key) => ({ [key]: like(value[key], model[key]) })),
      )
    : value;

for (const name of fs
  .readdirSync(path.join(checkout, "tests/formats"))
  .filter((each) => /^\d+$/.test(each))) {
  test(`a database of format ${name} opens whole`, async (t) => {
    const replies = JSON.parse(
      fs.readFileSync(path.join(checkout, "tests/formats", name, "replies.json")),
    );
    const stack = await startStack("up", [], { data: loadFixture(t, name) });
    try {
      for (const [route, expected] of Object.entries(replies)) {
        assert.deepEqual(like(await stack.get(route), expected), expected, route);
      }
    } finally {
      await stack.stop();
    }
  });

  test(`the mission exports of format ${name} import whole`, async (t) => {
    const stack = await startStack("up", ["--no-ground"]);
    t.after(() => stack.stop());
    for (const id of [1, 200]) {
      const file = path.join(checkout, "tests/formats", name, `export-${id}.json`);
      const expected = JSON.parse(fs.readFileSync(file));
      const { code, stderr } = await run("bandada", ["import", file, "--data", stack.data]);
      assert.equal(code, 0, stderr);
      assert.deepEqual(like(await stack.get(`/mission/${id}/export`), expected), expected);
    }
  });
}

// Version 0.1.0 wrote this backup of a simulation while mission 2 was being flown.
test("a backup of format 1 is restored whole", async (t) => {
  const data = temporaryFolder(t);
  const file = path.join(checkout, "tests/formats/1/backup.tar.gz");
  const { code, stderr } = await run("bandada", ["restore", file, "--data", data]);
  assert.equal(code, 0, stderr);
  const stack = await startStack("up", ["--no-ground"], { data });
  try {
    const { mission, readings, telemetry } = await stack.get("/mission/1/export");
    assert.deepEqual([mission.state, mission.measurements.length], ["done", 2]);
    assert.deepEqual(
      readings.map(({ time, values }) => [time, values[0].value]),
      mission.measurements.map(({ time, value }) => [time, value]),
    );
    assert.ok(telemetry.length >= 184);
    assert.equal((await stack.get("/point/1")).last.value, 950);
    assert.equal((await stack.get("/mission/2")).paused, true);
  } finally {
    await stack.stop();
  }
});

for (const database of ["fleet.db", "telemetry.db"]) {
  test(`a ${database} from a newer version is refused, and left as it was`, async (t) => {
    const data = loadFixture(t, "1");
    const file = path.join(data, database);
    execFileSync("sqlite3", [file, "PRAGMA user_version = 99"]);
    const before = fs.readFileSync(file);
    const { code, stderr } = await run("bandada", [
      "up",
      "--no-ui",
      "--mqtt-port",
      "0",
      "--data",
      data,
    ]);
    assert.deepEqual([code, /has format 99/.test(stderr)], [1, true]);
    assert.ok(fs.readFileSync(file).equals(before));
  });
}
