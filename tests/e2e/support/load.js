// Clients and programs that get in a server's way.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import path from "node:path";

const PATIENT_MS = 60_000;

/** Runs SQL on the server's fleet.db, and returns what the sqlite3 shell prints. */
export function runSql(stack, sql, lockTimeoutMs = PATIENT_MS) {
  const file = path.join(stack.data, "fleet.db");
  const timeout = `.timeout ${lockTimeoutMs}`;
  return execFileSync("sqlite3", ["-cmd", timeout, file, sql], { encoding: "utf8" }).trim();
}

/** Adds finished missions with long names, so that a list of them is megabytes long. */
export function addOldMissions(stack, count) {
  runSql(
    stack,
    `INSERT INTO mission (name, state, requested_at)
     SELECT printf('%.190c %d', 'x', value), 'external', value FROM generate_series(1, ${count})`,
  );
}

async function holdTransaction(t, stack, sql) {
  const holder = spawn("sqlite3", [path.join(stack.data, "fleet.db")]);
  const ended = once(holder, "exit");
  t.after(() => holder.kill());
  holder.stdin.write(`.timeout ${PATIENT_MS}\n${sql};\n`);
  await once(holder.stdout, "data");
  return async () => {
    holder.stdin.end("ROLLBACK;\n");
    await ended;
  };
}

/** Locks fleet.db against readers and writers, and runs `sql`. The returned function undoes both. */
export function lockFleet(t, stack, sql = "") {
  return holdTransaction(t, stack, `BEGIN EXCLUSIVE; ${sql}; SELECT 'locked'`);
}

/** Begins a read of fleet.db, which keeps writers from committing. The returned function ends it. */
export function readFleetSlowly(t, stack) {
  return holdTransaction(t, stack, "BEGIN; SELECT count(*) FROM revocation");
}

/**
 * Sends a request, and reads only the start of the reply: {socket, head, status}. `head` and
 * `status` stay undefined until that start has come. A `length` above that of the body makes an
 * upload that never ends.
 */
export function stall(stack, line, options = {}) {
  const { headers = stack.headers, body = "", length = body.length } = options;
  const { port } = new URL(stack.url);
  const socket = net.connect(port, "127.0.0.1").on("error", () => {});
  const client = { socket };
  const all = {
    host: `127.0.0.1:${port}`,
    connection: "close",
    "content-length": length,
    ...headers,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`${line} HTTP/1.1\r\n${lines.join("")}\r\n${body}`);
  socket.once("data", (bytes) => {
    socket.pause();
    client.head = String(bytes.subarray(0, 2000));
    client.status = Number.parseInt(client.head.split(" ")[1]);
  });
  return client;
}
