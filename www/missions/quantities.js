// Extracts the quantities to chart from a mission's samples.

import { formatUnit, magnitudeKey, nameOfDrone } from "../lib/format.js";
import { t } from "../lib/language.js";
import { groupBy } from "../lib/lists.js";
import { toDegrees } from "../map/vehicles.js";

/** @import { Flights, Track } from "./history.js" */
/** @import { Sample, Task } from "../types.js" */

/**
 * @typedef {{ label: string, droneId: number, rows: { time: number, value: number }[] }} Series
 * @typedef {{ title: string, unit: string, isSensed?: boolean, series: Series[] }} Quantity
 */

/** @param {Sample} sample */
function speedOf({ speed }) {
  return typeof speed?.x === "number" ? Math.hypot(speed.x, speed.y ?? 0, speed.z ?? 0) : undefined;
}

/**
 * @param {"roll" | "pitch" | "yaw"} axis
 * @returns {(track: Track) => (sample: Sample) => number | undefined}
 */
function angleAbout(axis) {
  return ({ isInDegrees }) =>
    ({ attitude }) =>
      toDegrees(attitude?.[axis], isInDegrees);
}

/** @type {[title: string, unit: string, reader: (track: Track) => (sample: Sample) => unknown][]} */
const OF_DRONES = [
  [
    t("Height"),
    "m",
    () =>
      ({ position }) =>
        position?.height,
  ],
  [
    t("Altitude"),
    "m",
    () =>
      ({ position }) =>
        typeof position?.height === "number" ? undefined : position?.altitude,
  ],
  [t("Speed"), "m/s", () => speedOf],
  [
    t("Battery"),
    "%",
    () =>
      ({ battery }) =>
        battery,
  ],
  [t("Roll"), "°", angleAbout("roll")],
  [t("Pitch"), "°", angleAbout("pitch")],
  [t("Yaw"), "°", angleAbout("yaw")],
];

/**
 * @param {Flights} flights
 * @param {Task[]} tasks the tasks to show
 * @returns {Quantity[]}
 */
function sensed(flights, tasks) {
  const values = flights.sensors.flat().flatMap(({ taskId, sensorId, time, values }) => {
    const task = tasks.find((each) => each.taskId === taskId);
    return task
      ? values
          .filter((each) => typeof each?.value === "number")
          .map((each) => ({ ...each, task, sensorId, time }))
      : [];
  });
  return groupBy(values, magnitudeKey).map((alike) => ({
    title: String(alike[0].magnitude ?? t("Value")),
    unit: formatUnit(alike[0].unit),
    isSensed: true,
    series: groupBy(alike, ({ task, sensorId }) => `${task.taskId} ${sensorId}`)
      .map((rows) => {
        const [{ task, sensorId }] = rows;
        const isAlone = task.drone && task.sensors.length === 1;
        const label =
          task.drone && isAlone ? nameOfDrone(task.drone) : t("Sensor {id}", { id: sensorId });
        return { label, droneId: task.drone && isAlone ? task.drone.droneId : sensorId, rows };
      })
      .sort((a, b) => a.droneId - b.droneId),
  }));
}

/**
 * @param {Flights} flights
 * @param {Task[]} tasks the tasks to show
 * @returns {Quantity[]}
 */
export function quantitiesOf(flights, tasks) {
  const flown = OF_DRONES.map(([title, unit, readerFor]) => ({
    title,
    unit,
    series: flights.tracks.flatMap((track) => {
      const drone = tasks.find(({ taskId }) => taskId === track.taskId)?.drone;
      const read = readerFor(track);
      const rows = (drone ? track.samples : []).flatMap((sample) => {
        const value = read(sample);
        return typeof value === "number" ? [{ time: sample.time, value }] : [];
      });
      return drone && rows.length > 0
        ? [{ label: nameOfDrone(drone), droneId: drone.droneId, rows }]
        : [];
    }),
  }));
  return [...sensed(flights, tasks), ...flown.filter(({ series }) => series.length > 0)];
}
