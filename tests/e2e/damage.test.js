// A database that is damaged or has vanished is reported, and the manual's steps bring it back.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";

import { damagePage, sqlite } from "./support/damage.js";
import { DRONE_TOPIC, registerExample } from "./support/registry.js";
import { SlowDisk } from "./support/slow_disk.js";
import { checkout, program, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

const SAMPLES = 24_000; // the background check needs two reads to reach the middle
const T = 1_700_000_000_000;
const model = temporaryFolder();
const goodBackup = path.join(model, "good.tar.gz");

before(async () => {
  const stack = await startStack("up", ["--no-ground"], { data: path.join(model, "data") });
  try {
    await registerExample(stack);
    await stack.publishAndWait(DRONE_TOPIC, `{"time":${T}}`);
    await stack.publishAndWait(DRONE_TOPIC, `{"time":${T + SAMPLES - 1}}`);
  } finally {
    await stack.stop();
  }
  sqlite(
    path.join(stack.data, "telemetry.db"),
    `INSERT INTO sample SELECT stream_id, time + value, rank, members
     FROM sample, generate_series(1, ${SAMPLES - 2}) WHERE time = ${T}`,
  );
  const cameras = "SELECT value, 'Camera ' || value FROM generate_series(1, 2000)";
  sqlite(path.join(stack.data, "fleet.db"), `INSERT INTO camera (id, name) ${cameras}`);
  await stack.cli("backup", goodBackup);
});
after(() => fs.rmSync(model, { recursive: true }));

function usedFolder(t) {
  const data = temporaryFolder(t);
  execFileSync("cp", ["-a", `${model}/data/.`, data]);
  return data;
}

function bandada(data, ...args) {
  return run("bandada", [...args, "--data", data]);
}

function tryToStart(data) {
  return bandada(data, "up", "--no-ui", "--mqtt-port", "0");
}

async function withServer(data, use) {
  const stack = await startStack("up", ["--no-ground"], { data });
  try {
    await use(stack);
  } finally {
    await stack.stop();
  }
}

function waitForProblem(stack, part, problem) {
  return waitFor(`/health to say ${problem}`, async () => {
    const { status, parts } = await stack.get("/health");
    return status === "degraded" && problem.test(parts[part]?.problem);
  });
}

async function countSamples(stack) {
  return (await stack.get("/telemetry/task/1")).telemetry.length;
}

/** Runs the manual's own commands. As in a terminal, an error does not stop them. */
function salvage(data, database) {
  const page = fs.readFileSync(path.join(checkout, "docs/hosting.md"), "utf8");
  const [, commands] = /```sh\n(db=fleet\.db\n[^`]*)```/.exec(page);
  const script = commands.replace("fleet.db", database);
  return execFileSync("sh", ["-c", script], { cwd: data, encoding: "utf8", stdio: "pipe" });
}

for (const [database, name] of [
  ["fleet.db", "camera"],
  ["telemetry.db", "sample"],
]) {
  test(`damage to ${database} stops a backup, and leaves no file`, async (t) => {
    const [data, target] = [usedFolder(t), temporaryFolder(t)];
    damagePage(path.join(data, database), name);
    for (const file of [path.join(target, "backup.tar.gz"), "-"]) {
      const { code, stdout, stderr } = await bandada(data, "backup", file);
      assert.deepEqual([code, stdout], [1, ""]);
      assert.match(stderr, new RegExp(`no backup was made: ${database} is damaged`));
    }
    assert.deepEqual(fs.readdirSync(target), []);
  });

  test(`damage to ${database} that nobody reads is reported until it is salvaged`, async (t) => {
    const data = usedFolder(t);
    damagePage(path.join(data, database), name);
    await withServer(data, async (stack) => {
      await waitForProblem(stack, database, /is damaged/);
      const gauge = `bandada_database_sound{database="${path.parse(database).name}"} 0`;
      assert.ok((await stack.request("GET", "/metrics")).text.includes(gauge));
      const { code, stdout } = await bandada(data, "doctor");
      assert.equal(code, 1);
      assert.match(stdout, new RegExp(`FAIL +${database} is damaged`));
    });

    assert.equal(salvage(data, database), "ok\n");
    await withServer(data, async (stack) => {
      assert.equal((await stack.get("/health")).status, "ok");
      assert.equal((await stack.get("/drone/25")).name, "Lark");
      assert.equal((await stack.get("/camera/2000")).name, "Camera 2000");
      const kept = await countSamples(stack);
      assert.ok(kept > SAMPLES - 500);
      await stack.publishAndWait(DRONE_TOPIC, `{"time":${T - 1}}`);
      assert.equal(await countSamples(stack), kept + 1);
      assert.match((await bandada(data, "doctor")).stdout, new RegExp(`ok +${database} shows no`));
    });
  });
}

test("an index that disagrees with its table stops a backup and a restore alike", async (t) => {
  const data = usedFolder(t);
  sqlite(
    path.join(data, "fleet.db"),
    `PRAGMA writable_schema = ON;
     UPDATE sqlite_schema SET sql = replace(sql, '(drone_id', '(mission_id')
     WHERE name = 'task_by_drone'`,
  );
  assert.match((await bandada(data, "backup", "-")).stderr, /fleet\.db is damaged.*task_by_drone/);
  execFileSync("tar", ["-czf", "own.tar.gz", "fleet.db", "telemetry.db"], { cwd: data });
  const { stderr } = await bandada(temporaryFolder(t), "restore", path.join(data, "own.tar.gz"));
  assert.match(stderr, /nothing has changed.*fleet\.db is damaged.*task_by_drone/);
});

test("damage that a request meets is reported at once, until a restore", async (t) => {
  const data = usedFolder(t);
  await withServer(data, async (stack) => {
    await waitFor("the background check", () => /telemetry\.db shows no/.test(stack.logs()));
    damagePage(path.join(data, "fleet.db"), "camera");
    await stack.assertRefused("GET", "/camera?limit=2000", undefined, 500, /fleet\.db is damaged/);
    assert.equal((await stack.get("/health")).parts["fleet.db"].ready, false);
  });
  assert.equal((await bandada(data, "restore", goodBackup)).code, 0);
  await withServer(data, async (stack) => {
    assert.equal((await stack.get("/health")).status, "ok");
    assert.equal(await countSamples(stack), SAMPLES);
  });
});

test("damage that is repaired in place stops being reported", async (t) => {
  const data = usedFolder(t);
  const file = path.join(data, "telemetry.db");
  damagePage(file, "sample");
  assert.match((await bandada(data, "doctor")).stdout, /telemetry\.db is damaged/);
  fs.copyFileSync(path.join(model, "data/telemetry.db"), file);
  await withServer(data, (stack) => stack.waitUntilHealthy());
});

test("a backup is consistent although fleet.db changes while it is copied", async (t) => {
  const data = usedFolder(t);
  const file = path.join(data, "fleet.db");
  sqlite(
    file,
    `CREATE TABLE filler (id INTEGER PRIMARY KEY, turn, bytes);
     INSERT INTO filler SELECT value, 0, zeroblob(2000) FROM generate_series(1, 500)`,
  );
  // With so small a cache, only a part of the change reaches the file before the commit.
  const writer = spawn("sqlite3", [file]);
  t.after(() => writer.kill());
  writer.stdin.write(
    "PRAGMA cache_size = 20; BEGIN EXCLUSIVE; UPDATE filler SET turn = 1; SELECT 'changed';\n",
  );
  await once(writer.stdout, "data");
  const backup = bandada(data, "backup", path.join(data, "busy.tar.gz"));
  const sizeOf = (name) => fs.statSync(name, { throwIfNoEntry: false })?.size;
  await waitFor(
    "a copy to be made without the lock",
    () => sizeOf(path.join(data, "run/stage/fleet.db")) === sizeOf(file),
  );
  writer.stdin.end("COMMIT;\n");
  const { code, stderr } = await backup;
  assert.equal(code, 0, stderr);

  const copy = temporaryFolder(t);
  assert.equal((await bandada(copy, "restore", path.join(data, "busy.tar.gz"))).code, 0);
  const turns = "SELECT count(DISTINCT turn), min(turn) > 0 FROM filler";
  assert.equal(sqlite(path.join(copy, "fleet.db"), turns), "1|1");
});

test("a backup that is killed leaves nothing under its name", async (t) => {
  const [data, target] = [usedFolder(t), temporaryFolder(t)];
  const holder = spawn("sqlite3", [path.join(data, "fleet.db")]);
  t.after(() => holder.kill());
  holder.stdin.write("BEGIN EXCLUSIVE; SELECT 'locked';\n");
  await once(holder.stdout, "data");

  const args = ["backup", path.join(target, "backup.tar.gz"), "--data", data];
  const backup = spawn(program("bandada"), args, { detached: true });
  await waitFor("the backup to begin", () => fs.readdirSync(target).length > 0);
  process.kill(-backup.pid, "SIGKILL");
  await once(backup, "close");
  assert.match(String(fs.readdirSync(target)), /^backup\.tar\.gz\.unfinished-\w+$/);
});

test("a backup can be written to a disk that has no hard links", (t) => {
  const [data, target, disk] = [usedFolder(t), temporaryFolder(t), new SlowDisk(t)];
  disk.set("bandada", "link", "fail");
  const args = ["backup", path.join(target, "backup.tar.gz"), "--data", data];
  execFileSync(program("bandada"), args, { env: disk.env });
  assert.ok(disk.hits("bandada", "link") > 0);
  assert.deepEqual(fs.readdirSync(target), ["backup.tar.gz"]);
});

test("salvaging twice keeps the damaged original", (t) => {
  const data = usedFolder(t);
  damagePage(path.join(data, "fleet.db"), "camera");
  const original = fs.readFileSync(path.join(data, "fleet.db"));
  salvage(data, "fleet.db");
  salvage(data, "fleet.db");
  const kept = fs.readdirSync(data).filter((name) => name.startsWith("damaged-"));
  assert.ok(kept.some((name) => original.equals(fs.readFileSync(`${data}/${name}/fleet.db`))));
});

test("salvaging nothing is not reported as a success", (t) => {
  const data = usedFolder(t);
  fs.writeFileSync(path.join(data, "fleet.db"), Buffer.alloc(100, 0x55), { flag: "r+" });
  assert.throws(() => salvage(data, "fleet.db"), { stdout: "", stderr: /Nothing was salvaged/ });
});

test("doctor blames a lock on its holder, and sees that the server is running", async (t) => {
  const data = usedFolder(t);
  await withServer(data, async () => {
    const holder = spawn("sqlite3", ["-cmd", ".timeout 10000", path.join(data, "fleet.db")]);
    try {
      holder.stdin.write("BEGIN EXCLUSIVE; SELECT 'locked';\n");
      await once(holder.stdout, "data");
      const { code, stdout } = await bandada(data, "doctor");
      assert.equal(code, 1);
      assert.match(stdout, /fleet\.db is locked.*\s+Close the program that holds the lock/);
      assert.match(stdout, /the server runs without bandada-ground/);
      assert.doesNotMatch(stdout, /restore|Start the server/);
    } finally {
      holder.kill();
    }
  });
});

function removeNotes(data) {
  ["fleet.db-created", "telemetry.db-created"].forEach((name) => fs.rmSync(path.join(data, name)));
}

test("every program refuses a used folder whose fleet.db has vanished", async (t) => {
  const data = usedFolder(t);
  const file = path.join(data, "fleet.db");
  fs.rmSync(file);
  for (const attempt of [
    () => tryToStart(data),
    () => bandada(data, "sim", "--no-ui", "--mqtt-port", "0"),
    () => bandada(data, "token", "create", "--role", "viewer", "anna"),
    () => bandada(data, "backup", "-"),
    () => bandada(data, "doctor"),
    () => run("bandada-ingest", ["--offline", "--data", data]),
    () => run("bandada-ground", ["--mqtt-port", "1", "--data", data]),
  ]) {
    const { code, stdout, stderr } = await attempt();
    assert.match(stdout + stderr, /fleet\.db is missing.*bandada restore.*new data folder/);
    assert.deepEqual([code, fs.existsSync(file)], [1, false], String(attempt));
  }
  assert.equal((await bandada(data, "restore", goodBackup)).code, 0);
  await withServer(data, async (stack) => assert.equal(await countSamples(stack), SAMPLES));
});

for (const database of ["fleet.db", "telemetry.db"]) {
  test(`an empty ${database} is refused in a folder that version 0.1.0 used`, async (t) => {
    const data = usedFolder(t);
    removeNotes(data);
    fs.truncateSync(path.join(data, database));
    const { code, stderr } = await tryToStart(data);
    assert.match(stderr, new RegExp(`${database} is empty`));
    assert.deepEqual([code, fs.statSync(path.join(data, database)).size], [1, 0]);
  });
}

test("the history is given up by deleting telemetry.db together with its note", async (t) => {
  const data = usedFolder(t);
  removeNotes(data);
  fs.rmSync(path.join(data, "telemetry.db"));
  assert.match((await tryToStart(data)).stderr, /telemetry\.db is missing.*delete telemetry\.db\*/);
  execFileSync("sh", ["-c", "rm telemetry.db*"], { cwd: data });
  await withServer(data, async (stack) => assert.equal(await countSamples(stack), 0));
});

test("a first start that was killed half-way is no used folder", async (t) => {
  const data = temporaryFolder(t);
  ["fleet.db", "fleet.db-journal"].forEach((name) => fs.writeFileSync(path.join(data, name), ""));
  await withServer(data, registerExample);
});

test("a database that vanishes under a running server accepts nothing", async (t) => {
  const data = usedFolder(t);
  const move = (from, to) => fs.renameSync(path.join(data, from), path.join(data, to));
  await withServer(data, async (stack) => {
    move("fleet.db", "away");
    await waitForProblem(stack, "fleet.db", /is missing/);
    await stack.assertRefused("POST", "/drone", { droneId: 26 }, 503, /fleet\.db is missing/);
    assert.ok(!fs.existsSync(path.join(data, "fleet.db")));
    move("away", "fleet.db");

    move("telemetry.db", "away");
    await stack.publish(DRONE_TOPIC, `{"time":${T - 1}}`);
    await waitForProblem(stack, "ingest", /telemetry\.db is missing/);
    move("away", "telemetry.db");
    await stack.waitUntilHealthy();
    assert.equal(await countSamples(stack), SAMPLES + 1);
  });
});
