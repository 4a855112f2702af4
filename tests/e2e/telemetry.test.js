// From a drone's MQTT message to the telemetry routes.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import * as example from "./support/registry.js";
import { startStack, waitFor } from "./support/stack.js";

const T = 1_700_000_000_000;

describe("telemetry", () => {
  let stack;
  before(async () => {
    stack = await startStack("up");
    await example.registerExample(stack);
  });
  after(() => stack.stop());

  it("returns the published examples from every route that should hold them", async () => {
    await stack.publishAndWait(example.DRONE_TOPIC, example.DRONE_EXAMPLE);
    await stack.publishAndWait(example.SENSOR_TOPIC, example.SENSOR_EXAMPLE);
    const stream = { missionId: 200, taskId: 1, time: 1234567890000 };
    const telemetry = [
      {
        ...stream,
        droneId: 25,
        battery: 90,
        position: { latitude: 41.8151715, longitude: -2.6511915, altitude: 1063 },
        attitude: { roll: 0.5, pitch: 0.5, yaw: 0.5 },
        speed: { x: 0, y: 0, z: 0 },
      },
    ];
    const readings = [
      { ...stream, sensorId: 7, values: [{ magnitude: "viento", value: 25, unit: "km/h" }] },
    ];
    const expected = {
      "mission/200": { missionId: 200, telemetry, readings },
      "task/1": { taskId: 1, telemetry, readings },
      "task/1/drone/25": { taskId: 1, droneId: 25, telemetry, readings: [] },
      "task/1/sensor/7": { taskId: 1, sensorId: 7, telemetry: [], readings },
    };
    for (const [route, reply] of Object.entries(expected)) {
      assert.deepEqual(await stack.get(`/telemetry/${route}`), reply);
      assert.deepEqual(await stack.get(`/telemetry/${route}/last`), reply);
    }
    for (const time of ["1234567890", "1234567890000", "2009-02-14T00:31:30+01:00"]) {
      const range = `start/${time}/end/${time}`;
      const ofDrone = await stack.get(`/telemetry/drone/25/${range}`);
      const ofSensor = await stack.get(`/telemetry/sensor/7/${range}`);
      assert.deepEqual(ofDrone, { droneId: 25, telemetry, readings: [] });
      assert.deepEqual(ofSensor, { sensorId: 7, telemetry: [], readings });
    }
    assert.deepEqual(await stack.get("/task/1"), {
      taskId: 1,
      missionId: 200,
      drone: { droneId: 25, name: "Lark" },
      sensors: [{ sensorId: 7, name: "Anemometer" }],
      cameras: [],
    });
  });

  it("keeps numbers and unknown fields as sent, and adds nothing", async () => {
    const topics = await example.registerTask(stack, 2);
    const members = '"battery":90.50,"año":{"big":18446744073709551615,"x":[1e-7,null,"ñ\\n"]}';
    await stack.publishAndWait(topics.drone, `{"time":${T},${members}}`);
    const { text } = await stack.request("GET", "/telemetry/task/2");
    assert.ok(text.includes(`{"missionId":2,"taskId":2,"droneId":2,"time":${T},${members}}`), text);
  });

  it("stores a sample once, a different one beside it, and a late one in its place", async () => {
    const topics = await example.registerTask(stack, 3);
    for (const payload of [
      `{"time":${T},"battery":90,"a":1}`,
      `{ a: 1.0, battery: 9e1, time: ${T / 1000}, }`,
      `{"time":${T},"battery":89,"a":1}`,
      `{"a":1,"battery":89.0,"time":"2023-11-14T22:13:20Z"}`,
      `{"time":${T},"battery":95,"a":1}`,
      `{"time":${T - 1},"battery":91}`,
    ]) {
      await stack.publishAndWait(topics.drone, payload);
    }
    const batteries = async (route) => (await stack.get(route)).telemetry.map((row) => row.battery);
    assert.deepEqual(await batteries("/telemetry/task/3"), [91, 90, 89, 95]);
    assert.deepEqual(await batteries("/telemetry/task/3/last"), [95]);
  });

  it("lists each bad message with its reason, and carries on", async () => {
    const topics = await example.registerTask(stack, 4);
    const base = "d112/telemetry/mission";
    const good = `{"time":${T}}`;
    const bad = [
      [topics.drone, "{ time: ", /not valid JSON/],
      [topics.drone, '{"battery":90}', /no time/],
      [topics.drone, `{"time":${Date.now() + 2 * 86_400_000}}`, /future/],
      [topics.sensor, good, /needs values/],
      [`${base}/4/task/99/drone/4`, good, /no task 99/],
      [`${base}/5/task/4/drone/4`, good, /belongs to mission 4/],
      [`${base}/4/task/4/drone/25`, good, /does not use drone 25/],
      [`${base}/4/task/4/sensor/7`, `{"time":${T},"values":[]}`, /does not use sensor 7/],
      [`${base}/4/task/four/drone/4`, good, /the topic must be/],
    ];
    await stack.publish(topics.drone, good);
    for (const [topic, payload] of bad) {
      await stack.publish(topic, payload);
    }
    await stack.publish(topics.drone, `{"time":${T + 1}}`);
    await waitFor("the good message behind them", async () => {
      return (await stack.get("/telemetry/task/4")).telemetry.length === 2;
    });

    const rejects = (await stack.get("/reject")).rejects.reverse();
    assert.equal(rejects.length, bad.length);
    bad.forEach(([topic, payload, reason], index) => {
      assert.deepEqual([rejects[index].topic, rejects[index].payload], [topic, payload]);
      assert.match(rejects[index].reason, reason);
    });
  });

  it("takes NaN, quoted numbers, microseconds and lists, as devices send them", async () => {
    const topics = await example.registerTask(stack, 6);
    for (const payload of [
      '{"time":1750507200000,"battery":NaN,"position":{"latitude":37.095,"longitude":-2.36}}',
      '{"time":1750507201000,"battery":50,"hdop":nan}',
      '{"time":1750507202000,"battery":"87"}',
      '{"time":1750507203000000,"battery":51}',
      '[{"time":1750507204000,"battery":53},{"time":1750507205000,"battery":52}]',
    ]) {
      await stack.publishAndWait(topics.drone, payload);
    }
    const { telemetry } = await stack.get("/telemetry/task/6");
    assert.deepEqual(
      telemetry.map((row) => [row.time - 1750507200000, row.battery]),
      [null, 50, 87, 51, 53, 52].map((battery, index) => [1000 * index, battery]),
    );
    assert.equal(telemetry[1].hdop, null);
  });

  it("rejects the times of an unset clock, and keeps the rest of their list", async () => {
    const topics = await example.registerTask(stack, 9);
    await stack.publishAndWait(topics.drone, '{"time":946684812,"battery":58}');
    await stack.publishAndWait(topics.drone, '[{"time":123456},{"time":1123456789,"battery":56}]');
    const { rejects } = await stack.get("/reject?q=task/9/");
    assert.deepEqual(
      rejects.map(({ code, reason }) => [code, /unset clock/.test(reason)]),
      Array(2).fill(["unset_clock", true]),
    );
    assert.deepEqual(await stack.post(`/reject/${rejects[0].rejectId}/replay`), {
      stored: 0,
      duplicates: 1,
      rejected: 1,
    });
    const { telemetry } = await stack.get("/telemetry/task/9");
    assert.deepEqual(
      telemetry.map((row) => row.battery),
      [56],
    );
  });

  it("does not let a clock that is ahead hide newer samples", async () => {
    const topics = await example.registerTask(stack, 8);
    const now = Date.now();
    const ahead = now + 2 * 3_600_000;
    const send = (topic, time, battery) =>
      stack.publishAndWait(topic, JSON.stringify({ time, battery }));
    const newest = async () => [
      (await stack.get("/telemetry/task/8/last")).telemetry[0].battery,
      (await stack.get("/drone/8")).battery,
    ];
    await send(topics.drone, now - 3_600_000, 62);
    await send(topics.drone, ahead - 1, 63);
    await send(topics.drone, ahead, 64);
    assert.deepEqual(await newest(), [64, 64], "a wrong clock's samples are still news");
    await send(topics.drone, now, 65);
    assert.deepEqual(await newest(), [65, 65]);
    await send(topics.drone, ahead + 1, 66);
    await send(topics.drone, now - 1, 67);
    assert.deepEqual(await newest(), [65, 65]);

    const { telemetry } = await stack.get("/telemetry/task/8");
    assert.deepEqual(
      telemetry.filter((row) => row.clockAhead).map((row) => row.battery),
      [63, 64, 66],
    );
    await stack.publishAndWait(
      topics.drone,
      JSON.stringify({ time: ahead, battery: 64, clockAhead: true }),
    );
    assert.equal((await stack.get("/telemetry/task/8")).telemetry.length, telemetry.length);

    const topic = (task) => `d112/telemetry/mission/8/task/${task}/drone/8`;
    await stack.post("/task", { taskId: 80, missionId: 8, droneId: 8 });
    await send(topic(80), ahead + 2, 68);
    assert.equal((await stack.get("/drone/8")).battery, 65, "nor does it in another task");
  });

  it("answers 404 for an unknown id, and empty lists for a known one", async () => {
    await example.registerTask(stack, 5);
    for (const route of [
      "mission/ID",
      "task/ID/last",
      "task/5/sensor/ID",
      "drone/ID/start/0/end/9",
    ]) {
      const known = await stack.get(`/telemetry/${route.replace("ID", "5")}`);
      const unknown = await stack.request("GET", `/telemetry/${route.replace("ID", "404")}`);
      assert.deepEqual([known.telemetry, known.readings], [[], []]);
      assert.equal(unknown.status, 404);
      assert.match(unknown.json.error.message, /404/);
    }
  });
});
