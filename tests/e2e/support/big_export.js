// The export of a standing request of any size, exactly as the server writes it.
import fs from "node:fs";

export const MISSION_ID = 7;
const START = 1_700_000_000_000;

const place = (point) => ({
  latitude: (370_900_001 + 1000 * point) / 1e7,
  longitude: -(23_500_001 + 1000 * (point % 31)) / 1e7,
});
const value = (index) => (8001 + 10 * (index % 100)) / 10;

/** The text in pieces. `count` is a multiple of `points`. It has `count / 5` samples. */
export function* exportPieces(count, points) {
  const pointOf = (index) => (index % points) + 1;
  const timeOf = (index) => START + 1000 * index;
  const ids = { missionId: MISSION_ID, taskId: 3 };
  function* list(length, item, separator = ",") {
    for (let index = 0; index < length; index++) {
      yield (index ? separator : separator.slice(1)) + JSON.stringify(item(index));
    }
  }
  const summary = {
    missionId: MISSION_ID,
    uid: "0123456789abcdef0123456789abcdef",
    name: 'The "long" watch, año 1',
    state: "done",
    paused: false,
    protocol: "measure",
    policy: "fastest",
    policyFailed: false,
    byHand: false,
    every: 60.5,
    requestedAt: START,
    startedAt: START,
    measuredAt: timeOf(points - 1),
    finishedAt: timeOf(count),
    pointCount: points,
    measuredCount: points,
    measurementCount: count,
    shotCount: 0,
  };
  const task = {
    taskId: 3,
    missionId: MISSION_ID,
    drone: { droneId: 4 },
    sensors: [{ sensorId: 5 }],
    cameras: [],
  };
  const telemetry = (index) => ({
    ...ids,
    droneId: 4,
    time: timeOf(10 * index),
    battery: 90,
    position: { ...place(pointOf(index)), altitude: 540.5 },
  });
  const reading = (index) => ({
    ...ids,
    sensorId: 5,
    time: timeOf(10 * index),
    values: [{ magnitude: "irradiance", value: value(index), unit: "W/m2" }],
  });

  yield `{"missionId":${MISSION_ID},"version":1,"telemetry":[`;
  yield* list(count / 10, telemetry, ",\n");
  yield '],"readings":[';
  yield* list(count / 10, reading, ",\n");
  yield `],\n"mission":${JSON.stringify(summary).slice(0, -1)},"measurements":[`;
  yield* list(count, (index) => ({
    pointId: pointOf(index),
    droneId: 4,
    time: timeOf(index),
    magnitude: "irradiance",
    value: value(index),
    unit: "W/m2",
    sampleCount: 20,
    spread: 1.5,
    tilt: 0.5,
    position: { ...place(pointOf(index)), altitude: 540.5, height: 30.5 },
  }));
  yield '],"points":[';
  yield* list(points, (index) => ({
    pointId: index + 1,
    name: `H-${index + 1}`,
    ...place(index + 1),
    state: "measured",
    droneId: 4,
    time: timeOf(count - points + index),
    magnitude: "irradiance",
    value: value(count - points + index),
    unit: "W/m2",
  }));
  yield `],"tasks":[${JSON.stringify(task)}],"events":[`;
  // The events come in identical pairs, as they may when something happens twice at once.
  yield* list(count, (index) => ({
    time: timeOf(index - (index % 2)),
    code: "measured",
    message: `Vehicle 4 measured point ${pointOf(index - (index % 2))}.`,
    droneId: 4,
    pointId: pointOf(index - (index % 2)),
  }));
  yield '],"shots":[],"scripts":[],"vehicleScripts":[]}}\n';
}

export function writeExport(file, count, points) {
  let text = "";
  fs.writeFileSync(file, "");
  for (const piece of exportPieces(count, points)) {
    text += piece;
    if (text.length > 1 << 20) {
      fs.appendFileSync(file, text);
      text = "";
    }
  }
  fs.appendFileSync(file, text);
}
