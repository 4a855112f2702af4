// The vehicles' cards.

import { byId, element, span, updateChildren } from "./dom.js";
import { formatBattery, formatMode } from "./format.js";

/** @param {import("./api.js").Drone} drone */
export function colourClass(drone) {
  return `vehicle-${drone.droneId % 9}`;
}

/** @param {import("./api.js").Drone} drone */
function describeWhereabouts(drone) {
  const height = drone.position?.height;
  const parts = [formatBattery(drone)];
  if (typeof height === "number" && !drone.landed) {
    parts.push(`${Math.round(height)} m`);
  }
  if (drone.pointId) {
    parts.push(`point ${drone.pointId}`);
  }
  if (drone.online && drone.hindrance) {
    parts.push(drone.hindrance);
  }
  return parts.join(" · ");
}

/** @param {import("./api.js").Drone} drone */
function card(drone) {
  return element(
    "li",
    { className: `${colourClass(drone)} ${drone.online ? "" : "offline"}` },
    element("strong", {}, drone.name ?? `Drone ${drone.droneId}`),
    span("mode", formatMode(drone)),
    element("meter", { max: 100, low: 30, high: 31, optimum: 100, value: drone.battery ?? 0 }),
    span("detail", describeWhereabouts(drone)),
  );
}

/** @param {import("./api.js").Drone[]} drones */
export function showVehicles(drones) {
  updateChildren(byId("vehicles"), drones.map(card));
}
