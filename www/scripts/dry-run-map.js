// A dry run from above: the cleared space, the track, the readings and the shots.

import { colour } from "../lib/dom.js";
import { addAreas, extentOf } from "../map/areas.js";
import { addCanvas } from "../map/canvas.js";
import { createMap, frame } from "../map/map.js";

/** @import { Surface } from "../map/canvas.js" */
/** @import { Area, Place } from "../types.js" */
/** @import { DryOrder, DryRun } from "./dry-run.js" */

const METRES_PER_DEGREE = 111_200;
const THINNEST_SPACE_PX = 10;

/**
 * @param {Surface} surface
 * @param {Place[]} places
 */
function trace({ context, at }, places) {
  // The first place comes twice, so that a single place is drawn too, as a dot.
  places.slice(0, 1).forEach((first) => context.moveTo(at(first).x - 0.01, at(first).y));
  places.map(at).forEach(({ x, y }) => context.lineTo(x, y));
}

/**
 * A line with round ends covers exactly what is within a radius of its path.
 * @param {Surface} surface
 * @param {DryOrder["space"]} space
 */
function paintSpace(surface, { path, radius }) {
  const { context, at } = surface;
  const edge = { ...path[0], latitude: path[0].latitude + radius / METRES_PER_DEGREE };

  context.lineWidth = Math.max(2 * at(edge).distanceTo(at(path[0])), THINNEST_SPACE_PX);
  context.beginPath();
  trace(surface, path);
  context.stroke();
}

/**
 * @param {Surface} surface
 * @param {DryRun} run
 */
function paintFlight(surface, { orders, track, measurements, shots }) {
  const { context, at } = surface;

  Object.assign(context, { lineCap: "round", strokeStyle: colour("--good"), globalAlpha: 0.2 });
  orders.forEach(({ space }) => paintSpace(surface, space));

  Object.assign(context, { strokeStyle: colour("--series-0"), globalAlpha: 1, lineWidth: 2 });
  context.beginPath();
  trace(surface, track);
  context.stroke();

  context.fillStyle = colour("--wanted");
  for (const { x, y } of measurements.map(({ position }) => at(position))) {
    context.beginPath();
    context.arc(x, y, 3, 0, 2 * Math.PI);
    context.fill();
  }
  context.fillStyle = colour("--series-3");
  shots
    .map(({ position }) => at(position))
    .forEach(({ x, y }) => context.fillRect(x - 4, y - 4, 8, 8));
}

/**
 * @param {HTMLElement} element must already be in the page
 * @param {DryRun} run
 * @param {Area[]} areas
 * @param {AbortSignal} signal
 * @returns {(time?: number) => void} marks where the vehicle was at a time
 */
export function drawFlight(element, run, areas, signal) {
  const map = createMap(element, signal);
  const corners = run.orders.flatMap(({ space: { path, radius } }) =>
    path.flatMap((place) => extentOf(/** @type {Area} */ ({ ...place, radius }))),
  );
  /** @type {Place | undefined} */
  let marked;
  const repaintMark = addCanvas(map, 430, ({ context, at }) => {
    if (marked) {
      Object.assign(context, { strokeStyle: colour("--ink"), lineWidth: 2 });
      context.beginPath();
      context.arc(at(marked).x, at(marked).y, 7, 0, 2 * Math.PI);
      context.stroke();
    }
  });

  map.scrollWheelZoom.disable();
  addAreas(map)({ areas, pads: [{ padId: 1, ...run.pad }] });
  addCanvas(map, 420, (surface) => paintFlight(surface, run))();
  frame(map, [run.pad, ...run.track, ...corners]);
  return (time) => {
    marked = time === undefined ? undefined : run.track.find((sample) => sample.time >= time);
    repaintMark();
  };
}
