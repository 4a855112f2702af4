// Flight commands, the audit log and long replies, while clients stall and fleet.db is locked.
// A stand-in takes the ground's socket, so that these tests see the API's share alone.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { openEvents } from "./support/events.js";
import { addOldMissions, lockFleet, readFleetSlowly, runSql, stall } from "./support/load.js";
import { bearer, program, startLocked, waitFor } from "./support/stack.js";

const PASSWORD = "correct horse battery";
const STOPS = ["/fleet/recall", "/drone/1/hold", "/drone/1/land", "/mission/1/abort"];
const BIG_LIST = "/mission?limit=10000";
const QUEUED_MISSION = 20_000;

let stack;
const ground = { calls: [], held: [], holds: () => false };

function answerAsGround(socket) {
  socket.on("error", () => {});
  socket.once("data", (line) => {
    const call = JSON.parse(line);
    const refusal = { error: { code: "unknown_drone", message: "no such drone" }, kind: 2 };
    const reply = call.arguments?.droneId === 404 ? refusal : { result: { ready: true } };
    const answer = () => socket.end(`${JSON.stringify(reply)}\n`);
    ground.calls.push(call);
    if (ground.holds(call)) {
      ground.held.push(answer);
    } else {
      answer();
    }
  });
}

function letGroundAnswer() {
  ground.holds = () => false;
  ground.held.splice(0).forEach((answer) => answer());
}

before(async () => {
  stack = await startLocked(undefined, "up", ["--no-ground"], "rate-limit = 0\n");
  ground.server = net.createServer(answerAsGround).listen(path.join(stack.data, "run/ground.sock"));
  await stack.post("/drone", { droneId: 1 });
  await stack.post("/user", { name: "root", role: "admin", password: PASSWORD });
  addOldMissions(stack, 10_000);
  runSql(
    stack,
    `INSERT INTO mission (id, state, requested_at) VALUES (${QUEUED_MISSION}, 'queued', 1);
     INSERT INTO mission_point (mission_id, point_id, ordinal, name, latitude, longitude, due_at)
     VALUES (${QUEUED_MISSION}, 1, 0, 'a', 41, -2, 0)`,
  );
});

after(async () => {
  ground.server.close();
  await stack.stop();
});

/** The stand-in's replies do not fit the API's schemas, so they bypass stack.request. */
async function call(method, route, headers = stack.headers, body = undefined) {
  const reply = await fetch(new URL(`.${route}`, stack.url), { method, headers, body });
  return { status: reply.status, json: await reply.json() };
}

async function assertFleetInHand(headers = stack.headers) {
  for (const route of [...STOPS, "/mission/1/pause"]) {
    assert.equal((await call("POST", route, headers)).status, 200, route);
  }
  assert.equal((await call("POST", "/drone/1/move", headers, "{}")).status, 200);
  assert.equal((await call("GET", "/drone", headers)).json.drones.length, 1);
  assert.equal((await call("GET", "/drone/1", headers)).json.droneId, 1);
  assert.equal((await call("GET", "/health", headers)).json.parts.fcgi.ready, true);
}

function stallMany(t, count, line, options) {
  const clients = Array.from({ length: count }, () => stall(stack, line, options));
  t.after(() => clients.forEach(({ socket }) => socket.destroy()));
  return clients;
}

async function assertSomeAreToldToRetry(clients, code) {
  const refused = await waitFor("a refusal", () => clients.find(({ status }) => status));
  assert.equal(refused.status, 503);
  assert.match(refused.head, /\r\nRetry-After: 1\r\n/);
  assert.match(refused.head, new RegExp(`"code":"${code}"`));
}

function threadCount() {
  return fs.readdirSync(`/proc/${stack.pid("fcgi")}/task`).length;
}

async function signIn(name) {
  const { userId } = await stack.post("/user", { name, role: "operator", password: PASSWORD });
  const reply = await stack.request("POST", "/session", { name, password: PASSWORD }, {});
  return { userId, headers: { cookie: reply.headers.get("set-cookie").split(";")[0] } };
}

test("clients that stop reading a long list delay no other request", async (t) => {
  const readers = stallMany(t, 17, `GET ${BIG_LIST}`);
  // nginx drops a stalled reader after a minute, which must not be what frees a thread.
  await waitFor("every list to start", () => readers.every(({ status }) => status === 200), 50_000);
  await assertFleetInHand();
  await stack.get("/site");
});

test("too many long polls are told to retry, and their threads end with them", async (t) => {
  const polls = stallMany(t, 70, `GET /mission/${QUEUED_MISSION}?wait=600`);
  await assertSomeAreToldToRetry(polls, "too_many_downloads");
  await assertFleetInHand();
  polls.forEach(({ socket }) => socket.destroy());
  await waitFor("the extra threads to end", () => threadCount() <= 21);
});

