// The field on a map: the estimate as a wash of colour, and its recent readings as outlined marks.

import { colour } from "../lib/dom.js";
import { formatAge, formatEstimate, formatValue } from "../lib/format.js";
import { t } from "../lib/language.js";
import { addCanvas } from "../map/canvas.js";
import { toPlace } from "../map/map.js";
import { rgbOf } from "../map/scale.js";
import { addToTooltip, nearestTo } from "../map/tooltip.js";
import { gridPainter, valueAt } from "./grid.js";

/** @import { Surface } from "../map/canvas.js" */
/** @import { Range } from "../map/scale.js" */
/** @import { Field, FieldReading } from "../types.js" */

/**
 * @typedef {{ field?: Field, range?: Range, hidesTracks?: boolean }} Scene
 * @typedef {{ reading: FieldReading, x: number, y: number }} Spot
 */

/** How much of a vehicle's track has its readings drawn. */
export const TRACK_MS = 60_000;

const ESTIMATE_DEPTH = 380;
const READINGS_DEPTH = 435;
const DOT_SPACING_PX = 10;
const TOUCH_PX = 10;

/**
 * The newest reading of each fixed sensor, and as many of the others as do not hide each other.
 * @param {Surface} surface
 * @param {FieldReading[]} readings
 * @returns {Spot[]} oldest first
 */
function spotsOf({ at }, readings) {
  /** @type {Map<number, Spot>} */
  const lastKept = new Map();
  const spots = [];

  for (const reading of [...readings].sort((a, b) => b.time - a.time)) {
    const { x, y } = at(reading);
    const last = lastKept.get(reading.sensorId);
    if (!last || (!reading.fixed && Math.hypot(x - last.x, y - last.y) >= DOT_SPACING_PX)) {
      spots.push({ reading, x, y });
      lastKept.set(reading.sensorId, { reading, x, y });
    }
  }
  return spots.reverse();
}

/**
 * A fixed sensor is a diamond. A reading in flight is a dot, which shrinks with age.
 * @param {Spot} spot
 * @param {number} time
 */
function shapeOf({ reading, x, y }, time) {
  if (reading.fixed) {
    return new Path2D(`M${x} ${y - 8}l8 8l-8 8l-8 -8z`);
  }
  const dot = new Path2D();
  const age = (time - reading.time) / TRACK_MS;
  dot.arc(x, y, 4.5 - 2 * age, 0, 2 * Math.PI);
  return dot;
}

/**
 * @param {Field | undefined} field
 * @param {FieldReading} reading
 */
function isLeftOut(field, reading) {
  return Boolean(field?.sensorsLeftOut?.some(({ sensorId }) => sensorId === reading.sensorId));
}

/**
 * @param {L.Map} map
 * @param {() => Scene} sceneOf
 */
function addReadings(map, sceneOf) {
  const [ink, paper, alarm] = ["--ink", "--paper", "--alarm"].map(colour);
  /** @type {Spot[]} */
  let spots = [];

  const refreshTooltip = addToTooltip(map, READINGS_DEPTH, (pixel) => {
    const { field } = sceneOf();
    const reading = nearestTo(spots, pixel, TOUCH_PX)?.reading;
    if (!field || !reading) {
      return undefined;
    }
    const text = t("{value}, measured {age} ago by sensor {id}", {
      value: formatValue({ value: reading.value, unit: field.unit }),
      age: formatAge(field.time - reading.time),
      id: reading.sensorId,
    });
    return isLeftOut(field, reading) ? `${text} · ${t("left out as faulty")}` : text;
  });
  return addCanvas(map, READINGS_DEPTH, (surface) => {
    const { context } = surface;
    const { field, range, hidesTracks } = sceneOf();
    const shown = field?.readings?.filter(
      ({ fixed, time }) => fixed || (!hidesTracks && field.time - time <= TRACK_MS),
    );

    spots = spotsOf(surface, shown ?? []);
    for (const spot of spots) {
      const shape = shapeOf(spot, field?.time ?? 0);
      const isFaulty = isLeftOut(field, spot.reading);
      Object.assign(context, { strokeStyle: paper, lineWidth: 3 });
      context.stroke(shape);
      context.fillStyle = range && !isFaulty ? `rgb(${rgbOf(spot.reading.value, range)})` : paper;
      context.fill(shape);
      Object.assign(context, {
        strokeStyle: isFaulty ? alarm : ink,
        lineWidth: isFaulty ? 2 : 1.2,
      });
      context.stroke(shape);
    }
    refreshTooltip();
  });
}

/**
 * @param {Field} field
 * @param {import("../types.js").Place} place
 */
function describeEstimate({ grid, unit, ahead }, place) {
  const [value, sd] = [grid.values, grid.sds ?? []].map((cells) => valueAt(grid, cells, place));
  if (value === undefined || sd === undefined) {
    return undefined;
  }
  const estimate = formatEstimate({ value, sd, unit });
  return ahead > 0
    ? t("about {estimate}, forecast {ahead} s ahead", { estimate, ahead })
    : t("about {estimate}, estimated", { estimate });
}

/**
 * @param {L.Map} map
 * @param {() => Scene} sceneOf
 * @returns {() => void} requests a repaint
 */
export function addField(map, sceneOf) {
  const paintGrid = gridPainter();
  const redrawReadings = addReadings(map, sceneOf);
  const redrawEstimate = addCanvas(map, ESTIMATE_DEPTH, (surface) => {
    const { field, range } = sceneOf();
    if (field && range) {
      paintGrid(surface, field.grid, range, field.priorSd);
    }
  });

  addToTooltip(map, ESTIMATE_DEPTH, (pixel) => {
    const { field } = sceneOf();
    return field && describeEstimate(field, toPlace(map.containerPointToLatLng(pixel)));
  });
  return () => {
    redrawEstimate();
    redrawReadings();
  };
}
