// A mission's timeline, with a lane for each drone that shows its modes and measurements.

import { h, seriesOf, update } from "../lib/dom.js";
import { formatTime, formatValue, isSitePoint, nameOfDrone, nameOfMode } from "../lib/format.js";
import { t } from "../lib/language.js";
import { followsGap } from "./history.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Track } from "./history.js" */
/** @import { Mission } from "../types.js" */

const MODES = ["ONROUTE", "MEASURING", "WAITING", "RETURNING", "MANUAL"];
const MAX_SEGMENTS = 300;
const MAX_MARKS = 40;

/** @param {Track} track */
function segmentsOf({ samples }) {
  /** @type {{ mode?: string, start: number, end: number }[]} */
  const segments = [];
  samples.forEach(({ mode, time }, index) => {
    const last = followsGap(samples, index) ? undefined : segments.at(-1);
    if (last) {
      last.end = time;
    }
    if (!last || last.mode !== mode) {
      segments.push({ mode, start: time, end: time });
    }
  });
  return segments.length > MAX_SEGMENTS
    ? [{ start: samples[0].time, end: samples[samples.length - 1].time }]
    : segments;
}

/** @param {string | undefined} mode */
function classOf(mode) {
  return mode && MODES.includes(mode) ? `segment ${mode.toLowerCase()}` : "segment";
}

/**
 * @param {Mission} mission
 * @param {Track} track
 * @param {Cursor} cursor
 */
function laneOf({ tasks, points, measurements, watch }, track, cursor) {
  const { droneId, taskId } = track;
  const name = nameOfDrone(tasks.find((task) => task.taskId === taskId)?.drone ?? { droneId });
  const segments = segmentsOf(track).map(({ mode, start, end }) =>
    h("span", {
      className: classOf(mode),
      title: `${mode ? nameOfMode(mode) : name} ${formatTime(start)} – ${formatTime(end)}`,
      "--from": cursor.shareAt(start),
      "--to": cursor.shareAt(end),
    }),
  );
  // An order with many readings, or with none, is marked once, when it was done.
  const singles = measurements.filter((each) => each.droneId === droneId && !each.sequence);
  const measured = new Set(singles.map(({ pointId }) => pointId));
  const others = points.flatMap(({ pointId, name, time, droneId: doneBy }) =>
    time && doneBy === droneId && !measured.has(pointId) ? [{ pointId, time, name }] : [],
  );
  const taken = watch || singles.length + others.length > MAX_MARKS ? [] : [...singles, ...others];
  const marks = taken.map((each) =>
    h(
      "span",
      {
        className: "mark",
        title: "value" in each ? `${each.magnitude} ${formatValue(each)}` : each.name,
        "--from": cursor.shareAt(each.time),
      },
      !isSitePoint(each) ? "•" : each.pointId,
    ),
  );
  /** @param {MouseEvent} event */
  function onclick({ clientX, currentTarget }) {
    const { left, width } = /** @type {HTMLElement} */ (currentTarget).getBoundingClientRect();
    cursor.seek(
      cursor.span.start + ((clientX - left) / width) * (cursor.span.end - cursor.span.start),
    );
  }
  const summary = t("{name} reported from {start} to {end}.", {
    name,
    start: formatTime(track.samples[0].time),
    end: formatTime(track.samples[track.samples.length - 1].time),
  });
  return [
    h("span", {}, name),
    h(
      "div",
      {
        className: "lane",
        role: "img",
        "aria-label": summary,
        "--own": `var(${seriesOf(droneId)})`,
        onclick,
      },
      ...segments,
      ...marks,
    ),
  ];
}

/**
 * @param {HTMLElement} parent
 * @param {Cursor} cursor
 * @returns {(mission: Mission, tracks: Track[]) => void}
 */
export function addTimeline(parent, cursor) {
  cursor.follow(() => parent.style.setProperty("--cursor", String(cursor.shareAt(cursor.time))));
  return (mission, tracks) => {
    const seen = new Set(tracks.flatMap(({ samples }) => samples.map(({ mode }) => mode)));
    const keys = MODES.filter((mode) => seen.has(mode)).map((mode) =>
      h("span", {}, h("span", { className: classOf(mode) }), nameOfMode(mode)),
    );
    update(
      parent,
      h(
        "div",
        { className: "lanes" },
        ...tracks.flatMap((track) => laneOf(mission, track, cursor)),
      ),
      h("div", { className: "segment-keys" }, ...keys),
    );
  };
}
