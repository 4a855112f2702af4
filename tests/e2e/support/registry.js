// The registry and the payloads of the published examples.

export const DRONE_TOPIC = "d112/telemetry/mission/200/task/1/drone/25";
export const SENSOR_TOPIC = "d112/telemetry/mission/200/task/1/sensor/7";

export const DRONE_EXAMPLE = `{ time: 1234567890, battery: 90, position: { latitude: 41.8151715, longitude: -2.6511915, altitude: 1063, },
  attitude: { roll: 0.5, pitch: 0.5, yaw: 0.5, }, speed: { x: 0, y: 0, z: 0, } }`;
export const SENSOR_EXAMPLE = `{ time: 1234567890, values: [ { magnitude: "viento", value: 25, unit: "km/h" } ] }`;

export async function registerExample(stack) {
  await stack.post("/mission", { missionId: 200, name: "Example" });
  await stack.post("/drone", { droneId: 25, name: "Lark" });
  await stack.post("/sensor", { sensorId: 7, name: "Anemometer" });
  await stack.post("/task", { taskId: 1, missionId: 200, droneId: 25, sensorIds: [7] });
}

/** A task, a mission, a drone and a sensor that all have this id. */
export async function registerTask(stack, id) {
  await stack.post("/mission", { missionId: id });
  await stack.post("/drone", { droneId: id });
  await stack.post("/sensor", { sensorId: id });
  await stack.post("/task", { taskId: id, missionId: id, droneId: id, sensorIds: [id] });
  const topic = `d112/telemetry/mission/${id}/task/${id}`;
  return { drone: `${topic}/drone/${id}`, sensor: `${topic}/sensor/${id}` };
}
