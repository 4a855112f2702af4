// A mission's map, as it was at the cursor.

import { formatWhole, nameOfMode } from "../lib/format.js";
import { addAreas } from "../map/areas.js";
import { addLines } from "../map/lines.js";
import { createMap, keepFramed } from "../map/map.js";
import { addPoints } from "../map/points.js";
import { addVehicles, toDegrees } from "../map/vehicles.js";
import { state, watch } from "../state.js";
import { fixAt, indexAt, splitAtGaps } from "./history.js";

/** @import { Line } from "../map/lines.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { Flights, Track } from "./history.js" */
/** @import { Mission } from "../types.js" */

const MAX_CAPTIONED = 12;

/**
 * @param {Mission} mission
 * @param {number} time
 */
function pointsAt({ points, measurements }, time) {
  const taken = new Map(
    measurements.slice(0, indexAt(measurements, time) + 1).map((each) => [each.pointId, each]),
  );
  return points.map((point) => {
    const last = taken.get(point.pointId);
    const pending = point.state === "failed" ? "failed" : "waiting";
    return { ...point, last, state: last ? undefined : pending };
  });
}

/**
 * @param {Track} track
 * @param {number} time
 * @returns {Line[]}
 */
function flownBy(track, time) {
  const here = fixAt(track, time);
  return splitAtGaps(track.fixes).map((run) => {
    const count = indexAt(run, time) + 1;
    const isHere = here && count > 0 && count < run.length;
    return {
      droneId: track.droneId,
      style: "flown",
      places: [...run.slice(0, count), ...(isHere ? [here] : [])],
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
  const showAreas = addAreas(map);
  const points = addPoints(map, () => ({ points: pointsAt(model.mission, cursor.time) }));
  const redrawWhole = addLines(map, () =>
    flights.tracks.map(({ droneId, fixes }) => ({ droneId, style: "faint", places: fixes })),
  );
  const redrawFlown = addLines(
    map,
    () => flights.tracks.flatMap((track) => flownBy(track, cursor.time)),
    430,
  );
  const showVehicles = addVehicles(map);
  const reframe = keepFramed(map, () => [
    ...model.mission.points,
    ...flights.tracks.flatMap(({ fixes }) => fixes),
  ]);
  let takenCount = 0;

  cursor.follow(() => {
    const count = indexAt(model.mission.measurements, cursor.time) + 1;
    if (count !== takenCount) {
      takenCount = count;
      points.redraw();
    }
    redrawFlown();
    showVehicles(markersAt(flights.tracks, cursor.time));
  });
  watch(["site"], () => showAreas({ areas: state.site.areas, pads: [] }), signal);
  return () => {
    reframe();
    redrawWhole();
    points.redraw();
  };
}
