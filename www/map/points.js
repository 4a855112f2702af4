// Points on the map: a shape for each state, and labels where there is room for them.

import { colour } from "../lib/dom.js";
import {
  formatAge,
  formatNumber,
  formatValue,
  isSitePoint,
  magnitudeKey,
  nameOfPoint,
  namesOfStates,
} from "../lib/format.js";
import { t } from "../lib/language.js";
import { addCanvas } from "./canvas.js";
import { rgbOf } from "./scale.js";
import { addToTooltip, nearestTo } from "./tooltip.js";

/** @import { Surface } from "./canvas.js" */
/** @import { Scale } from "./scale.js" */
/** @import { Point } from "../types.js" */

/**
 * @typedef {Point & { state?: string, droneId?: number, isSelected?: boolean }} ShownPoint
 * @typedef {{ point: ShownPoint, x: number, y: number, isOffScale: boolean, isOld: boolean }} Spot
 * @typedef {object} Scene
 * @property {ShownPoint[]} points
 * @property {number} [time] what ages are counted to
 * @property {boolean} [isOverField] whether a fresh estimate lies beneath, which labels should not hide
 * @property {Scale} [scale] colours the readings of its magnitude and unit
 */

const TOUCH_PX = 16;
const LABEL_CELL_PX = 7;

/** With more points than this in sight, or closer points, they are small and have no labels. */
const MAX_LABELLED = 60;
const LABELLED_SPACING_PX = 28;
const LABELLED_SPACING_OVER_FIELD_PX = 65;

/** Under moving cloud, a reading this old means little, so it is drawn faint. */
const OLD_MS = 2 * 60_000;

/**
 * Roughly how far apart the points are on the screen.
 * @param {{ x: number, y: number }[]} spots
 */
function spacingOf(spots) {
  const { x, y } = L.bounds(spots.map(({ x, y }) => L.point(x, y))).getSize();
  return spots.length < 2
    ? LABELLED_SPACING_OVER_FIELD_PX
    : Math.max(Math.sqrt((x * y) / spots.length), Math.max(x, y) / spots.length);
}

/**
 * @param {Surface} surface
 * @param {Spot} spot
 * @param {number} radius
 * @param {Record<string, string>} colours including this point's `fill`
 */
function paintMark({ context }, { point, x, y }, radius, colours) {
  const isWanted = point.state === "waiting" || point.state === "assigned";

  context.beginPath();
  if (point.last) {
    context.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: colours.fill, strokeStyle: colours.paper, lineWidth: 3 });
    context.stroke();
    context.fill();
    Object.assign(context, { strokeStyle: colours.ink, lineWidth: 1.2 });
    context.stroke();
  } else {
    context.arc(x, y, Math.max(0.45 * radius, 1.5), 0, 2 * Math.PI);
    Object.assign(context, {
      fillStyle: colours.faint,
      strokeStyle: colours.paper,
      lineWidth: 1.5,
    });
    context.stroke();
    context.fill();
  }
  context.globalAlpha = 1;
  if (isWanted) {
    const isBold = radius > 4 || point.state === "assigned";
    Object.assign(context, { strokeStyle: colours.wanted, lineWidth: isBold ? 2.5 : 1.2 });
    context.setLineDash(point.state === "waiting" ? [3, 3] : []);
    context.beginPath();
    context.arc(x, y, radius + (isBold ? 3 : 2), 0, 2 * Math.PI);
    context.stroke();
    context.setLineDash([]);
  }
  if (point.state === "failed") {
    Object.assign(context, { strokeStyle: colours.alarm, lineWidth: 2.5 });
    context.stroke(new Path2D(`M${x - 6} ${y - 6}l12 12m0 -12l-12 12`));
  }
  if (point.isSelected) {
    Object.assign(context, { strokeStyle: colours.accent, lineWidth: 2.5 });
    context.strokeRect(x - radius - 4, y - radius - 4, 2 * radius + 8, 2 * radius + 8);
  }
}

/**
 * @param {Spot} spot
 * @param {number | undefined} time
 */
function labelsOf({ point: { pointId, name, last, state, droneId }, isOffScale }, time) {
  const own = isSitePoint({ pointId }) ? String(pointId) : name;
  const title = state === "assigned" ? `${own} ← ${droneId}` : own;
  if (!last) {
    return [title];
  }
  const value = isOffScale ? formatValue(last) : formatNumber(last.value);
  return [time ? `${value} · ${formatAge(time - last.time)}` : value, title];
}

/**
 * Paints the values and then the ids, skipping any label that would overlap another.
 * @param {Surface} surface
 * @param {Spot[]} spots
 * @param {number | undefined} time
 * @param {Record<string, string>} colours
 */
