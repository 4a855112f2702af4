// Photographs, from a request to the geotag tables. With ARDUCOPTER=PATH, also on the real
// ArduCopter, whose own record of each picture is the judge.
import assert from "node:assert/strict";
import { test } from "node:test";
import mavlink from "node-mavlink";

import { eventsOf, metresBetween } from "./support/flight.js";
import { assertNear } from "./support/numbers.js";
import { needsArducopter, startSitl } from "./support/sitl.js";
import { run, startStack, waitFor } from "./support/stack.js";

const METRES_PER_DEGREE = 111_000;
const [HORIZONTAL_FOV, VERTICAL_FOV] = [74, 53]; // of the simulated camera

function moved({ latitude, longitude }, north, east) {
  return {
    latitude: latitude + north / METRES_PER_DEGREE,
    longitude: longitude + east / METRES_PER_DEGREE / Math.cos((latitude * Math.PI) / 180),
  };
}

async function fly(stack, request) {
  await waitFor("a vehicle with a camera", async () => {
    const { json: drone } = await stack.request("GET", "/drone/1");
    return drone?.ready && drone.equipment?.camera && drone.equipment.gimbal;
  });
  const { missionId } = await stack.post("/mission", request);
  const mission = await waitFor(
    "the pictures",
    async () => {
      const report = await stack.get(`/mission/${missionId}`);
      assert.doesNotMatch(eventsOf(report), /fail/);
      return report.measuredAt && report;
    },
    300_000,
  );
  const { shots } = await stack.get(`/mission/${missionId}/shots`);
  return { mission, shots };
}

async function takeObliquePhotos(stack) {
  const params = { pitch: -45, heading: 120, count: 2 };
  const { mission, shots } = await fly(stack, { protocol: "photo", points: [1], params });
  const point = await stack.get("/point/1");

  assert.deepEqual(
    shots.map(({ imageIndex }) => imageIndex),
    [1, 2],
  );
  for (const { position, attitude, cameraId, time } of shots) {
    assert.ok(metresBetween(position, point) < 2);
    assertNear(attitude.pitch, -45, 2);
    assertNear(attitude.yaw, 120, 2);
    assert.ok(time > mission.requestedAt && time <= mission.measuredAt);
    await stack.get(`/camera/${cameraId}`);
  }
  return { missionId: mission.missionId, shots };
}

/** Surveys a strip that runs north, and checks the overlap of pictures that follow each other. */
async function surveyStrip(stack) {
  const corner = await stack.get("/point/1");
  const corners = [0, 80, 80, 0].map((north, index) => moved(corner, north, index < 2 ? 0 : 30));
  const { shots } = await fly(stack, { protocol: "survey", areas: [{ corners }] });
  const cover = (shot, fov) => 2 * shot.position.height * Math.tan((fov * Math.PI) / 360);

  assert.ok(shots.length >= 18, `only ${shots.length} shots`);
  for (const { attitude } of shots) {
    assertNear(attitude.pitch, -90, 2);
    assertNear(((attitude.yaw + 45) % 90) - 45, 0, 5); // every leg runs along a side of the strip
  }
  assertNear(Math.abs(Math.cos((shots[0].attitude.yaw * Math.PI) / 180)), 1, 0.01);
  shots.slice(1).forEach((shot, index) => {
    const apart = metresBetween(shot.position, shots[index].position);
    assert.equal(shot.imageIndex, shots[index].imageIndex + 1);
    if (Math.abs(shot.position.longitude - shots[index].position.longitude) < 2e-5) {
      assert.ok(1 - apart / cover(shot, VERTICAL_FOV) >= 0.75, `shots are ${apart} m apart`);
    } else {
      assert.ok(1 - apart / cover(shot, HORIZONTAL_FOV) >= 0.65, `lines are ${apart} m apart`);
    }
  });
  return shots;
}

test("a photo is stored, listed and exported as geotags", async (t) => {
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "20"]);
  t.after(() => stack.stop());
  const { missionId, shots } = await takeObliquePhotos(stack);
  const route = `/mission/${missionId}/shots`;

  const odm = await stack.request("GET", `${route}?format=odm&first=DSC00042.JPG`);
  const [projection, ...rows] = odm.text.trim().split("\n");
  assert.equal(projection, "EPSG:4326");
  assert.match(odm.headers.get("content-disposition"), /geo\.txt/);
  assert.equal(rows.length, 2);
  const [name, longitude, latitude, altitude, yaw, pitch] = rows[1].split(" ");
  assert.equal(name, "DSC00043.JPG");
  assert.ok(metresBetween({ latitude: +latitude, longitude: +longitude }, shots[1].position) < 0.1);
  assertNear(+altitude, shots[1].position.altitude, 0.01);
  assertNear(+yaw, 120, 2);
  assertNear(+pitch, 45, 2);

  const flags = ["--format", "odm", "--first", "DSC00042.JPG"];
  assert.equal(await stack.cli("shots", `${missionId}`, ...flags), odm.text);
  const csv = await stack.request("GET", `${route}?format=csv`);
  assert.ok(csv.text.includes(`\r\ndrone1-00002.jpg,${latitude},${longitude},`), csv.text);
  assert.match(
    await stack.cli("shots", `${missionId}`),
    /^TIME.*\n(.* -45\.\d +1[12]\d\.\d\n){2}$/,
  );
  assert.deepEqual((await stack.get(`${route}?droneId=2`)).shots, []);

  await stack.assertRefused("GET", `${route}?format=kml`, undefined, 400, /json, odm or csv/);
  await stack.assertRefused("GET", `${route}?format=csv&first=a`, undefined, 400, /needs a number/);
  await stack.assertRefused("GET", "/mission/999/shots", undefined, 404, /999/);
  assert.equal((await run("bandada", ["shots", "999", "--data", stack.data])).code, 1);
  assert.equal((await run("bandada", ["shots", "1", "--format", "kml"])).code, 2);
});

test(
  "on ArduCopter, each picture of a photo and a survey is a shot",
  needsArducopter,
  async (t) => {
    const { stack, watch } = await startSitl(t, { vehicles: 1, speed: 3 });
    const records = new Map();
    watch(mavlink.ardupilotmega.CameraFeedback, (record) => records.set(record.imgIdx, record));

    const shots = [...(await takeObliquePhotos(stack)).shots, ...(await surveyStrip(stack))];
    t.diagnostic(shots.map(({ attitude }) => `${attitude.pitch}/${attitude.yaw}`).join(" "));
    await waitFor("the autopilot's last record", () => records.has(shots.length));
    assert.equal(Math.max(...records.keys()), shots.length);
    for (const { imageIndex, position } of shots) {
      const { lat, lng, altMsl } = records.get(imageIndex);
      assert.ok(metresBetween(position, { latitude: lat / 1e7, longitude: lng / 1e7 }) < 0.1);
      assertNear(position.altitude, altMsl, 0.1);
    }
  },
);
