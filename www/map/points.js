// Points on the map: a shape for each state, labels where they fit, and the heat map beneath.

import { colour, h, update } from "../lib/dom.js";
import {
  formatAge,
  formatMagnitude,
  formatNumber,
  formatValue,
  isSitePoint,
  magnitudeKey,
  nameOfPoint,
  namesOfStates,
} from "../lib/format.js";
import { groupBy } from "../lib/lists.js";
import { t } from "../lib/language.js";
import { addCanvas } from "./canvas.js";
import { heatLegend, paintHeat, rangeOf, rgbOf } from "./heat.js";
import { addControl, toLatLng } from "./map.js";

/** @import { Surface } from "./canvas.js" */
/** @import { Scale } from "./heat.js" */
/** @import { Point, Value } from "../types.js" */

/**
 * @typedef {Point & { state?: string, droneId?: number, isSelected?: boolean }} ShownPoint
 * @typedef {{ point: ShownPoint, x: number, y: number, isOffScale: boolean }} Spot
 * @typedef {object} Scene
 * @property {ShownPoint[]} points
 * @property {number} [time] what ages are counted to
 * @property {boolean} [hasShots] whether the legend explains the mark of a shot
 * @property {Scale} [scale] without it, the legend offers the magnitudes that the points have
 */

const TOUCH_PX = 16;
const LABEL_CELL_PX = 7;
const MAX_LABELS = 400;

/** Under moving cloud, a reading this old means little, so it is drawn faint. */
const OLD_MS = 10 * 60_000;

/**
 * Roughly how far apart the points are on the screen.
 * @param {{ x: number, y: number }[]} spots
 */
function spacingOf(spots) {
  const { x, y } = L.bounds(spots.map(({ x, y }) => L.point(x, y))).getSize();
  return spots.length < 2
    ? 60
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

  Object.assign(context, { fillStyle: colours.fill, strokeStyle: colours.faint, lineWidth: 1 });
  context.beginPath();
  context.arc(x, y, point.last ? radius : 0.7 * radius, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
  if (isWanted) {
    Object.assign(context, { strokeStyle: colours.wanted, lineWidth: 2.5 });
    context.setLineDash(point.state === "waiting" ? [3, 3] : []);
    context.beginPath();
    context.arc(x, y, radius + 3, 0, 2 * Math.PI);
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
  let count = 0;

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
      count++;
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
    const [first, second] = count < MAX_LABELS ? labelsOf(spot, time) : [];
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
  const age = last && time ? `, ${t("{age} ago", { age: formatAge(time - last.time) })}` : "";
  const parts = [
    nameOfPoint(point),
    state && namesOfStates()[state],
    state === "assigned" && t("vehicle {id}", { id: point.droneId ?? "" }),
    last && `${last.magnitude} ${formatValue(last)}${age}`,
  ];
  return h("span", {}, parts.filter(Boolean).join(" · "));
}

/** @param {ShownPoint[]} points */
function keyTo(points) {
  const states = new Set(points.map(({ state, last }) => state ?? (last && "measured")));
  const shown = ["waiting", "assigned", "measured", "failed"].filter((state) => states.has(state));
  return shown.map((state) => h("span", { className: `key ${state}` }, namesOfStates()[state]));
}

/**
 * A scale for each magnitude and unit, the commonest first.
 * @param {Value[]} values
 * @returns {Scale[]}
 */
function scalesOf(values) {
  return groupBy(values, magnitudeKey)
    .sort((a, b) => b.length - a.length)
    .map((alike) => ({ ...alike[0], range: rangeOf(alike.map(({ value }) => value)) }));
}

/**
 * @param {Scale[]} scales
 * @param {string | undefined} shownKey
 * @param {(key: string) => void} choose
 */
function scaleButtons(scales, shownKey, choose) {
  const buttons = scales.map((scale) => {
    const key = magnitudeKey(scale);
    return h(
      "button",
      { type: "button", "aria-pressed": key === shownKey, onclick: () => choose(key) },
      formatMagnitude(scale),
    );
  });
  return h("div", { className: "row", role: "group", "aria-label": t("Magnitude") }, ...buttons);
}

/**
 * @param {L.Map} map
 * @param {() => Scene} sceneOf
 * @returns {{ redraw: () => void, pointAt: (event: L.LeafletMouseEvent) => ShownPoint | undefined }}
 */
export function addPoints(map, sceneOf) {
  const names = ["ink", "faint", "paper", "accent", "alarm", "wanted"];
  const colours = Object.fromEntries(names.map((name) => [name, colour(`--${name}`)]));
  const legend = addControl(map, "bottomright", h("div", { className: "legend" }));
  const tooltip = L.tooltip({ direction: "top", offset: [0, -10] });
  /** @type {Spot[]} */
  let visible = [];
  /** @type {number | undefined} */
  let sceneTime;
  let chosenKey = "";

  /** @param {string} key */
  function choose(key) {
    chosenKey = key;
    redraw();
  }

  const redraw = addCanvas(map, 390, (surface) => {
    const { points, time, scale: given, hasShots } = sceneOf();
    const scales = given ? [given] : scalesOf(points.flatMap(({ last }) => last ?? []));
    const scale = scales.find((each) => magnitudeKey(each) === chosenKey) ?? scales.at(0);
    const [key, range] = [scale && magnitudeKey(scale), scale?.range];
    const spots = points.map((point) => ({
      point,
      ...surface.at(point),
      isOffScale: Boolean(point.last && magnitudeKey(point.last) !== key),
    }));
    const alike = spots.flatMap(({ point: { last }, x, y, isOffScale }) =>
      last && !isOffScale
        ? [{ ...last, x, y, weight: time && time - last.time > OLD_MS ? 0.35 : 1 }]
        : [],
    );
    const spacing = spots.length > 0 ? spacingOf(spots) : 0;

    sceneTime = time;
    visible = spots.filter(
      ({ x, y }) => x > -20 && y > -20 && x < surface.size.x + 20 && y < surface.size.y + 20,
    );
    if (range && alike.length > 0) {
      paintHeat(surface, alike, 1.4 * spacing, range);
    }
    for (const spot of visible) {
      const fill =
        range && spot.point.last && !spot.isOffScale
          ? `rgb(${rgbOf(spot.point.last.value, range)})`
          : colours.paper;
      paintMark(surface, spot, Math.min(Math.max(spacing / 5, 2), 7), { ...colours, fill });
    }
    paintLabels(
      surface,
      spacing > 24 ? visible : visible.filter(({ point }) => point.state),
      time,
      colours,
    );
    update(
      legend,
      ...keyTo(points),
      hasShots && h("span", { className: "key shot" }, t("shot")),
      scale && heatLegend(scale),
      scales.length > 1 && scaleButtons(scales, key, choose),
    );
  });

  /** @param {L.LeafletMouseEvent} event */
  function pointAt({ containerPoint }) {
    /** @param {Spot} spot */
    const distance = ({ x, y }) => Math.hypot(x - containerPoint.x, y - containerPoint.y);
    return visible
      .filter((spot) => distance(spot) < TOUCH_PX)
      .sort((a, b) => distance(a) - distance(b))[0]?.point;
  }

  map.on("mousemove", (/** @type {L.LeafletMouseEvent} */ event) => {
    const point = pointAt(event);
    map.getContainer().classList.toggle("over-point", Boolean(point));
    if (point) {
      tooltip.setLatLng(toLatLng(point)).setContent(describe(point, sceneTime)).addTo(map);
    } else {
      tooltip.remove();
    }
  });
  map.on("mouseout", () => tooltip.remove());
  return { redraw, pointAt };
}
