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

/**
 * @param {Score} score
 * @param {string} unit
 */
function describeScore({ rmse, error, moments }, unit) {
  if (rmse === undefined) {
    return [];
  }
  return [
    h(
      "p",
      {},
      `${t("Error so far")}: ${formatValue({ value: rmse, unit })}`,
      ` · ${t("moments compared: {count}", { count: moments })}`,
    ),
    error === undefined
      ? hint(t("A score needs two minutes of varying sky."))
      : h(
          "p",
          {},
          `${t("Score")}: `,
          h("strong", { className: "score" }, formatError(error)),
          ` · ${t("0 is perfect, and a constant scores 1")}`,
        ),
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
  /** @type {Map<number, Score>} by the seconds ahead */
  const scores = new Map();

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
    const score = scores.get(field?.ahead ?? 0) ?? new Score();

    if (isComparable) {
      scores.set(field.ahead, score);
      score.add(field.time, field.points, sky.points);
    }
    shown = isComparable ? { sky, range } : {};
    redraw();
    update(
      note,
      h("p", {}, h("strong", {}, title)),
      ...(isComparable ? describeScore(score, sky.unit) : []),
      !field && hint(t("It is shown once there is an estimate.")),
      sky && !isComparable && hint(t("It is known only for {name}.", { name: sky.magnitude })),
      skyProblem && h("p", { className: "worrying" }, serverText(skyProblem)),
    );
  };
}
