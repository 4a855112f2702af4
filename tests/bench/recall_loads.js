// The loads under which recall.js gives its commands. A load resolves when it is over, to a remark
// or to nothing.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { addOldMissions, stall } from "../e2e/support/load.js";
import { MADE_UP_HOST, SlowDisk } from "../e2e/support/slow_disk.js";
import { bearer, program, startStack, temporaryFolder } from "../e2e/support/stack.js";

const MEASUREMENTS = 300_000;
const QUEUED_MISSIONS = 1000;
const SETTINGS = "rate-limit = 0\n";
const POINTS = 5000;
const SHORT_MS = 6000;
const DAY_MS = 24 * 3600_000;
const DEADLINE_AFTER_MS = 5000;
const TOGETHER_MS = 15_000;
const WRITERS = ["", "-ground", "-fcgi", "-ingest", "-vehicle"].map((end) => `bandada${end}`);

/** With all the loads together, one of these is imported, one exported and one deleted. */
const BIG_MISSIONS = [500_001, 500_002, 500_003];

const execute = promisify(execFile);

function writeExport(file, missionId) {
  const place = { latitude: 41.8, longitude: -2.6 };
  const measurements = Array.from({ length: MEASUREMENTS }, (_, index) => ({
    pointId: 1,
    droneId: 1,
    time: 1_700_000_000_000 + 1000 * index,
    magnitude: "irradiance",
    value: 500 + (index % 400),
    unit: "W/m2",
    position: { ...place, altitude: 1100, height: 40 },
  }));
  const mission = {
    missionId,
    uid: String(missionId).padStart(32, "0"),
    state: "done",
    policy: "fastest",
    requestedAt: 1_700_000_000_000,
    finishedAt: 1_701_000_000_000,
    tasks: [],
    points: [{ pointId: 1, name: "1", ...place }],
    measurements,
  };
  fs.writeFileSync(file, JSON.stringify({ version: 1, mission, telemetry: [], readings: [] }));
}

/** A locked simulation whose disk and resolver can be made to misbehave. */
export class LoadedServer {
  #cleanUps = [];
  #scope = { after: (cleanUp) => this.#cleanUps.unshift(cleanUp) };

  async start() {
    this.folder = temporaryFolder(this.#scope);
    const data = temporaryFolder(this.#scope, "/dev/shm");
    // Only a file system of our own can be filled.
    this.canFill = !spawnSync("mount", ["-t", "tmpfs", "-o", "size=4g,mode=700", "x", data]).status;
    if (this.canFill) {
      this.#scope.after(() => execute("umount", ["--lazy", data]));
    }
    fs.writeFileSync(path.join(data, "settings.ini"), SETTINGS, { mode: 0o600 });
    this.disk = new SlowDisk(this.#scope);
    this.stack = await startStack("sim", [], { data, locked: true, env: this.disk.env });
    this.#scope.after(() => this.stack.stop());
    this.stack.headers = bearer(await this.stack.token("admin", "bench"));
    await this.#giveBrokerAName();
  }

  /** A simulation takes no mqtt-host, but a ground that restarts reads the settings again. */
  async #giveBrokerAName() {
    const file = path.join(this.stack.data, "settings.ini");
    const key = fs.readFileSync(path.join(this.stack.data, "broker.key"), "utf8");
    const login = `mqtt-username = bandada\nmqtt-password = ${key}\n`;
    fs.appendFileSync(file, `mqtt-host = ${MADE_UP_HOST}\n${login}`);
    await this.stack.crash("ground", "SIGTERM");
    await this.stack.waitUntilHealthy();
    fs.writeFileSync(file, SETTINGS);
  }

  /** Call this before anything is timed, because it keeps this process busy. */
  prepareData() {
    addOldMissions(this.stack, 10_000);
    BIG_MISSIONS.forEach((id) => writeExport(path.join(this.folder, `${id}.json`), id));
  }

  async stop() {
    this.disk?.mend();
    for (const cleanUp of this.#cleanUps) {
      await cleanUp();
    }
  }

  /** The reply's body is dropped unparsed, so that this process stays free to time the radio. */
  async send(method, route, body) {
    const { headers, url } = this.stack;
    const reply = await fetch(new URL(`.${route}`, url), { method, headers, body });
    await reply.arrayBuffer();
    return reply.status;
  }

  #run(command, ...args) {
    return execute(command, args, { env: this.disk.env }).then(
      () => undefined,
      ({ stderr }) => assert.fail(stderr.trim().split("\n").at(-1)),
    );
  }

  #bandada(...args) {
    return this.#run(program("bandada"), ...args, "--data", this.stack.data);
  }

  async slowSyncs(ms = 2 * SHORT_MS) {
    WRITERS.forEach((name) => this.disk.set(name, "sync", 500));
    await sleep(ms);
    this.disk.mend();
  }