test("a burst waits its turn behind a locked database, and holds no thread", async (t) => {
  const unlock = await lockFleet(t, stack);
  const burst = stallMany(t, 300, "GET /site");
  await Promise.all(burst.map(({ socket }) => once(socket, "connect")));
  await assertFleetInHand();
  assert.equal(burst.filter(({ status }) => status).length, 0);
  assert.ok(threadCount() < 40);
  await unlock();
  await waitFor("the burst's replies", () => burst.every(({ status }) => status));
  assert.deepEqual([...new Set(burst.map(({ status }) => status))], [200]);
});

test("sign-ins beyond their queue are told to retry", async (t) => {
  const unlock = await lockFleet(t, stack);
  const body = JSON.stringify({ name: "nobody", password: PASSWORD });
  const signIns = stallMany(t, 140, "POST /session", { headers: {}, body });
  await assertSomeAreToldToRetry(signIns, "server_busy");
  await assertFleetInHand();
  await unlock();
});

test("slow uploads cannot take all of nginx's connections", async (t) => {
  const uploads = stallMany(t, 1820, "POST /mission", { length: 100 });
  await assertSomeAreToldToRetry(uploads, "server_busy");
  await assertFleetInHand();
});

test("a stop overtakes releases that wait for the ground, and they do not undo it", async (t) => {
  t.after(letGroundAnswer);
  ground.holds = (each) => each.arguments?.command === "release";
  const releases = Array.from({ length: 20 }, () => call("POST", "/fleet/release"));
  await waitFor("the first releases", () => ground.held.length === 4);
  await call("GET", "/health");
  await sleep(300);
  await assertFleetInHand();
  const callCount = ground.calls.length;
  letGroundAnswer();
  const refusals = (await Promise.all(releases)).filter(({ status }) => status !== 200);
  assert.deepEqual(
    refusals.map(({ json }) => json.error.code),
    Array(16).fill("overtaken"),
  );
  assert.equal(ground.calls.length, callCount);
  assert.equal((await call("POST", "/fleet/release")).status, 200);
});

test("a waiting release does not undo a stop that came right after it", async (t) => {
  t.after(letGroundAnswer);
  // On a busy machine the two can arrive in the other order, and the release then rightly counts.
  await waitFor("an overtaken release", async () => {
    ground.holds = (each) => each.arguments?.command === "release";
    const earlier = Array.from({ length: 4 }, () => call("POST", "/fleet/release"));
    await waitFor("a full lane", () => ground.held.length === 4);
    const release = call("POST", "/fleet/release");
    await sleep(3);
    await call("POST", "/fleet/recall");
    await sleep(50);
    letGroundAnswer();
    await Promise.all(earlier);
    return (await release).json.error?.code === "overtaken";
  });
});

test("while fleet.db is locked, new credentials work and revoked ones do not", async (t) => {
  const revoked = bearer(await stack.token("operator", "revoked"));
  const viewer = bearer(await stack.token("viewer"));
  const [left, demoted, fresh] = [await signIn("left"), await signIn("low"), await signIn("new")];
  await assertFleetInHand(revoked);
  await stack.request("DELETE", "/session", undefined, left.headers);
  await stack.patch(`/user/${demoted.userId}`, { role: "viewer" });
  await stack.cli("token", "revoke", "revoked");
  const unused = bearer(await stack.token("operator", "unused"));
  // This transaction is too large for its cache, so part of it is in the file, as an import's is.
  const unlock = await lockFleet(
    t,
    stack,
    `PRAGMA cache_size = 10; INSERT INTO mission (name, state, requested_at)
     SELECT name, state, requested_at FROM mission WHERE state = 'external'`,
  );

  await assertFleetInHand(unused);
  await assertFleetInHand(fresh.headers);
  for (const route of ["/fleet/recall", "/fleet/release"]) {
    const replies = [revoked, left.headers, viewer, demoted.headers].map((headers) =>
      call("POST", route, headers),
    );
    const statuses = (await Promise.all(replies)).map(({ status }) => status);
    assert.deepEqual(statuses, [401, 401, 403, 403]);
  }
  await unlock();
});

test("a half-written commit stops no recall, and is never taken for damage", async (t) => {
  const pageBytes = Number(runSql(stack, "PRAGMA page_size"));
  const tokenPage = runSql(stack, "SELECT rootpage FROM sqlite_schema WHERE name = 'token'");
  const unlock = await lockFleet(t, stack);
  const file = fs.openSync(path.join(stack.data, "fleet.db"), "r+");
  t.after(() => fs.closeSync(file));
  const recallWith = async (bytes, offset) => {
    const original = Buffer.alloc(bytes.length);
    fs.readSync(file, original, 0, bytes.length, offset);
    fs.writeSync(file, bytes, 0, bytes.length, offset);
    const reply = await call("POST", "/fleet/recall");
    fs.writeSync(file, original, 0, bytes.length, offset);
    return reply;
  };

  // A commit first raises the header's count of pages, and only then writes those pages.
  const PAGE_COUNT_AT = 28;
  assert.equal((await recallWith(Buffer.from([0, 1, 0, 0]), PAGE_COUNT_AT)).status, 200);
  const torn = await recallWith(Buffer.alloc(8), (tokenPage - 1) * pageBytes);
  assert.equal(torn.json.error.code, "database_busy");
  await unlock();
  assert.equal((await call("GET", "/health")).json.parts["fleet.db"], undefined);
});

