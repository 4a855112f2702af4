// node tests/formats/record.js N: keeps a small database of the present format, what the API says
// of it, and its missions' exports. Run it when format N is released, and never again for that N.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import * as example from "../e2e/support/registry.js";
import { startStack } from "../e2e/support/stack.js";

const ROUTES = [
  "/mission/1",
  "/mission/200",
  "/telemetry/mission/1",
  "/telemetry/task/1",
  "/task",
  "/site",
  "/reject",
  "/user",
  "/token",
  "/audit",
  "/script/assign/mine/version",
];

const folder = new URL(`${process.argv[2]}/`, import.meta.url).pathname;
const sqlite = (...args) => String(execFileSync("sqlite3", args));
const stack = await startStack("sim", ["--vehicles", "1", "--speed", "20"]);

await stack.post("/user", { name: "admin", role: "admin", password: "a fixture's password" });
await stack.post("/token", { name: "lark", role: "drone", droneId: 25, sensorIds: [7] });
await stack.post("/area", { kind: "keep-out", latitude: 37.1, longitude: -2.3, radius: 10 });
await stack.request("PUT", "/script/assign/mine", "return function() return {} end\n");
await example.registerExample(stack);
await stack.post("/mission", { missionId: 1, points: [4], dwell: 1, policy: "nearest" });
await stack.waitForMission(1, "done");
await stack.publish(example.DRONE_TOPIC, example.DRONE_EXAMPLE);
await stack.publish(example.SENSOR_TOPIC, example.SENSOR_EXAMPLE);
await stack.publishAndWait(example.SENSOR_TOPIC, "not JSON");
await stack.stop({ keepData: true });

// A sample every ten seconds is enough.
sqlite(
  path.join(stack.data, "telemetry.db"),
  `DELETE FROM arrival; DELETE FROM sample WHERE time > 1.5e12 AND time / 200 % 50
  AND stream_id IN (SELECT id FROM stream WHERE kind = 0)`,
);

const quiet = await startStack("up", [], { data: stack.data });
const replies = [];
for (const route of ROUTES) {
  replies.push(`${JSON.stringify(route)}: ${JSON.stringify(await quiet.get(route))}`);
}
fs.mkdirSync(folder, { recursive: true });
for (const id of [1, 200]) {
  const { text } = await quiet.request("GET", `/mission/${id}/export`);
  fs.writeFileSync(path.join(folder, `export-${id}.json`), text);
}
await quiet.stop();

fs.writeFileSync(path.join(folder, "replies.json"), `{\n${replies.join(",\n")}\n}\n`);
for (const name of ["fleet", "telemetry"]) {
  const file = path.join(stack.data, `${name}.db`);
  const version = sqlite(file, "PRAGMA user_version").trim();
  fs.writeFileSync(
    path.join(folder, `${name}.sql`),
    `${sqlite(file, ".dump")}PRAGMA user_version = ${version};\n`,
  );
}
fs.rmSync(stack.data, { recursive: true });
