// Bringing a data folder of format 1 up to date.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { checkout, run, temporaryFolder } from "./support/stack.js";

function oldFolder(t) {
  const data = temporaryFolder(t);
  const input = fs.readFileSync(path.join(checkout, "tests/formats/1/fleet.sql"));
  execFileSync("sqlite3", [path.join(data, "fleet.db")], { input });
  return data;
}

const ask = (data, sql) =>
  execFileSync("sqlite3", [path.join(data, "fleet.db"), sql], { encoding: "utf8" }).trim();

const listTokens = (data) => run("bandada", ["token", "list", "--data", data]);

test("programs that start at once on an old folder all open it", async (t) => {
  const data = oldFolder(t);
  const lastTimes = ask(data, "SELECT measured_at FROM mission_point_state");
  for (const { code, stderr } of await Promise.all(Array(6).fill(data).map(listTokens))) {
    assert.equal(code, 0, stderr);
  }
  assert.match(lastTimes, /\d/);
  assert.equal(ask(data, "SELECT last_time FROM mission_point"), lastTimes);
  assert.equal(ask(data, "PRAGMA integrity_check; PRAGMA foreign_key_check"), "ok");
  assert.ok(!fs.existsSync(path.join(data, "fleet.db-migration")));
});

test("an old site keeps its heights, and is not taken to be flat", async (t) => {
  const data = oldFolder(t);
  ask(data, "UPDATE point SET height = 35 WHERE id = 4");
  const site = async (...args) => (await run("bandada", ["site", ...args, "--data", data])).stdout;
  assert.match(await site(), /terrain +unknown/);
  assert.match(await site("points"), /A4, at 35 m\n/);
  assert.match(await site("flat"), /terrain +flat[^]*30 points/);
});

test("a program waits for a migration that outlasts the database's lock timeout", async (t) => {
  const data = oldFolder(t);
  const migrator = spawn("flock", ["fleet.db-migration", "sqlite3", "fleet.db"], { cwd: data });
  t.after(() => migrator.stdin.end());
  migrator.stdin.write("BEGIN EXCLUSIVE; SELECT 'locked';\n");
  await once(migrator.stdout, "data");

  const listing = listTokens(data);
  await setTimeout(6000); // the timeout is 5 s
  migrator.stdin.end();
  const { code, stderr } = await listing;
  assert.equal(code, 0, stderr);
});
