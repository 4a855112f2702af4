// Drones on the map, each an arrow with a caption.

import { h, seriesOf } from "../lib/dom.js";
import { toLatLng } from "./map.js";

/** @import { Place } from "../types.js" */

/**
 * @typedef {object} DroneMarker
 * @property {number} key
 * @property {number} droneId
 * @property {Place} place
 * @property {number} [heading] in degrees
 * @property {string} [status]
 * @property {boolean} [isStale]
 */

/**
 * Guesses whether a drone sends degrees. Our vehicles send radians. Other drones may send either,
 * but no angle in radians is this large.
 * @param {Partial<import("../types.js").Motion>} sample
 */
export function showsDegrees({ attitude }) {
  return [attitude?.roll, attitude?.pitch, attitude?.yaw].some(
    (angle) => Math.abs(angle ?? 0) > 2 * Math.PI,
  );
}

/**
 * @param {number | undefined} angle
 * @param {boolean} isInDegrees
 */
export function toDegrees(angle, isInDegrees) {
  if (typeof angle !== "number") {
    return undefined;
  }
  return isInDegrees ? angle : (angle * 180) / Math.PI;
}

/**
 * @param {L.Map} map
 * @param {DroneMarker} droneMarker
 */
function addMarker(map, { droneId, place }) {
  const arrow = h("span", { className: "arrow" });
  const caption = h("span", { className: "caption" });
  const html = h("div", { "--own": `var(${seriesOf(droneId)})` }, arrow, caption);
  const icon = L.divIcon({ html, className: `vehicle vehicle-${droneId}`, iconSize: [22, 22] });
  const marker = L.marker(toLatLng(place), { icon, interactive: false, keyboard: false }).addTo(
    map,
  );
  return { marker, html, arrow, caption };
}

/**
 * @param {L.Map} map
 * @returns {(droneMarkers: DroneMarker[]) => void}
 */
export function addVehicles(map) {
  /** @type {Map<number, ReturnType<addMarker>>} */
  const shown = new Map();

  return (droneMarkers) => {
    const gone = new Map(shown);
    for (const droneMarker of droneMarkers) {
      const parts = shown.get(droneMarker.key) ?? addMarker(map, droneMarker);
      const text = droneMarker.status
        ? `${droneMarker.droneId} ${droneMarker.status}`
        : String(droneMarker.droneId);
      shown.set(droneMarker.key, parts);
      gone.delete(droneMarker.key);
      parts.marker.setLatLng(toLatLng(droneMarker.place));
      parts.arrow.style.rotate = `${droneMarker.heading ?? 0}deg`;
      parts.html.classList.toggle("no-heading", droneMarker.heading === undefined);
      parts.html.classList.toggle("stale", Boolean(droneMarker.isStale));
      if (parts.caption.textContent !== text) {
        parts.caption.textContent = text;
      }
    }
    for (const [key, { marker }] of gone) {
      marker.remove();
      shown.delete(key);
    }
  };
}
