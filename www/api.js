// The HTTP API, and the shapes of its replies. Addresses are relative to the page.

/**
 * @typedef {{ latitude: number, longitude: number }} Place
 * @typedef {Place & { height?: number }} Position
 * @typedef {{ time: number, magnitude: string, value: number, unit: string }} Reading
 * @typedef {Place & { pointId: number, name: string, last?: Reading }} Point
 * @typedef {Reading & { pointId: number, droneId: number }} Measurement
 */

/**
 * @typedef {object} Drone
 * @property {number} droneId
 * @property {string} [name]
 * @property {boolean} online
 * @property {string} [mode]
 * @property {boolean} [landed]
 * @property {number} [battery]
 * @property {Position} [position]
 * @property {{ yaw?: number }} [attitude]
 * @property {Place} [pad]
 * @property {number} [pointId]
 * @property {string} [hindrance] why it can be given no work
 */

/**
 * @typedef {object} MissionSummary
 * @property {number} missionId
 * @property {string} [name]
 * @property {string} state
 * @property {boolean} paused
 * @property {number} requestedAt
 * @property {number} pointCount
 * @property {number} measuredCount
 */

/**
 * @typedef {object} MissionDetails
 * @property {(Point & { state: string, droneId?: number, reason?: string })[]} points
 * @property {Measurement[]} measurements
 * @property {{ time: number, message: string }[]} events
 * @typedef {MissionSummary & MissionDetails} Mission
 */

/**
 * @typedef {Place & { padId: number }} Pad
 * @typedef {{ corners: Place[], holes?: Place[][] }} Polygon
 * @typedef {Place & { radius: number, corners?: undefined }} Circle
 * @typedef {{ name: string, kind: "area" | "fence" | "keep-out", top?: number }} AreaLabel
 * @typedef {AreaLabel & (Polygon | Circle)} Area
 * @typedef {{ areas: Area[], pads: Pad[] }} Site
 * @typedef {{ url: string, minZoom: number, maxZoom: number, attribution?: string }} Tiles
 */

/** The server understood, and said no. */
export class Refusal extends Error {}

/**
 * @param {string} route
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
async function call(route, options) {
  const reply = await fetch(route, { ...options, signal: AbortSignal.timeout(15_000) });
  const body = await reply.json();
  if (!reply.ok) {
    throw reply.status < 500 ? new Refusal(body.error.message) : new Error(body.error.message);
  }
  return body;
}

/** @returns {Promise<{ time: number, simulated: boolean, drones: Drone[] }>} */
export function getFleet() {
  return call("drone");
}

/** @returns {Promise<Point[]>} */
export async function getPoints() {
  return (await call("point")).points;
}

/** @returns {Promise<Site>} */
export function getSite() {
  return call("site");
}

/** @returns {Promise<Tiles | null>} */
export async function getTiles() {
  return (await call("map")).tiles;
}

/** @returns {Promise<MissionSummary[]>} the newest */
export async function getMissions() {
  return (await call("mission?limit=100")).missions;
}

/**
 * @param {number} missionId
 * @returns {Promise<Mission>}
 */
export function getMission(missionId) {
  return call(`mission/${missionId}`);
}

/**
 * @param {number[]} points
 * @returns {Promise<Mission>}
 */
export function requestMission(points) {
  return call("mission", { method: "POST", body: JSON.stringify({ points }) });
}
