// Drones on the map, each an arrow with a caption.

import { h, seriesOf } from "../lib/dom.js";
import { toLatLng } from "./map.js";

/** @import { Place } from "../types.js" */

/**
 * @typedef {object} Flyer
 * @property {number} key
 * @property {number} droneId
 * @property {Place} place
 * @property {number} [heading] in degrees
 * @property {string} [status]
 * @property {boolean} [isStale]
 */

/**
 * Ours send radians. Of others' drones nothing is promised, but no angle in radians is this large.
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
 * @param {Flyer} flyer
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
 * @returns {(flyers: Flyer[]) => void}
 */
export function addVehicles(map) {
  /** @type {Map<number, ReturnType<addMarker>>} */
  const shown = new Map();

  return (flyers) => {
    const gone = new Map(shown);
    for (const flyer of flyers) {
      const parts = shown.get(flyer.key) ?? addMarker(map, flyer);
      const text = flyer.status ? `${flyer.droneId} ${flyer.status}` : String(flyer.droneId);
      shown.set(flyer.key, parts);
      gone.delete(flyer.key);
      parts.marker.setLatLng(toLatLng(flyer.place));
      parts.arrow.style.rotate = `${flyer.heading ?? 0}deg`;
      parts.html.classList.toggle("no-heading", flyer.heading === undefined);
      parts.html.classList.toggle("stale", Boolean(flyer.isStale));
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
