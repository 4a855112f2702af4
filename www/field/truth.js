// The simulator's true sky, on a second map that moves with the first, and the running error.

import { h, update } from "../lib/dom.js";
import { formatError, formatTime, formatValue, magnitudeKey } from "../lib/format.js";
import { t } from "../lib/language.js";
import { hint, serverText } from "../lib/widgets.js";
import { addCanvas } from "../map/canvas.js";
import { addControl, createMap, mapElement, toPlace } from "../map/map.js";
import { addToTooltip } from "../map/tooltip.js";
import { gridPainter, valueAt } from "./grid.js";
import { Score } from "./score.js";

/** @import { Range } from "../map/scale.js" */
/** @import { Answer } from "./feed.js" */
/** @import { Sky } from "../types.js" */

const DEPTH = 380;

/**
 * @param {L.Map} leader
 * @param {L.Map} follower
 * @param {AbortSignal} signal
 */
function moveTogether(leader, follower, signal) {
  let isCopying = false;
  /** @type {(from: L.Map, to: L.Map) => () => void} */
  const copier = (from, to) => () => {
    if (!isCopying) {
      isCopying = true;
      to.setView(from.getCenter(), from.getZoom(), { animate: false });
      isCopying = false;
    }
  };
  const follow = copier(leader, follower);

  follow();
  leader.on("move", follow);
  follower.on("resize", follow);
  follower.on("drag zoomend keyup", copier(follower, leader));
  signal.addEventListener("abort", () => leader.off("move", follow));
}

/** @param {Score} score */
function describeScore({ error, moments }) {
  return error === undefined
    ? [hint(t("The error is unknown until the sky has varied."))]
    : [
        h(
          "p",
          {},
          `${t("Error so far")}: `,
          h("strong", { className: "score" }, formatError(error)),
          ` · ${t("moments compared: {count}", { count: moments })}`,
        ),
        hint(t("0 is perfect, and 1.00 is no better than a constant.")),
      ];
}

/**
 * Adds the second map after the first, until the signal is aborted.
 * @param {L.Map} estimateMap
 * @param {AbortSignal} signal
 * @returns {(answer: Answer, range: Range | undefined) => void}
 */
export function addTruth(estimateMap, signal) {
  const element = mapElement(t("Map of the true sky"));
  element.classList.add("truth");
  estimateMap.getContainer().after(element);
  const map = createMap(element, signal);
  const note = addControl(map, "topright", h("div", { className: "map-note field-note" }));
  const paintGrid = gridPainter();
  /** @type {{ sky?: Sky, range?: Range }} */
  let shown = {};
  let score = new Score();
  let scoredAhead = 0;

  const refreshTooltip = addToTooltip(map, DEPTH, (pixel) => {
    const { sky } = shown;
    const place = toPlace(map.containerPointToLatLng(pixel));
    const value = sky && valueAt(sky.grid, sky.grid.values, place);
    return value === undefined
      ? undefined
      : t("{value}, true", { value: formatValue({ value, unit: sky?.unit }) });
  });
  const redraw = addCanvas(map, DEPTH, (surface) => {
    if (shown.sky && shown.range) {
      paintGrid(surface, shown.sky.grid, shown.range);
    }
    refreshTooltip();
  });

  moveTogether(estimateMap, map, signal);
  signal.addEventListener("abort", () => element.remove());
  return ({ field, sky, skyProblem }, range) => {
    const isComparable = field && sky && magnitudeKey(field) === magnitudeKey(sky);
    const title = isComparable
      ? t("True sky at {time}", { time: formatTime(sky.time) })
      : t("True sky");

    if (isComparable) {
      score = field.ahead === scoredAhead ? score : new Score();
      scoredAhead = field.ahead;
      score.add(field.time, field.points, sky.points);
    }
    shown = isComparable ? { sky, range } : {};
    redraw();
    update(
      note,
      h("p", {}, h("strong", {}, title)),
      ...(isComparable ? describeScore(score) : []),
      !field && hint(t("It is shown once there is an estimate.")),
      sky && !isComparable && hint(t("It is known only for {name}.", { name: sky.magnitude })),
      skyProblem && h("p", { className: "worrying" }, serverText(skyProblem)),
    );
  };
}
