// The console's copy of the server's state, kept up to date through /events. Things that have no
// event, such as the site or a vehicle on the ground, are polled every few seconds.

import { get, messageOf, ApiError } from "./lib/api.js";
import { isUnderWay } from "./lib/format.js";
import { t } from "./lib/language.js";
import { metresBetween } from "./lib/places.js";
import { every, throttled } from "./lib/timing.js";

/** @import * as Api from "./types.js" */
/** @typedef {"server" | "drones" | "positions" | "missions" | "points" | "site"} Topic */

const TRAIL_LENGTH = 200;
const CLOCK_TOLERANCE_MS = 5 * 60_000;
const RECENT_MISSIONS = 6;
const MAX_FOLLOWED = 8;
const AT_POINT_M = 10;

/**
 * The event stream ends every ten minutes, or at once under CGI, and reconnects within a second.
 */
const STREAM_GRACE_MS = 2500;

export const state = {
  /** @type {Api.Session} */
  session: { role: "anybody", hasAdmin: true },
  /** @type {Api.Health | undefined} */
  health: undefined,
  isSimulated: false,
  /** @type {{ assign?: string, endurance?: number, reserve?: number, shareHeights?: boolean }} the ground's */
  settings: {},
  isConnected: true,
  problem: "",
  /** @type {Map<number, Api.Drone>} */
  drones: new Map(),
  /** @type {Map<number, Api.Place[]>} */
  trails: new Map(),
  /** @type {Api.MissionSummary[]} */
  recent: [],
  /** @type {Api.Mission[]} those that are flying, and the first few that wait */
  underWay: [],
  /** @type {Map<number, Api.Point>} */
  points: new Map(),
  /** @type {Api.Site} */
  site: { areas: [], pads: [], elevation: null, pointCount: 0 },
};

const bus = new EventTarget();
let clockReadAt = 0;
let isStreamDown = false;
let openedAt = -Infinity;

/** @type {Map<unknown, string>} */
const failures = new Map();

/** @type {EventSource | undefined} */
let stream;

/** @param {string} topic */
function announce(topic) {
  bus.dispatchEvent(new Event(topic));
}

/**
 * Calls `show` now, and whenever any of the topics changes.
 * @param {Topic[]} topics
 * @param {() => void} show
 * @param {AbortSignal} [signal]
 */
export function watch(topics, show, signal) {
  topics.forEach((topic) => bus.addEventListener(topic, show, { signal }));
  show();
}

/**
 * @param {number} missionId
 * @param {() => void} notice called for each new event or sample of that mission
 * @param {AbortSignal} signal
 */
export function watchMission(missionId, notice, signal) {
  bus.addEventListener(`mission ${missionId}`, notice, { signal });
  bus.addEventListener("reconnected", notice, { signal });
}

/** The time on the server's clock, which differs from the browser's in a simulation. */
export function now() {
  const { time = Date.now(), clockSpeed = 0 } = state.health ?? {};
  return time + clockSpeed * (performance.now() - clockReadAt);
}

/** @param {Api.Role} role */
export function may(role) {
  const roles = ["anybody", "viewer", "operator", "admin"];
  return roles.indexOf(state.session.role) >= roles.indexOf(role);
}

export function hasGround() {
  return Boolean(state.health?.parts.ground);
}

/** The ground's own vehicles, which can be commanded. */
export function vehicles() {
  return [...state.drones.values()].filter((drone) => drone.service);
}

/**
 * The vehicles that serve a mission. A running mission that has none is waiting.
 * @param {Api.MissionSummary} mission
 */
export function vehiclesOf({ missionId }) {
  return vehicles().filter((drone) => drone.missionId === missionId);
}

/**
 * The mission that a vehicle serves, if it is under way.
 * @param {Api.Drone} drone
 */
export function missionOf({ missionId }) {
  return state.underWay.find((mission) => mission.missionId === missionId);
}

/** @param {Api.Drone} drone */
export function isStale({ online, time = 0 }) {
  const freshMs = Math.max(5000, 3000 * (state.health?.clockSpeed ?? 1));
  return !online || !state.isConnected || now() - time > freshMs;
}