function paintLabels({ context }, spots, time, colours) {
  const taken = new Set();

  /** @type {(text: string, x: number, y: number, ink: string) => void} */
  function write(text, x, y, ink) {
    const reach = 3.2 * text.length + 2;
    const cells = [];
    for (let i = Math.floor((x - reach) / LABEL_CELL_PX); i * LABEL_CELL_PX < x + reach; i++) {
      cells.push(...[-1, 0].map((j) => i * 10_000 + Math.round(y / LABEL_CELL_PX) + j));
    }
    if (!cells.some((cell) => taken.has(cell))) {
      cells.forEach((cell) => taken.add(cell));
      context.fillStyle = ink;
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    }
  }

  Object.assign(context, {
    font: "11px system-ui, sans-serif",
    textAlign: "center",
    textBaseline: "middle",
  });
  Object.assign(context, { strokeStyle: colours.paper, lineWidth: 3 });
  const byNeed = [
    ...spots.filter(({ point }) => point.last || point.state),
    ...spots.filter(({ point }) => !point.last && !point.state),
  ];
  for (const spot of byNeed) {
    const { point, x, y } = spot;
    const [first, second] = labelsOf(spot, time);
    if (first) {
      write(first, x, point.last ? y + 18 : y - 18, point.last ? colours.ink : colours.faint);
    }
    if (second) {
      write(second, x, y - 18, colours.ink);
    }
  }
}

/**
 * @param {ShownPoint} point
 * @param {number | undefined} time
 */
function describe(point, time) {
  const { last, state } = point;
  const value = last && `${last.magnitude} ${formatValue(last)}`;
  const parts = [
    isSitePoint(point) ? t("Point {name}", { name: nameOfPoint(point) }) : point.name,
    state && namesOfStates()[state],
    state === "assigned" && t("vehicle {id}", { id: point.droneId ?? "" }),
    value &&
      (time
        ? t("{value}, measured {age} ago", { value, age: formatAge(time - last.time) })
        : t("{value}, measured", { value })),
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * The states that a legend has to explain.
 * @param {ShownPoint[]} points
 */
export function statesOf(points) {
  const states = new Set(points.map(({ state }) => state));
  return ["waiting", "assigned", "failed"].filter((state) => states.has(state));
}

/**
 * @param {L.Map} map
 * @param {() => Scene} sceneOf
 * @returns {{ redraw: () => void, pointAt: (event: L.LeafletMouseEvent) => ShownPoint | undefined }}
 */
export function addPoints(map, sceneOf) {
  const names = ["ink", "faint", "paper", "accent", "alarm", "wanted"];
  const colours = Object.fromEntries(names.map((name) => [name, colour(`--${name}`)]));
  /** @type {Spot[]} */
  let visible = [];
  /** @type {number | undefined} */
  let sceneTime;

  const refreshTooltip = addToTooltip(map, Infinity, (pixel) => {
    const point = nearestTo(visible, pixel, TOUCH_PX)?.point;
    map.getContainer().classList.toggle("over-point", Boolean(point));
    return point && describe(point, sceneTime);
  });
  const redraw = addCanvas(map, 390, (surface) => {
    const { points, time, scale, isOverField } = sceneOf();
    const key = scale && magnitudeKey(scale);
    const spots = points.map((point) => ({
      point,
      ...surface.at(point),
      isOffScale: Boolean(point.last && magnitudeKey(point.last) !== key),
      isOld: Boolean(point.last && time && time - point.last.time > OLD_MS),
    }));
    const spacing = spots.length > 0 ? spacingOf(spots) : 0;

    sceneTime = time;
    visible = spots.filter(
      ({ x, y }) => x > -20 && y > -20 && x < surface.size.x + 20 && y < surface.size.y + 20,
    );
    const leastSpacing = isOverField ? LABELLED_SPACING_OVER_FIELD_PX : LABELLED_SPACING_PX;
    const isCrowded = visible.length > MAX_LABELLED || spacing < leastSpacing;
    const radius = Math.min(Math.max(spacing / 6, 2), isCrowded ? 3.5 : 6.5);
    for (const spot of visible) {
      const { last } = spot.point;
      const fill =
        scale && last && !spot.isOffScale
          ? `rgb(${rgbOf(last.value, scale.range)})`
          : colours.paper;
      const { isOld } = spot;
      surface.context.globalAlpha = isOld || (isCrowded && !last) ? 0.55 : 1;
      paintMark(surface, spot, isOld && !spot.point.state ? 0.75 * radius : radius, {
        ...colours,
        fill,
      });
    }
    const labelled = (isCrowded ? [] : visible).map((spot) =>
      spot.isOld && isOverField ? { ...spot, point: { ...spot.point, last: undefined } } : spot,
    );
    paintLabels(surface, labelled, time, colours);
    refreshTooltip();
  });

  return {
    redraw,
    pointAt: ({ containerPoint }) => nearestTo(visible, containerPoint, TOUCH_PX)?.point,
  };
}
