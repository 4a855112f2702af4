// Describes the current fleet and site as a scenario for POST /trial.

import { now, state } from "./state.js";

/** @import { Drone, Point, Position } from "./types.js" */

export function describeConditions() {
  const { endurance, reserve } = state.settings;
  return { realistic: true, fenced: true, endurance, reserve };
}

/** @param {Drone} drone must have a position */
export function describeVehicle(drone) {
  const { droneId, position, battery, pad, landed, sharedHeight, cruiseHeight } = drone;
  const { latitude, longitude, height } = /** @type {Position} */ (position);
  return {
    id: droneId,
    latitude,
    longitude,
    height: landed ? 0 : height,
    battery,
    pad,
    cruiseHeight: cruiseHeight ?? sharedHeight,
  };
}

/** @param {Point} point */
export function describePoint({ pointId, name, latitude, longitude, height, last }) {
  const age = last && Math.max(now() - last.time, 0) / 1000;
  return { id: pointId, name, latitude, longitude, height, value: last?.value, age };
}
