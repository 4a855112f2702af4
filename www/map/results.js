// Tracks of readings, coloured by value, and shots. There may be far more of them than pixels, so
// only the latest one in each small cell of the screen is painted.

import { colour } from "../lib/dom.js";
import { formatTime, formatValue, formatWhole } from "../lib/format.js";
import { t } from "../lib/language.js";
import { addCanvas } from "./canvas.js";
import { toLatLng } from "./map.js";
import { rgbOf } from "./scale.js";
import { addToTooltip, nearestTo } from "./tooltip.js";

/** @import { Surface } from "./canvas.js" */
/** @import { Range } from "./scale.js" */
/** @import { Measurement, Result, Shot } from "../types.js" */

/**
 * @template Row
 * @typedef {{ row: Row, x: number, y: number }} Spot
 */

/**
 * @typedef {object} Scene
 * @property {Measurement[]} readings of one magnitude, in order of time
 * @property {Range} [range]
 * @property {Shot[]} shots in order of time
 * @property {number} time later results are left out
 */

const READING_CELL_PX = 3;
const SHOT_CELL_PX = 6;
const TOUCH_PX = 8;
const SHADES = 48;
const DEPTH = 440;

/** More marks than this are painted as plain squares, which is many times faster. */
const MAX_FINE_MARKS = 3000;

/** @type {WeakMap<Result[], Float64Array>} */
const projected = new WeakMap();

/**
 * Each row's x and y at zoom 0.
 * @param {L.Map} map
 * @param {Result[]} rows
 */
function project(map, rows) {
  let places = projected.get(rows);
  if (!places) {
    places = new Float64Array(2 * rows.length);
    for (let index = 0; index < rows.length; index++) {
      const { x, y } = map.project(toLatLng(rows[index].position), 0);
      places[2 * index] = x;
      places[2 * index + 1] = y;
    }
    projected.set(rows, places);
  }
  return places;
}

/**
 * @template {Result} Row
 * @param {L.Map} map
 * @param {Surface} surface
 * @param {Row[]} rows
 * @param {number} time
 * @param {number} cellPx
 * @returns {Spot<Row>[]} in order of time
 */
function spotsOf(map, { size, at }, rows, time, cellPx) {
  const places = project(map, rows);
  const scale = 2 ** map.getZoom();
  const origin = map.project([0, 0], map.getZoom()).subtract(at({ latitude: 0, longitude: 0 }));
  const columns = Math.ceil(size.x / cellPx);
  const isTaken = new Uint8Array(columns * Math.ceil(size.y / cellPx));
  const spots = [];

  for (let index = rows.length - 1; index >= 0; index--) {
    const x = scale * places[2 * index] - origin.x;
    const y = scale * places[2 * index + 1] - origin.y;
    const cell = Math.floor(y / cellPx) * columns + Math.floor(x / cellPx);
    const isInSight = x >= 0 && y >= 0 && x < size.x && y < size.y;
    if (isInSight && !isTaken[cell] && rows[index].time <= time) {
      isTaken[cell] = 1;
      spots.push({ row: rows[index], x, y });
    }
  }
  return spots.reverse();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Spot<Measurement>[]} spots
 * @param {Range} range
 * @param {string} outline
 */
function paintReadings(context, spots, { least, most }, outline) {
  const shades = Array.from(
    { length: SHADES + 1 },
    (_, step) => `rgb(${rgbOf(step, { least: 0, most: SHADES })})`,
  );
  const isFine = spots.length <= MAX_FINE_MARKS;
  /** @type {(spot: Spot<Measurement>, radius: number) => void} */
  const disc = ({ x, y }, radius) => {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  };

  // All the outlines come first, so that close readings merge into one band.
  context.fillStyle = outline;
  spots.forEach((spot) => isFine && disc(spot, 5.5));
  for (const spot of spots) {
    context.fillStyle = shades[Math.round((SHADES * (spot.row.value - least)) / (most - least))];
    if (isFine) {
      disc(spot, 4.5);
    } else {
      context.fillRect(Math.round(spot.x) - 2, Math.round(spot.y) - 2, 5, 5);
    }
  }
}

/**
 * A shot is a square, with a tick that shows the camera's yaw.
 * @param {CanvasRenderingContext2D} context
 * @param {Spot<Shot>[]} spots
 * @param {Record<string, string>} colours
 */
function paintShots(context, spots, { ink, paper }) {
  Object.assign(context, { strokeStyle: ink, lineWidth: 1.5 });
  for (const { row, x, y } of spots) {
    const yaw = (row.attitude.yaw * Math.PI) / 180;
    if (spots.length <= MAX_FINE_MARKS) {
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(x + 8 * Math.sin(yaw), y - 8 * Math.cos(yaw));
      context.stroke();
    }
    context.fillStyle = ink;
    context.fillRect(x - 3.5, y - 3.5, 7, 7);
    context.fillStyle = paper;
    context.fillRect(x - 2, y - 2, 4, 4);
  }
}

/** @param {Measurement | Shot} row */
function describe(row) {
  const what =
    "imageIndex" in row
      ? (row.file ?? t("Image {index}", { index: row.imageIndex }))
      : t("{value}, measured", { value: `${row.magnitude} ${formatValue(row)}` });
  const by = t("vehicle {id}", { id: row.droneId });
  return [what, formatWhole(row.position.height, "m"), by, formatTime(row.time)].join(" · ");
}

/**
 * @param {L.Map} map
 * @param {() => Scene} sceneOf
 * @returns {() => void} requests a repaint
 */
export function addResults(map, sceneOf) {
  const colours = { ink: colour("--ink"), paper: colour("--paper") };
  /** @type {Spot<Measurement | Shot>[]} */
  let painted = [];

  addToTooltip(map, DEPTH, (pixel) => {
    const spot = nearestTo(painted, pixel, TOUCH_PX);
    return spot && describe(spot.row);
  });
  return addCanvas(map, DEPTH, (surface) => {
    const { readings, range, shots, time } = sceneOf();
    const read = spotsOf(map, surface, readings, time, READING_CELL_PX);
    const shot = spotsOf(map, surface, shots, time, SHOT_CELL_PX);
    if (range) {
      paintReadings(surface.context, read, range, colours.ink);
    }
    paintShots(surface.context, shot, colours);
    painted = [...read, ...shot];
  });
}
