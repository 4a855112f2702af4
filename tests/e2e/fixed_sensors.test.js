// Sensors that stand still: their places in the registry, in exports and in the field.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { startOwn } from "./support/fixtures.js";
import { checkout, run, startLocked, temporaryFolder, waitFor } from "./support/stack.js";

const T = 1_700_000_000_000;
const MAST = { latitude: 37.1, longitude: -2.3, height: 3 };
const ROOF = { latitude: 37.105, longitude: -2.3 };

function reading(time) {
  return JSON.stringify({ time, values: [{ magnitude: "irradiance", value: 812, unit: "W/m2" }] });
}

/** The latitudes of the readings that the field knew at that time. */
async function latitudesInField(stack, time) {
  const { readings = [] } = await stack.get(`/field?readings=60&time=${time}`);
  return readings.map(({ latitude }) => latitude);
}

describe("a fixed sensor", () => {
  let stack;
  before(async () => {
    stack = await startLocked(undefined, "up", ["--no-ground"], "auto-register = true\n");
  });
  after(() => stack.stop());

  /** Publishes with a token for that sensor alone. */
  async function publisherFor(id) {
    const login = [
      "-u",
      `mast${id}`,
      "-P",
      await stack.token("drone", `mast${id}`, "--sensors", `${id}`),
    ];
    const topic = `d112/telemetry/mission/${id}/task/${id}/sensor/${id}`;
    return (time) => stack.publishAndWait(topic, reading(time), ...login);
  }

  it("needs a whole place", async () => {
    for (const [body, message] of [
      [{ latitude: 37 }, /has no longitude/],
      [{ longitude: -2, latitude: null }, /has no latitude/],
      [{ height: 3 }, /needs a latitude and a longitude/],
      [{ latitude: 91, longitude: 0 }, /latitude must be a number from -90 to 90/],
      [{ latitude: 37, longitude: "-2" }, /longitude must be a number/],
      [{ latitude: 0, longitude: 0 }, /both 0/],
      [{ formerPlaces: {} }, /must be a list/],
      [{ formerPlaces: [{ until: T }, { until: T }] }, /later than the one before/],
      [{ formerPlaces: [{ until: T, latitude: 37 }] }, /has no longitude/],
    ]) {
      await stack.assertRefused("POST", "/sensor", body, 400, message);
    }
    await stack.assertRefused("POST", "/drone", ROOF, 400, /no field 'latitude'/);
    await stack.assertRefused("POST", "/token", { name: "a", role: "drone" }, 400, /or sensor ids/);
  });

  it("has a task with no drone, and keeps its past readings where they were taken", async () => {
    assert.deepEqual(await stack.post("/sensor", { sensorId: 1, ...MAST }), {
      sensorId: 1,
      ...MAST,
    });
    await stack.post("/mission", { missionId: 1 });
    const task = await stack.post("/task", { taskId: 1, missionId: 1, sensorIds: [1] });
    assert.deepEqual([task.drone, task.sensors], [null, [{ sensorId: 1, ...MAST }]]);
    await stack.assertRefused("PATCH", "/task/1", { sensorIds: [] }, 400, /needs a droneId, or/);
    await stack.post("/drone", { droneId: 9 });
    await stack.post("/task", { taskId: 9, missionId: 1, droneId: 9 });
    for (const filter of ["noDrone", "noDrone&missionId=1"]) {
      assert.deepEqual((await stack.get(`/task?${filter}`)).tasks, [task]);
    }
    const publish = await publisherFor(1);
    await publish(T);

    assert.equal((await stack.patch("/sensor/1", { name: "Mast" })).formerPlaces, undefined);
    await stack.assertRefused("PATCH", "/sensor/1", { latitude: null }, 400, /has no latitude/);
    const [{ until, ...former }] = (await stack.patch("/sensor/1", ROOF)).formerPlaces;
    assert.deepEqual(former, MAST);
    await publish(until);
    const unfixed = await stack.patch("/sensor/1", { latitude: null, longitude: null });
    assert.deepEqual(Object.keys(unfixed), ["sensorId", "name", "formerPlaces"]);
    await publish(unfixed.formerPlaces[1].until);

    assert.deepEqual(await latitudesInField(stack, T), [MAST.latitude]);
    assert.deepEqual(await latitudesInField(stack, until), [ROOF.latitude]);
    const { features } = await stack.get("/telemetry/task/1?format=geojson");
    assert.deepEqual(
      features.map(({ geometry }) => geometry.coordinates),
      [MAST, ROOF].map(({ longitude, latitude }) => [longitude, latitude]),
    );
    const { text } = await stack.request("GET", "/telemetry/task/1/sensor/1?format=csv");
    assert.deepEqual(
      text
        .trim()
        .split("\n")
        .map((row) => row.split(",").slice(8, 12).join()),
      ["latitude,longitude,altitude,height", "37.1,-2.3,,3.0", "37.105,-2.3,,3.0", ",,,"],
    );
    assert.equal((await stack.get("/telemetry/task/1")).readings[0].position, undefined);

    await stack.patch("/sensor/1", { ...ROOF, formerPlaces: [] });
    assert.deepEqual(await latitudesInField(stack, T), [ROOF.latitude]);
  });

  it("may be placed after it has registered itself, and keeps its place on another server", async (t) => {
    const time = T - 86_400_000;
    await (
      await publisherFor(50)
    )(time);
    assert.deepEqual(await latitudesInField(stack, time), []);
    await stack.patch("/sensor/50", MAST);
    assert.deepEqual(await latitudesInField(stack, time), [MAST.latitude]);

    const file = path.join(temporaryFolder(t), "mission.json");
    fs.writeFileSync(file, (await stack.request("GET", "/mission/50/export")).text);
    // There, the same id stands for another instrument.
    const other = await startOwn(t, "up", ["--no-ground"]);
    await other.post("/sensor", { sensorId: 50, ...ROOF });
    await other.cli("import", file);
    assert.deepEqual(await latitudesInField(other, time), [MAST.latitude]);
    assert.deepEqual((await other.get("/task/50")).sensors, [{ sensorId: 50, ...MAST }]);
    assert.deepEqual(await other.get("/sensor/50"), { sensorId: 50, ...ROOF });

    // An older export does not undo a move, and a later export brings the move to the other server.
    const moved = await stack.patch("/sensor/50", { latitude: 37.2 });
    await stack.cli("import", file);
    assert.deepEqual((await stack.get("/task/50")).sensors, [moved]);
    fs.writeFileSync(file, (await stack.request("GET", "/mission/50/export")).text);
    await other.cli("import", file);
    assert.deepEqual((await other.get("/task/50")).sensors, [moved]);
  });
});

it("gives a past field from a backup of format 1", async (t) => {
  const data = temporaryFolder();
  const file = path.join(checkout, "tests/formats/1/backup.tar.gz");
  assert.equal((await run("bandada", ["restore", file, "--data", data])).code, 0);
  const stack = await startOwn(t, "up", ["--no-ground"], { data, owned: true });
  const { time, position } = (await stack.get("/mission/1")).measurements[0];
  await waitFor("the old reading", async () => (await latitudesInField(stack, time)).length > 0);
  assert.equal((await latitudesInField(stack, time)).at(-1), position.latitude);
});