function updateConnectionState() {
  [state.problem = ""] = failures.values();
  state.isConnected = !isStreamDown && !state.problem;
  announce("server");
}

/** @param {() => Promise<void>} read */
async function trackFailure(read) {
  await read().then(
    () => failures.delete(read),
    (failure) => {
      const isSignedOut = failure instanceof ApiError && failure.status === 401;
      failures.set(
        read,
        isSignedOut ? t("You have been signed out. Load the page again.") : messageOf(failure),
      );
    },
  );
  updateConnectionState();
}

/**
 * The sample's position, if it is valid. Other drones may send anything, or 0, 0 for no fix.
 * @param {Partial<Api.Motion>} sample
 */
export function fixOf({ position }) {
  const isPlace = typeof position?.latitude === "number" && typeof position.longitude === "number";
  return isPlace && (position.latitude || position.longitude) ? position : undefined;
}

/** @param {Api.Drone} drone */
function extendTrail(drone) {
  const trail = drone.landed ? [] : (state.trails.get(drone.droneId) ?? []);
  const [here, last] = [fixOf(drone), trail.at(-1)];
  if (here && (!last || metresBetween(here, last) > 2)) {
    trail.push(here);
    trail.splice(0, trail.length - TRAIL_LENGTH);
  }
  state.trails.set(drone.droneId, trail);
}

/**
 * As on the server, a time from a clock that is well ahead counts as a few minutes ago. It would
 * otherwise hide the samples of a right clock.
 * @param {Partial<Api.Motion>} sample
 * @param {Partial<Api.Motion>} other
 */
function isNewer({ time = 0 }, { time: otherTime = 0 }) {
  const present = now();
  const [recency, otherRecency] = [time, otherTime].map((each) =>
    each > present + CLOCK_TOLERANCE_MS ? present - CLOCK_TOLERANCE_MS : each,
  );
  return recency === otherRecency ? time > otherTime : recency > otherRecency;
}

/**
 * @param {Api.Drone} drone
 * @param {Partial<Api.Motion>} sample
 */
function takeIfNewer(drone, sample) {
  if (isNewer(sample, drone)) {
    const { time, battery = drone.battery, mode = drone.mode, attitude, speed } = sample;
    const position = fixOf(sample) ?? drone.position;
    Object.assign(drone, { time, battery, mode, attitude, speed, position });
  }
}

async function readHealth() {
  state.health = await get("health");
  clockReadAt = performance.now();
}

async function readDrones() {
  const timesBefore = new Map(
    [...state.drones.values()].map(({ droneId, time }) => [droneId, time]),
  );
  /** @type {{ simulated: boolean, settings?: typeof state.settings, drones: Api.Drone[] }} */
  const { simulated, settings = {}, drones } = await get("drone?limit=2000");
  for (const drone of drones) {
    const known = state.drones.get(drone.droneId);
    if (known && known.time !== timesBefore.get(drone.droneId)) {
      takeIfNewer(drone, known); // the stream delivered a newer sample meanwhile
    }
    extendTrail(drone);
  }
  state.isSimulated = simulated;
  state.settings = settings;
  state.drones = new Map(drones.map((drone) => [drone.droneId, drone]));
  announce("drones");
}

async function readMissions() {
  const [recent, running, queued] = await Promise.all(
    [`limit=${RECENT_MISSIONS}`, "state=running", "state=queued"].map(
      async (query) =>
        /** @type {Api.MissionSummary[]} */ ((await get(`mission?${query}`)).missions),
    ),
  );
  const ids = new Set(
    [...running.reverse(), ...queued.reverse()].map(({ missionId }) => missionId),
  );
  const flying = new Set(vehicles().map(({ missionId }) => missionId));
  const followed = [...ids]
    .filter((id, index) => index < MAX_FOLLOWED || flying.has(id))
    .map((id) => get(`mission/${id}?latest=1`)); // the points carry their own values
  state.underWay = (await Promise.all(followed)).filter(isUnderWay);
  state.recent = recent;
  announce("missions");
}

