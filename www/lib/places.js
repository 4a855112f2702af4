// Distances on the scale of a site.

/** @import { Place } from "../types.js" */

export const METRES_PER_DEGREE = 111_200;

/**
 * @param {Place} a
 * @param {Place} b
 */
export function metresBetween(a, b) {
  const east = (a.longitude - b.longitude) * Math.cos((a.latitude * Math.PI) / 180);
  return METRES_PER_DEGREE * Math.hypot(a.latitude - b.latitude, east);
}
