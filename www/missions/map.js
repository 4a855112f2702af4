// A mission's map, as it was at the cursor.

import { h, update } from "../lib/dom.js";
import { formatMagnitude, formatWhole, nameOfMode } from "../lib/format.js";
import { t } from "../lib/language.js";
import { addAreas } from "../map/areas.js";
import { addLines, linesOfItems, placesOf } from "../map/lines.js";
import { addControl, createMap, keepFramed } from "../map/map.js";
import { addPoints } from "../map/points.js";
import { addResults } from "../map/results.js";
import { addVehicles, toDegrees } from "../map/vehicles.js";
import { state, watch } from "../state.js";
import { fixAt, indexAt, splitAtGaps } from "./history.js";
import { magnitudesOf } from "./results.js";

/** @import { Line } from "../map/lines.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { Flights, Track } from "./history.js" */
/** @import { Magnitude } from "./results.js" */
/** @import { Mission } from "../types.js" */

const MAX_CAPTIONED = 12;

/**
 * The mission's points and pieces of paths, with the state and the value that each had at a time.
 * @param {Mission} mission
 * @param {Magnitude | undefined} magnitude
 * @param {number} time
 */
function itemsAt({ points }, magnitude, time) {
  return points.map((point) => {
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
 * Lets the user choose which magnitude colours the map.
 * @param {L.Map} map
 * @param {() => Magnitude[]} offered
 * @param {() => void} onChosen
 */
function addMagnitudeChoice(map, offered, onChosen) {
  const choice = h("select", { "aria-label": t("Magnitude"), onchange: onChosen });
  const chosen = () => offered().find(({ key }) => key === choice.value) ?? offered().at(0);

  addControl(map, "topright", choice);
  return {
    chosen,
    show() {
      const key = chosen()?.key ?? "";
      update(
        choice,
        ...offered().map((each) => h("option", { value: each.key }, formatMagnitude(each))),
      );
      choice.value = key;
      choice.hidden = offered().length < 2;
    },
  };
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
  const magnitude = addMagnitudeChoice(map, () => magnitudesOf(model.mission), redraw);
  const items = () => itemsAt(model.mission, magnitude.chosen(), cursor.time);
  const points = addPoints(map, () => ({
    points: items().filter(({ path }) => !path),
    scale: magnitude.chosen(),
    hasShots: model.mission.shots.length > 0,
  }));
  const redrawPaths = addLines(
    map,
    () => linesOfItems(items().map((item) => ({ ...item, state: item.state ?? "measured" }))),
    410,
  );
  const redrawResults = addResults(map, () => ({
    readings: magnitude.chosen()?.tracks ?? [],
    range: magnitude.chosen()?.range,
    shots: model.mission.shots,
    time: cursor.time,
  }));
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
    ...model.mission.points.flatMap(placesOf),
    ...flights.tracks.flatMap(({ fixes }) => fixes),
  ]);
  let takenCount = 0;

  function redraw() {
    points.redraw();
    redrawPaths();
    redrawResults();
  }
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
  watch(["site"], () => showAreas({ areas: state.site.areas, pads: [] }), signal);
  return () => {
    reframe();
    redrawWhole();
    magnitude.show();
    redraw();
  };
}
