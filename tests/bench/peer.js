// node peer.js DATABASE MQTT_PORT: the service that a user would otherwise write, tuned. It checks a
// registry in memory, batches, syncs fully, and acknowledges early. It prints its HTTP port.
import { once } from "node:events";
import http from "node:http";
import Database from "better-sqlite3";
import mqtt from "mqtt";

const [file, mqttPort] = process.argv.slice(2);
const db = new Database(file);
db.pragma("journal_mode = WAL");
db.pragma("synchronous = FULL");
db.pragma("cache_size = -64000");
db.exec(`CREATE TABLE IF NOT EXISTS sample (
  task INTEGER, time INTEGER, mission INTEGER, drone INTEGER, battery REAL,
  latitude REAL, longitude REAL, altitude REAL, roll REAL, pitch REAL, yaw REAL, x REAL, y REAL, z REAL,
  PRIMARY KEY (task, time)) WITHOUT ROWID`);

const droneOfTask = new Map(Array.from({ length: 1000 }, (_, index) => [index + 1, index + 1]));
const insert = db.prepare(`INSERT OR IGNORE INTO sample VALUES (${Array(14).fill("?")})`);
const insertAll = db.transaction((rows) => rows.forEach((row) => insert.run(row)));
let pending = [];
let stored = 0;

function commit() {
  insertAll(pending.sort((a, b) => a[0] - b[0])); // a task at a time, as ours does
  stored += pending.length;
  pending = [];
}

function receive(topic, payload) {
  const [, , , mission, , task, , drone] = topic.split("/").map(Number);
  const { time, battery, position: p, attitude: a, speed: s } = JSON.parse(payload);
  if (droneOfTask.get(task) === drone) {
    pending.push([
      task,
      time,
      mission,
      drone,
      battery,
      p.latitude,
      p.longitude,
      p.altitude,
      a.roll,
      a.pitch,
      a.yaw,
      s.x,
      s.y,
      s.z,
    ]);
    if (pending.length === 1) {
      setTimeout(commit, 250);
    }
  }
}

// SQLite's own JSON is faster here than objects and JSON.stringify, and than template strings.
const page = db.prepare(`SELECT max(time) AS last, group_concat(json_object(
    'missionId', mission, 'taskId', task, 'droneId', drone, 'time', time, 'battery', battery,
    'position', json_object('latitude', latitude, 'longitude', longitude, 'altitude', altitude),
    'attitude', json_object('roll', roll, 'pitch', pitch, 'yaw', yaw),
    'speed', json_object('x', x, 'y', y, 'z', z)), ',\n') AS rows
  FROM (SELECT * FROM sample WHERE task = ? AND time > ? ORDER BY time LIMIT 2000)`);

async function sendHistory(task, reply) {
  reply.write('{"telemetry":[');
  for (let after = -1, found; (found = page.get(task, after)).rows; after = found.last) {
    if (!reply.write((after < 0 ? "\n" : ",\n") + found.rows)) {
      await once(reply, "drain");
    }
  }
  reply.end("]}\n");
}

const client = await mqtt.connectAsync(`mqtt://127.0.0.1:${mqttPort}`, {
  protocolVersion: 5,
  properties: { receiveMaximum: 32768 },
});
client.on("message", receive);
await client.subscribeAsync("d112/telemetry/#", { qos: 1 });

const server = http.createServer((request, reply) => {
  const task = /^\/telemetry\/task\/(\d+)$/.exec(request.url)?.[1];
  return task ? sendHistory(Number(task), reply) : reply.end(String(stored));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