  /** The broker restarts, so that the ground has to look its name up again. */
  async hangingResolver(ms = SHORT_MS) {
    const before = this.disk.hits("bandada-ground", "lookup");
    this.disk.set("bandada-ground", "lookup", "block");
    await this.stack.crash("broker", "SIGTERM");
    await sleep(ms);
    this.disk.mend();
    return this.disk.hits("bandada-ground", "lookup") > before ? undefined : "NO lookup has hung";
  }

  async stalledReaders(ms = SHORT_MS) {
    const readers = Array.from({ length: 16 }, () => stall(this.stack, "GET /mission?limit=10000"));
    await sleep(ms);
    readers.forEach(({ socket }) => socket.destroy());
  }

  import(missionId = BIG_MISSIONS[0]) {
    return this.#bandada("import", path.join(this.folder, `${missionId}.json`));
  }

  async backup() {
    const file = path.join(this.folder, "backup.tar.gz");
    await this.#bandada("backup", file);
    fs.rmSync(file);
  }

  export(missionId = BIG_MISSIONS[0]) {
    const url = `${this.stack.url}mission/${missionId}/export`;
    const header = `Authorization: ${this.stack.headers.authorization}`;
    return this.#run("curl", "-fsS", "-o", "/dev/null", "-H", header, url);
  }

  async delete(missionId = BIG_MISSIONS[1]) {
    const status = await this.send("DELETE", `/mission/${missionId}`);
    assert.ok(status === 204, `the delete got ${status}`);
  }

  async fullDisk(ms = SHORT_MS) {
    if (!this.canFill) {
      return "the disk was NOT filled, because only root can mount one";
    }
    const resize = (size) => execute("mount", ["-o", `remount,size=${size}`, this.stack.data]);
    const ballast = path.join(this.stack.data, "ballast");
    const { blocks, bfree, bsize } = fs.statfsSync(this.stack.data);
    await resize((blocks - bfree) * bsize + 64 * 2 ** 20);
    // The ballast also takes the space that others give back meanwhile.
    const until = performance.now() + ms;
    while (performance.now() < until) {
      await fs.promises.appendFile(ballast, Buffer.alloc(2 ** 22)).catch(() => sleep(20));
    }
    fs.rmSync(ballast);
    await resize("4g");
    return undefined;
  }

  /** Queues the missions. Nobody knows how long that takes, so their deadline is then brought forward. */
  async #queueMissions() {
    const points = Array.from({ length: POINTS }, (_, index) => ({
      latitude: Number((this.centre.latitude + 1e-5 * (index % 70)).toFixed(6)),
      longitude: Number((this.centre.longitude + 1e-5 * Math.floor(index / 70)).toFixed(6)),
    }));
    const queue = async (wanted, deadline) => {
      // Only the held vehicle may fly them, so they stay in the queue.
      const body = JSON.stringify({ points, deadline, vehicles: [this.heldVehicle] });
      let count = 0;
      while (count < wanted && (await this.send("POST", "/mission", body)) === 201) {
        count++;
      }
      return count;
    };
    const distant = Date.now() + DAY_MS;
    const count = await queue(QUEUED_MISSIONS - 1, distant);
    const deadline = Date.now() + DEADLINE_AFTER_MS;
    const change = `UPDATE mission SET deadline = ${deadline} WHERE deadline = ${distant}`;
    await execute("sqlite3", [path.join(this.stack.data, "fleet.db"), ".timeout 5000", change]);
    // The last request makes the ground read the queue again.
    return { deadline, remark: `${count + (await queue(1, deadline))} were queued` };
  }

  /** Each of these sets a load up, and returns the load itself, which is then timed. */
  async prepareDelete() {
    await this.import(BIG_MISSIONS[1]);
    return () => this.delete();
  }

  async prepareDeadline() {
    const { deadline, remark } = await this.#queueMissions();
    await sleep(Math.max(0, deadline - Date.now() - 2000));
    return () => sleep(2000 + SHORT_MS, remark);
  }

  async prepareEverything() {
    await this.import(BIG_MISSIONS[1]);
    const deadline = await this.prepareDeadline();
    return async () => {
      // The full disk may make the other loads fail.
      const outcomes = await Promise.allSettled([
        deadline(),
        this.slowSyncs(TOGETHER_MS),
        this.hangingResolver(TOGETHER_MS),
        this.stalledReaders(TOGETHER_MS),
        this.import(BIG_MISSIONS[2]),
        this.backup(),
        this.export(),
        this.delete(),
        // The disk fills late, or the other loads would fail before they had begun.
        sleep(TOGETHER_MS - SHORT_MS).then(() => this.fullDisk()),
      ]);
      const remarks = outcomes.map(({ value, reason }) => value ?? reason?.message);
      return remarks.filter(Boolean).join("; ");
    };
  }
}
