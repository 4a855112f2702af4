// Points on the map: a shape for each state, labels where they fit, and the heat map beneath.

import { colour, h, update } from "../lib/dom.js";
import {
  formatAge,
  formatNumber,
  formatValue,
  isSitePoint,
  nameOfPoint,
  namesOfStates,
} from "../lib/format.js";
import { t } from "../lib/language.js";
import { addCanvas } from "./canvas.js";
import { heatLegend, paintHeat, rangeOf, rgbOf } from "./heat.js";
import { addControl, toLatLng } from "./map.js";

/** @import { Surface } from "./canvas.js" */
/** @import { Point } from "../types.js" */

/**
 * @typedef {Point & { state?: string, droneId?: number, isSelected?: boolean }} ShownPoint
 * @typedef {{ points: ShownPoint[], time?: number }} Scene `time` is what ages are counted to
 * @typedef {{ point: ShownPoint, x: number, y: number }} Spot
 */

const TOUCH_PX = 16;
const LABEL_CELL_PX = 7;
const MAX_LABELS = 400;

/** Under moving cloud, a reading this old means little, so it is drawn faint. */
const OLD_MS = 10 * 60_000;

/**
 * Roughly how far apart the points are on the screen.
 * @param {Spot[]} spots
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
 * @param {ShownPoint} point
 * @param {number | undefined} time
 */
function labelsOf({ pointId, name, last, state, droneId }, time) {
  const own = isSitePoint({ pointId }) ? String(pointId) : name;
  const title = state === "assigned" ? `${own} ← ${droneId}` : own;
  if (!last) {
    return [title];
  }
  const value = formatNumber(last.value);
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
  for (const { point, x, y } of byNeed) {
    const [first, second] = count < MAX_LABELS ? labelsOf(point, time) : [];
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
    last && formatValue(last) + age,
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

  const redraw = addCanvas(map, 390, (surface) => {
    const { points, time } = sceneOf();
    const spots = points.map((point) => ({ point, ...surface.at(point) }));
    const readings = spots.flatMap(({ point: { last }, x, y }) =>
      last ? [{ ...last, x, y, weight: time && time - last.time > OLD_MS ? 0.35 : 1 }] : [],
    );
    const alike = readings.filter(({ magnitude }) => magnitude === readings[0].magnitude);
    const range = alike.length > 0 ? rangeOf(alike.map(({ value }) => value)) : undefined;
    const spacing = spots.length > 0 ? spacingOf(spots) : 0;

    sceneTime = time;
    visible = spots.filter(
      ({ x, y }) => x > -20 && y > -20 && x < surface.size.x + 20 && y < surface.size.y + 20,
    );
    if (range) {
      paintHeat(surface, alike, 1.4 * spacing, range);
    }
    for (const spot of visible) {
      const fill =
        range && spot.point.last ? `rgb(${rgbOf(spot.point.last.value, range)})` : colours.paper;
      paintMark(surface, spot, Math.min(Math.max(spacing / 5, 2), 7), { ...colours, fill });
    }
    paintLabels(
      surface,
      spacing > 24 ? visible : visible.filter(({ point }) => point.state),
      time,
      colours,
    );
    update(legend, ...keyTo(points), range && heatLegend(range, alike[0]));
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