test("a CGI program passes a recall on while fleet.db is locked", async (t) => {
  const unlock = await lockFleet(t, stack);
  const env = {
    BANDADA_DATA: stack.data,
    REQUEST_METHOD: "POST",
    PATH_INFO: "/fleet/recall",
    HTTP_AUTHORIZATION: stack.headers.authorization,
  };
  const { stdout } = await promisify(execFile)(program("bandada-fcgi"), { env });
  assert.match(stdout, /^Status: 200/);
  await unlock();
});

test("the ground audits an accepted command, and a refusal outlasts a lock", async (t) => {
  const unlock = await lockFleet(t, stack);
  assert.equal((await call("POST", "/drone/7/land")).status, 200);
  const { actor, address, action } = ground.calls.at(-1).arguments.audit;
  assert.deepEqual([actor, address, action], ["token tests", "127.0.0.1", "POST /drone/7/land"]);
  const sentAt = Date.now();
  assert.equal((await call("POST", "/drone/404/land")).status, 404);
  const answeredAt = Date.now();
  await sleep(100);
  await unlock();

  const { audits } = await stack.get("/audit?q=/drone/404/land");
  assert.deepEqual(
    audits.map(({ refusal }) => refusal),
    ["no such drone"],
  );
  assert.ok(audits[0].time >= sentAt && audits[0].time <= answeredAt);
  assert.deepEqual((await stack.get("/audit?q=/drone/7/land")).audits, []);
});

test("an entry that waits behind a long read lets other programs read", async (t) => {
  const endRead = await readFleetSlowly(t, stack);
  assert.equal((await call("POST", "/drone/404/hold")).status, 404);
  for (let i = 0; i < 6; i++) {
    await sleep(130);
    assert.equal(runSql(stack, "SELECT count(*) FROM revocation", 800), "1");
  }
  await endRead();
  await waitFor("the entry", async () => (await stack.get("/audit?q=/404/hold")).audits.length);
});

test("entries that the database refuses are kept, and stored as the API stops", async () => {
  const count = () => runSql(stack, "SELECT count(*) FROM audit WHERE detail LIKE '%kept%'");
  runSql(stack, "CREATE TRIGGER no BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'no'); END");
  await stack.post("/sensor", { name: "kept" });
  assert.equal(count(), "0");
  const restarted = stack.crash("fcgi", "SIGTERM");
  runSql(stack, "DROP TRIGGER no");
  await restarted;
  assert.equal(count(), "1");
  await stack.waitUntilHealthy();
});

test("a long poll ends when its token is revoked, or its session ends or expires", async () => {
  const [leaving, expiring] = [await signIn("leaving"), await signIn("expiring")];
  const token = bearer(await stack.token("viewer", "polling"));
  const route = `/mission/${QUEUED_MISSION}?wait=60`;
  const polls = [token, leaving.headers, expiring.headers].map((each) => call("GET", route, each));
  const stream = await openEvents(stack, "", expiring.headers);
  await sleep(200);

  runSql(stack, `UPDATE session SET expires_at = 1 WHERE user_id = ${expiring.userId}`);
  assert.equal((await polls[2]).status, 401);
  await waitFor("the stream to end", () => stream.reply.complete);
  await stack.request("DELETE", "/session", undefined, leaving.headers);
  assert.equal((await polls[1]).status, 401);
  await stack.cli("token", "revoke", "polling");
  assert.equal((await polls[0]).json.error.code, "bad_token");
});

test("a long reply is cut off when its caller's role is lowered", async (t) => {
  const { userId, headers } = await signIn("auditor");
  await stack.patch(`/user/${userId}`, { role: "admin" });
  runSql(
    stack,
    `INSERT INTO audit (actor, action, detail)
     SELECT printf('%.499c', 'x'), printf('%.499c', 'y'), printf('%.499c', 'z')
     FROM generate_series(1, 10000)`,
  );
  const [reader] = stallMany(t, 1, "GET /audit?limit=10000", { headers });
  await waitFor("the reply to start", () => reader.status === 200);
  await stack.patch(`/user/${userId}`, { role: "viewer" });
  const rest = Buffer.concat(await reader.socket.toArray());
  assert.match(String(rest.subarray(-300)), /"code":"role_needed"/);
});
