// Starts `bandada up` or `bandada sim` for a test, on free ports and in a folder of its own.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { replyChecker } from "./openapi.js";

export const checkout = fileURLToPath(new URL("../../..", import.meta.url));
const SANITIZER_REPORT = /Sanitizer|runtime error:/;

export const build = path.resolve(checkout, process.env.BANDADA_BUILD ?? "build");

/** The folder of outside test data, and the option that skips a test without it. */
export const testData = process.env.BANDADA_TEST_DATA;
export const needsTestData = { skip: !testData && "BANDADA_TEST_DATA is not set" };

export function program(name) {
  return path.join(build, "bin", name);
}

function removeFolder(folder) {
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** Removed when the test `t`, if one is given, ends. */
export function temporaryFolder(t, parent = os.tmpdir()) {
  const folder = fs.mkdtempSync(path.join(parent, "bandada-test-"));
  t?.after(() => removeFolder(folder));
  return folder;
}

/** Below the range that the kernel gives to outgoing connections, so that it stays free. */
export async function freePort() {
  const port = 10_000 + Math.floor(Math.random() * 5000);
  const server = net.createServer().listen(port, "127.0.0.1");
  const isFree = await once(server, "listening").then(
    () => true,
    () => false,
  );
  await new Promise((resolve) => server.close(resolve));
  return isFree ? port : freePort();
}

/** Runs one of our programs to its end: {code, stdout, stderr}. */
export async function run(name, args, input = "") {
  try {
    const running = promisify(execFile)(path.resolve(build, "bin", name), args, {
      timeout: 60_000,
    });
    running.child.stdin.on("error", () => {}).end(input);
    return { code: 0, ...(await running) };
  } catch (failure) {
    return { code: failure.code, stdout: failure.stdout, stderr: failure.stderr };
  }
}

/** The servers that are running, whose logs explain a wait that timed out. */
const stacks = new Set();

/** Calls `probe` until it returns something truthy, and returns that. */
export async function waitFor(what, probe, timeoutMs = Number(process.env.PATIENCE_MS ?? 90_000)) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const result = await probe();
    if (result) {
      return result;
    }
    if (Date.now() >= deadline) {
      const logs = [...stacks].map((stack) => stack.logs(25));
      assert.fail([`timed out waiting for ${what}`, ...logs].join("\n"));
    }
    await sleep(40);
  }
}

