// Values as people read them.

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
});
const VALUE = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 3 });

/** @param {number} time */
export function formatTime(time) {
  return TIME.format(time);
}

/** @param {number} time */
export function formatDateAndTime(time) {
  return DATE_AND_TIME.format(time);
}

/** @param {number} value */
export function formatValue(value) {
  return Math.abs(value) >= 100 ? String(Math.round(value)) : VALUE.format(value);
}

/** @param {import("./api.js").Reading} reading */
export function formatReading(reading) {
  return `${formatValue(reading.value)} ${reading.unit}`;
}

/** @param {import("./api.js").Drone} drone */
export function formatBattery(drone) {
  return typeof drone.battery === "number" ? `${Math.round(drone.battery)}%` : "battery unknown";
}

/** @param {import("./api.js").Drone} drone */
export function formatMode(drone) {
  if (!drone.online) {
    return "OFFLINE";
  }
  return drone.landed && drone.mode === "WAITING" ? "LANDED" : String(drone.mode ?? "ONLINE");
}

/** @param {import("./api.js").MissionSummary} mission */
export function formatMissionTitle(mission) {
  return mission.name ? `${mission.missionId} · ${mission.name}` : `Mission ${mission.missionId}`;
}
