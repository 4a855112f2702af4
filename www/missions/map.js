// A mission's map, as it was at the cursor.

import { cornersOf } from "../field/grid.js";
import { TRACK_MS } from "../field/layer.js";
import { createLegend } from "../field/legend.js";
import { formatWhole, nameOfMode } from "../lib/format.js";
import { addAreas } from "../map/areas.js";
import { addLines, linesOfItems, placesOf } from "../map/lines.js";
import { createMap, keepFramed } from "../map/map.js";
import { addPoints, statesOf } from "../map/points.js";
import { addRelief } from "../map/relief.js";
import { addResults } from "../map/results.js";
import { addVehicles, toDegrees } from "../map/vehicles.js";
import { state, watch } from "../state.js";
import { addReplayField } from "./field.js";
import { fixAt, indexAt, splitAtGaps } from "./history.js";

/** @import { Line } from "../map/lines.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { Flights, Track } from "./history.js" */
/** @import { Magnitude } from "./results.js" */
/** @import { Mission, Place } from "../types.js" */

const MAX_CAPTIONED = 12;

/**
 * The mission's points and pieces of paths, with the state and the value that each had at a time.
 * @param {Mission} mission
 * @param {Magnitude | undefined} magnitude
 * @param {number} time
 */
function itemsAt({ points, watch }, magnitude, time) {
  return points.map((point) => {
    if (watch) {
      return { ...point, last: undefined, state: undefined }; // a watch finishes no point
    }
    const readings = magnitude?.atPoints.get(point.pointId) ?? [];
    const last = readings[indexAt(readings, time)];
    const pending = point.state === "failed" ? "failed" : "waiting";
    return {
      ...point,
      last,
      state: last || (point.time ?? Infinity) <= time ? undefined : pending,
    };
  });
}

/**
 * @param {Track} track
 * @param {number} time
 * @param {number} since
 * @returns {Line[]}
 */
function flownBy(track, time, since) {
  const here = fixAt(track, time);
  return splitAtGaps(track.fixes).map((run) => {
    const count = indexAt(run, time) + 1;
    const isHere = here && count > 0 && count < run.length;
    return {
      droneId: track.droneId,
      style: "flown",
      places: [...run.slice(indexAt(run, since) + 1, count), ...(isHere ? [here] : [])],
    };
  });
}

/**
 * @param {Track[]} tracks
 * @param {number} time
 */
function markersAt(tracks, time) {
  return tracks.flatMap((track) => {
    const { taskId, droneId, fixes } = track;
    const fix = fixAt(track, time);
    const isOver = time > (fixes.at(-1)?.time ?? 0);
    const height = fix?.position?.height;
    const isCaptioned = !isOver && tracks.length <= MAX_CAPTIONED;
    const words = isCaptioned
      ? [fix?.mode && nameOfMode(fix.mode), height && formatWhole(height, "m")]
      : [];
    const status = words.filter(Boolean).join(" ");
    return fix
      ? [
          {
            key: taskId,
            droneId,
            place: fix,
            status,
            heading: toDegrees(fix.attitude?.yaw, track.isInDegrees),
          },
        ]
      : [];
  });
}

/**
 * @param {HTMLElement} element
 * @param {{ mission: Mission, flights: Flights, cursor: Cursor }} model
 * @param {AbortSignal} signal
 * @returns {() => void} to call when the model has changed
 */
export function addMissionMap(element, model, signal) {
  const { flights, cursor } = model;
  const map = createMap(element, signal);
  addRelief(map, signal);
  const showAreas = addAreas(map);
  const replayed = addReplayField(map, model, redraw, signal);
  const legend = createLegend(replayed.choice);
  // The tracks of a watch would soon cover the field, so only their latest part is drawn.
  const isWatch = Boolean(model.mission.watch);
  const items = () => itemsAt(model.mission, replayed.measured(), cursor.time);
  const points = addPoints(map, () => ({
    points: items().filter(({ path }) => !path),
    scale: replayed.scale(),
    isOverField: isWatch,
  }));
  const redrawPaths = addLines(
    map,
    () => linesOfItems(items().map((item) => ({ ...item, state: item.state ?? "measured" }))),
    410,
  );
  const redrawResults = addResults(map, () => ({
    readings: isWatch ? [] : (replayed.measured()?.tracks ?? []),
    range: replayed.scale()?.range,
    shots: model.mission.shots,
    time: cursor.time,
  }));
  const redrawWhole = addLines(map, () =>
    (isWatch ? [] : flights.tracks).map(({ droneId, fixes }) => ({
      droneId,
      style: "faint",
      places: fixes,
    })),
  );
  const redrawFlown = addLines(
    map,
    () =>
      flights.tracks.flatMap((track) =>
        flownBy(track, cursor.time, isWatch ? cursor.time - TRACK_MS : 0),
      ),
    430,
  );
  const showVehicles = addVehicles(map);
  /** @type {Place[]} for a mission that has only fixed sensors; they outlast each estimate */
  let fieldCorners = [];
  const reframe = keepFramed(map, () => {
    const own = [
      ...model.mission.points.flatMap(placesOf),
      ...flights.tracks.flatMap(({ fixes }) => fixes),
    ];
    return own.length > 0 ? own : fieldCorners;
  });
  let takenCount = 0;

  function redraw() {
    const field = replayed.field();
    if (field && fieldCorners.length === 0) {
      fieldCorners = cornersOf(field.grid);
      reframe();
    }
    points.redraw();
    redrawPaths();
    redrawResults();
    legend.show({
      scale: replayed.scale(),
      field,
      states: statesOf(itemsAt(model.mission, undefined, -Infinity).filter(({ path }) => !path)),
      hasShots: model.mission.shots.length > 0,
    });
  }
  element.after(legend.element);
  cursor.follow(() => {
    const { measurements, shots, points } = model.mission;
    const doneCount = points.filter(({ time = Infinity }) => time <= cursor.time).length;
    const count = indexAt(measurements, cursor.time) + indexAt(shots, cursor.time) + doneCount;
    if (count !== takenCount) {
      takenCount = count;
      redraw();
    }
    redrawFlown();
    showVehicles(markersAt(flights.tracks, cursor.time));
  });
  watch(["site"], () => showAreas({ ...state.site, pads: [] }), signal);
  return () => {
    reframe();
    redrawWhole();
    replayed.refresh();
  };
}
