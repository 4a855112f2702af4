// Loads a mission's samples, but no more than a screen can show. An evenly spaced overview comes
// first, because that is quick for a mission of any length. Then comes a version that keeps every
// peak, and then more detail for any span that the user zooms into.

import { address, get } from "../lib/api.js";
import { groupBy } from "../lib/lists.js";
import { showsDegrees } from "../map/vehicles.js";
import { fixOf } from "../state.js";

/** @import { History, Mission, Place, Sample, SensorSample } from "../types.js" */

/**
 * @typedef {{ start: number, end: number }} Span
 * @typedef {{ taskId: number, droneId: number, samples: Sample[], fixes: (Place & Sample)[] }} Samples
 * @typedef {Samples & { isInDegrees: boolean }} Track
 */

const OVERVIEW_SAMPLES = 2000;
const DETAIL_SAMPLES = 16_000;
const MAX_SAMPLES_PER_STREAM = 3000;

/**
 * No line is drawn across a gap that is longer than this and also unusually long for its stream.
 */
const LONGEST_STEP_MS = 15_000;

/**
 * The index of the last row at or before `time`; -1 if there is none.
 * @param {{ time: number }[]} rows
 * @param {number} time
 */
export function indexAt(rows, time) {
  let [low, high] = [-1, rows.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = rows[middle].time <= time ? [middle, high] : [low, middle];
  }
  return low;
}

/**
 * Whether there is a gap in the data between a row and the previous row.
 * @param {{ time: number }[]} rows
 * @param {number} index
 */
export function followsGap(rows, index) {
  const usualMs = (rows[rows.length - 1].time - rows[0].time) / rows.length;
  return (
    index > 0 && rows[index].time - rows[index - 1].time > Math.max(LONGEST_STEP_MS, 10 * usualMs)
  );
}

/**
 * @template {{ time: number }} Row
 * @param {Row[]} rows
 * @returns {Row[][]}
 */
export function splitAtGaps(rows) {
  const starts = [...rows.keys()].filter((index) => index === 0 || followsGap(rows, index));
  return starts.map((start, run) => rows.slice(start, starts[run + 1]));
}

/**
 * @param {Track} track
 * @param {number} time
 * @returns {(Place & Sample) | undefined}
 */
export function fixAt({ fixes }, time) {
  const index = indexAt(fixes, time);
  const [from, to] = [fixes[index], fixes[index + 1]];
  if (!from || !to || followsGap(fixes, index + 1)) {
    return from;
  }
  const share = (time - from.time) / (to.time - from.time);
  return {
    ...from,
    latitude: from.latitude + share * (to.latitude - from.latitude),
    longitude: from.longitude + share * (to.longitude - from.longitude),
  };
}

/**
 * @template {{ time: number }} Row
 * @param {Row[]} coarse
 * @param {Row[]} fine
 * @param {Span} span
 */
function patch(coarse, fine, { start, end }) {
  const outside = coarse.filter(({ time }) => time < start || time > end);
  return [...outside, ...fine].sort((a, b) => a.time - b.time);
}

/**
 * @template {{ time: number }} Row
 * @param {Row[]} fine
 * @param {Row[]} coarse may continue after `fine` ends
 */
function extend(fine, coarse) {
  const end = fine.reduce((latest, { time }) => Math.max(latest, time), 0);
  return [...fine, ...coarse.filter(({ time }) => time > end)];
}

export class Flights {
  /** @type {Track[]} */
  tracks = [];
  /** @type {SensorSample[][]} */
  sensors = [];
  /** @type {History} */
  #whole = { telemetry: [], readings: [] };
  /** @type {(History & Span) | undefined} */
  #zoomed;
  #zoomCount = 0;
  /** @type {History} keeps every peak, up to the time at which it was fetched */
  #detailed = { telemetry: [], readings: [] };

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
  }

  /**
   * @param {Mission} mission
   * @param {number} budget
   * @param {{ spaced?: true } & Partial<Span>} query
   * @returns {Promise<History>}
   */
  #fetch({ missionId, tasks }, budget, query) {
    const points = Math.min(
      Math.max(Math.round(budget / tasks.length), 40),
      MAX_SAMPLES_PER_STREAM,
    );
    return get(address(`telemetry/mission/${missionId}`, { points, ...query }), this.signal);
  }

  #sort() {
    const zoomed = this.#zoomed ?? { telemetry: [], readings: [], start: 0, end: 0 };
    const telemetry = patch(
      extend(this.#detailed.telemetry, this.#whole.telemetry),
      zoomed.telemetry,
      zoomed,
    );
    const readings = patch(
      extend(this.#detailed.readings, this.#whole.readings),
      zoomed.readings,
      zoomed,
    );

    this.sensors = groupBy(readings, ({ taskId, sensorId }) => `${taskId} ${sensorId}`);
    this.tracks = groupBy(telemetry, ({ taskId }) => taskId)
      .map((samples) => ({
        taskId: samples[0].taskId,
        droneId: samples[0].droneId,
        samples,
        isInDegrees: samples.some(showsDegrees),
        fixes: samples.flatMap((sample) => {
          const place = fixOf(sample);
          return place ? [{ ...sample, latitude: place.latitude, longitude: place.longitude }] : [];
        }),
      }))
      .sort((a, b) => a.droneId - b.droneId);
  }

  /** @param {Mission} mission */
  async loadOverview(mission) {
    this.#whole = await this.#fetch(mission, OVERVIEW_SAMPLES, { spaced: true });
    this.#sort();
  }

  /**
   * @param {Mission} mission
   * @param {Span} [span] the whole mission by default
   */
  async loadDetail(mission, span) {
    const asked = span && ++this.#zoomCount;
    const history = await this.#fetch(mission, DETAIL_SAMPLES, { ...span });
    if (span && asked !== this.#zoomCount) {
      return;
    }
    if (span) {
      this.#zoomed = { ...history, ...span };
    } else {
      this.#detailed = history;
    }
    this.#sort();
  }

  /**
   * @param {Mission} mission
   * @returns {Span}
   */
  spanWith({ state, events, requestedAt, measurements, shots }) {
    const streams = [...this.tracks.map(({ samples }) => samples), ...this.sensors];
    const flown = streams.flatMap((rows) => [rows[0].time, rows[rows.length - 1].time]);
    // An external mission may have been registered long before its flight, or after it.
    const times = [
      ...flown,
      ...[...measurements.slice(-1), ...shots.slice(-1)].map(({ time }) => time),
      ...(state === "external" ? [] : events.slice(-1).map(({ time }) => time)),
    ];
    const start = Math.min(
      ...times,
      state === "external" && flown.length > 0 ? Infinity : requestedAt,
    );
    return { start, end: Math.max(...times, start + 1000) };
  }
}
