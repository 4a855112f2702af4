// Loads a mission's readings and shots, and sorts the readings for drawing. There may be 100,000 of
// them, so the page opens with the newest few, and later fetches only what is new.

import { get } from "../lib/api.js";
import { magnitudeKey } from "../lib/format.js";
import { groupBy } from "../lib/lists.js";
import { metresBetween } from "../lib/places.js";
import { rangeOf } from "../map/scale.js";

/** @import { Scale } from "../map/scale.js" */
/** @import { Measurement, Mission } from "../types.js" */

/**
 * @typedef {object} Sorted the readings of one magnitude in one unit. Each list is in order of time.
 * @property {string} key
 * @property {Measurement[]} tracks those that were taken along a path, or away from their point
 * @property {Map<number, Measurement[]>} atPoints the others, by point
 * @property {Measurement[][]} profiles the readings of each order that read at several heights
 * @typedef {Scale & Sorted} Magnitude
 */

const FEW_RESULTS = 1000;
const MAX_RESULTS = 100_000;

/** A hovering vehicle strays less than this. */
const STRAY_M = 5;

/** Any change of height counts if the order was cleared for several heights. */
const LEAST_CLIMB_M = 0.8;

/** The colours of a track show smaller differences than those of a few points. */
const LEAST_TRACK_RANGE = 0.02;

/** @param {string | number} missionId */
export function getNewest(missionId, count = FEW_RESULTS, signal = AbortSignal.timeout(60_000)) {
  return /** @type {Promise<Mission>} */ (
    get(`mission/${encodeURIComponent(missionId)}?latest=${count}`, signal)
  );
}

/**
 * @template {{ time: number }} Row
 * @param {Row[]} known
 * @param {Row[]} newest may begin among the rows of one moment
 * @param {number} count how many rows there are in all
 */
function join(known, newest, count) {
  if (newest.length === count) {
    return newest;
  }
  const seam = newest[0].time;
  return [...known.filter(({ time }) => time <= seam), ...newest.filter(({ time }) => time > seam)];
}

/** @param {Mission} mission */
function countMissing({ measurements, measurementCount, shots, shotCount }) {
  return measurementCount - measurements.length + shotCount - shots.length;
}

/** @param {Mission} mission */
export function isPartial(mission) {
  return countMissing(mission) > 0;
}

/**
 * The mission as it is now, with as many of its results as the page shows.
 * @param {Mission} known
 * @param {AbortSignal} signal
 * @returns {Promise<Mission>}
 */
export async function getAgain(known, signal) {
  // A watch reads without end. Its map takes the readings round the cursor from the field instead.
  if (known.watch) {
    return getNewest(known.missionId, FEW_RESULTS, signal);
  }
  const longest = Math.max(known.measurements.length, known.shots.length);
  if (!isPartial(known) || longest >= MAX_RESULTS) {
    const newest = await getNewest(known.missionId, FEW_RESULTS, signal);
    const { measurementCount, shotCount } = newest;
    const joined = {
      ...newest,
      measurements:
        measurementCount === known.measurementCount
          ? known.measurements
          : join(known.measurements, newest.measurements, measurementCount),
      shots: join(known.shots, newest.shots, shotCount),
    };
    // A result may arrive long after its time, and is then not among the newest.
    if (countMissing(joined) === countMissing(known)) {
      return joined;
    }
  }
  return getNewest(known.missionId, MAX_RESULTS, signal);
}

/**
 * Splits the readings of one point into those of each order.
 * @param {Measurement[]} readings
 */
function splitIntoOrders(readings) {
  return groupBy(readings, ({ droneId }) => droneId).flatMap((own) => {
    /** @type {Measurement[][]} */
    const orders = [];
    own.forEach((reading, index) => {
      if ((reading.sequence ?? 0) <= (own[index - 1]?.sequence ?? Infinity)) {
        orders.push([]);
      }
      orders[orders.length - 1].push(reading);
    });
    return orders;
  });
}

/** @param {Measurement[]} readings */
function climbOf(readings) {
  const heights = readings.map(({ position }) => position.height ?? 0);
  return heights.reduce((a, b) => Math.max(a, b)) - heights.reduce((a, b) => Math.min(a, b));
}

/**
 * @param {Mission} mission
 * @param {Measurement[]} readings of one magnitude
 * @returns {Magnitude}
 */
function sortOut({ points, space = {}, watch }, readings) {
  const [{ magnitude, unit }] = readings;
  const items = new Map(points.map((point) => [point.pointId, point]));
  const leastClimb = space.low || space.high ? LEAST_CLIMB_M : STRAY_M;
  const groups = watch ? [] : groupBy(readings, ({ pointId }) => pointId);
  const still = groups.filter((group) => {
    const item = items.get(group[0].pointId);
    /** @param {Measurement} reading */
    const isAway = ({ sequence, position }) =>
      item && sequence && space.radius && metresBetween(item, position) > STRAY_M;
    return !item?.path && !group.some(isAway);
  });
  const atPoints = new Map(still.map((group) => [group[0].pointId, group]));
  const tracks = readings.filter(({ pointId }) => !atPoints.has(pointId));
  const values = readings.map(({ value }) => value);

  return {
    key: magnitudeKey(readings[0]),
    magnitude,
    unit,
    range: rangeOf(values, tracks.length > 0 ? LEAST_TRACK_RANGE : undefined),
    tracks,
    atPoints,
    profiles: groups
      .flatMap(splitIntoOrders)
      .filter((order) => order.length > 1 && climbOf(order) >= leastClimb)
      .sort((a, b) => a[0].time - b[0].time),
  };
}

/** @type {WeakMap<Measurement[], Magnitude[]>} */
const sorted = new WeakMap();

/**
 * The mission's readings by magnitude, in the order in which the magnitudes first appear.
 * @param {Mission} mission
 */
export function magnitudesOf(mission) {
  const { measurements } = mission;
  const magnitudes =
    sorted.get(measurements) ??
    groupBy(measurements, magnitudeKey).map((readings) => sortOut(mission, readings));
  sorted.set(measurements, magnitudes);
  return magnitudes;
}