/** A process that has ended but has not been collected does not count. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

let checkReply;

class Stack {
  output = "";

  /** Sent with each request: a locked server's is an admin's token. */
  headers = {};

  constructor(
    command,
    args,
    { data, owned = !data, locked, env, command: bandada = program("bandada") },
  ) {
    this.ownsData = owned;
    // At twenty times real time, a sync that waits for other tests' writes would be a lost link.
    this.data = data ?? temporaryFolder(undefined, command === "sim" ? "/dev/shm" : undefined);
    const places = ["--data", this.data, "--http-port", "0"];
    const settings = path.join(this.data, "settings.ini");
    if (!fs.existsSync(settings) || !/^mqtt-port/m.test(fs.readFileSync(settings, "utf8"))) {
      places.push("--mqtt-port", "0");
    }
    const flags = [...(locked ? [] : ["--no-auth"]), ...places, ...args];
    this.process = spawn(bandada, [command, ...flags], { env });
    this.closed = once(this.process, "close").finally(() => stacks.delete(this));
    stacks.add(this);
    this.process.stdout.on("data", (text) => (this.output += text));
    this.process.stderr.on("data", (text) => (this.output += text));
  }

  async waitUntilReady() {
    [, this.url] = await waitFor("the ready line", () => {
      assert.equal(this.process.exitCode, null, `bandada ended:\n${this.output}`);
      return /^ready: (\S+)\n/m.exec(this.output);
    });
    this.mqttUrl = /mqtt:\/\/\S+/.exec(this.output)[0];
    this.mqttPort = Number(new URL(this.mqttUrl).port);
    if (this.url.startsWith("http")) {
      checkReply ??= replyChecker(await (await fetch(`${this.url}openapi.json`)).json());
    }
  }

  /** Runs a command of `bandada` on this server, and returns what it prints. */
  async cli(...args) {
    const { code, stdout, stderr } = await run("bandada", [...args, "--data", this.data]);
    assert.equal(code, 0, stderr);
    return stdout;
  }

  async token(role, name = role, ...flags) {
    return (await this.cli("token", "create", "--role", role, name, ...flags)).trim();
  }

  /** {status, headers, text, json}. A body that is not text or bytes is sent as JSON. */
  async request(method, route, body, headers = this.headers) {
    const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    const reply = await fetch(new URL(`.${route}`, this.url), {
      method,
      headers,
      body: raw ? body : JSON.stringify(body),
    });
    const text = await reply.text();
    const isJson = text && /json/.test(reply.headers.get("content-type"));
    const answer = {
      status: reply.status,
      headers: reply.headers,
      text,
      json: isJson ? JSON.parse(text) : undefined,
    };
    checkReply?.(method, route, answer);
    return answer;
  }

  /** These three return the reply's JSON, and fail the test on an error status. */
  get(route) {
    return this.#succeed("GET", route);
  }

  post(route, body) {
    return this.#succeed("POST", route, body);
  }

  patch(route, body) {
    return this.#succeed("PATCH", route, body);
  }

  async #succeed(method, route, body) {
    const reply = await this.request(method, route, body);
    assert.ok(reply.status < 300, `${method} ${route}: ${reply.status} ${reply.text}`);
    return reply.json;
  }

  async assertRefused(method, route, body, status, message) {
    const reply = await this.request(method, route, body);
    assert.equal(reply.status, status, `${method} ${route}: ${reply.text}`);
    assert.match(reply.json.error.code, /^[a-z_]+$/);
    assert.match(reply.json.error.message, message);
  }

  /** Publishes at QoS 1 with the real mosquitto_pub. */
  async publish(topic, payload, ...flags) {
    const broker = ["-h", "127.0.0.1", "-p", String(this.mqttPort), "-q", "1"];
    await promisify(execFile)("mosquitto_pub", [...broker, "-t", topic, "-m", payload, ...flags]);
  }

  /** How many messages ingest has dealt with since it started. */
  async ingested() {
    // /health leaves the counts out if ingest is too busy to answer within a second.
    const { stored, duplicates, rejected } = await waitFor("ingest's counts", async () => {
      const { ingest } = (await this.get("/health")).parts;
      return "stored" in ingest && ingest;
    });
    return stored + duplicates + rejected;
  }

  async publishAndWait(topic, payload, ...flags) {
    const before = await this.ingested();
    await this.publish(topic, payload, ...flags);
    await this.waitForIngested(before + 1);
  }

  waitForIngested(count) {
    return waitFor(
      `ingest to take ${count} messages`,
      async () => (await this.ingested()) >= count,
    );
  }

  waitUntilHealthy() {
    return waitFor("every part to be ready", async () => {
      const reply = await this.request("GET", "/health").catch(() => undefined);
      return reply?.json.status === "ok";
    });
  }

  waitForMission(missionId, state) {
    return waitFor(`mission ${missionId} to be ${state}`, async () => {
      const { json: mission } = await this.request("GET", `/mission/${missionId}`);
      return mission?.state === state && mission;
    });
  }

  /** The process id of a child such as "ground" or "vehicle-1"; undefined while it is down. */
  pid(name) {
    try {
      return Number(fs.readFileSync(path.join(this.data, "run", `${name}.pid`), "utf8"));
    } catch {
      return undefined;
    }
  }

  /** Kills a child outright, and waits until another process has its place. */
  async crash(name, signal = "SIGKILL") {
    const pid = this.pid(name);
    process.kill(pid, signal);
    await waitFor(`${name} to be restarted`, () => (this.pid(name) ?? pid) !== pid);
  }

  /** Every program's log: whole, or only its last `lines` lines. */
  logs(lines = Infinity) {
    const folder = path.join(this.data, "log");
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    const texts = names.map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
    return texts.flatMap((text) => text.split("\n").slice(-lines)).join("\n");
  }

  /** Ctrl-C. Fails the test unless all ends cleanly and no sanitizer has reported an error. */
  async stop({ keepData = false } = {}) {
    this.ownsData &&= !keepData;
    this.process.kill("SIGINT");
    const [code] = await this.closed;
    const said = this.output + this.logs();
    if (this.ownsData) {
      removeFolder(this.data);
    }
    assert.doesNotMatch(said, SANITIZER_REPORT);
    assert.equal(code, 0, said);
  }
}

export function bearer(token) {
  return { authorization: `Bearer ${token}` };
}

export function folderWithSettings(text) {
  const data = temporaryFolder();
  fs.writeFileSync(path.join(data, "settings.ini"), text, { mode: 0o600 });
  return data;
}

/** With sign-in, and these settings. It stops when the test `t`, if one is given, ends. */
export async function startLocked(t, command, args = [], settings = "") {
  const stack = await startStack(command, args, {
    data: folderWithSettings(settings),
    owned: true,
    locked: true,
  });
  t?.after(() => stack.stop());
  stack.headers = bearer(await stack.token("admin", "tests"));
  return stack;
}

/** `command` is "up" or "sim". A folder given as `data` is kept at the end, unless `owned`. */
export async function startStack(command, args = [], options = {}) {
  const stack = new Stack(command, args, options);
  try {
    await stack.waitUntilReady();
  } catch (failure) {
    stack.process.kill("SIGINT");
    throw failure;
  }
  return stack;
}