async function readPoints() {
  /** @type {{ points: Api.Point[] }} */
  const { points } = await get("point");
  state.points = new Map(points.map((point) => [point.pointId, point]));
  announce("points");
}

async function readSite() {
  const site = await get("site");
  if (site.pointCount !== state.points.size || failures.has(readPoints)) {
    refreshPoints();
  }
  if (JSON.stringify(site) !== JSON.stringify(state.site)) {
    state.site = site;
    announce("site");
  }
}

const refreshHealth = throttled(() => trackFailure(readHealth), 200);
export const refreshDrones = throttled(() => trackFailure(readDrones), 300);
export const refreshMissions = throttled(() => trackFailure(readMissions), 400);
export const refreshPoints = throttled(() => trackFailure(readPoints), 200);
export const refreshSite = throttled(() => trackFailure(readSite), 200);
const announcePositions = throttled(() => announce("positions"), 100);
const announcePoints = throttled(() => announce("points"), 500);

function refreshAll() {
  [refreshHealth, refreshDrones, refreshMissions, refreshPoints, refreshSite].forEach((each) =>
    each(),
  );
  announce("reconnected");
}

/** @param {Api.Sample} sample */
function onTelemetry(sample) {
  const drone = state.drones.get(sample.droneId);
  if (drone) {
    takeIfNewer(drone, sample);
    extendTrail(drone);
    announcePositions();
  }
  announce(`mission ${sample.missionId}`);
}

/** @param {Api.SensorSample} sample */
function onReading({ missionId, pointId = 0, time, sequence = 0, values, position }) {
  const point = state.points.get(pointId);
  const mission = state.underWay.find((each) => each.missionId === missionId);
  // As on the server, a reading that was taken on the way to a point is not that point's value.
  const isThere =
    sequence === 0 ||
    (point &&
      position &&
      metresBetween(point, position) <= AT_POINT_M + (mission?.space?.radius ?? 0));
  // The magnitude that an order reports first stands for the point.
  const value =
    sequence <= 1
      ? values[0]
      : values.find(({ magnitude }) => magnitude === point?.last?.magnitude);
  if (point && mission && isThere && value && time > (point.last?.time ?? 0)) {
    point.last = { ...value, time };
    announcePoints();
  }
  announce(`mission ${missionId}`);
}

/** @param {Api.MissionSummary} mission */
function onMission({ missionId }) {
  refreshMissions();
  refreshDrones();
  announce(`mission ${missionId}`);
}

function openStream() {
  const source = new EventSource("events");
  const handlers = { telemetry: onTelemetry, reading: onReading, mission: onMission };

  stream = source;
  for (const [type, handle] of Object.entries(handlers)) {
    source.addEventListener(type, ({ data }) => handle(JSON.parse(data)));
  }
  source.addEventListener("gap", refreshAll);
  let isResumed = false;
  source.onopen = () => {
    if (!isResumed || isStreamDown) {
      refreshAll();
    }
    isResumed = true;
    isStreamDown = false;
    openedAt = performance.now();
  };
  source.onerror = () => {
    const endedAt = performance.now();
    setTimeout(() => {
      isStreamDown = openedAt < endedAt && !document.hidden;
      updateConnectionState();
    }, STREAM_GRACE_MS);
  };
}

/** A browser allows only six connections to a host, so a hidden tab closes its stream. */
function openOrCloseStream() {
  if (document.hidden) {
    stream?.close();
  } else if (!stream || stream.readyState === EventSource.CLOSED) {
    openStream();
  }
}

/** Resolves once the health and the drones have been read, or have failed to load. */
export async function connect() {
  document.addEventListener("visibilitychange", openOrCloseStream);
  every(1000, () => [refreshHealth, refreshDrones, openOrCloseStream].forEach((each) => each()));
  every(4000, () => [refreshSite, refreshMissions].forEach((each) => each()));
  every(60_000, refreshPoints);
  await Promise.all([readHealth, readDrones].map(trackFailure));
  openOrCloseStream();
}
