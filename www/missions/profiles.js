// Vertical profiles: a chart of value against height for each magnitude, with a line for each order.
// Dygraphs cannot draw a line that doubles back along its horizontal axis, so these charts are SVG.

import { h, replace, seriesOf } from "../lib/dom.js";
import { formatTime, formatUnit, formatValue, formatWhole, nameOfPoint } from "../lib/format.js";
import { t } from "../lib/language.js";
import { axisOf, gridOf, svg } from "../lib/plot.js";
import { hint, row, section } from "../lib/widgets.js";
import { magnitudesOf } from "./results.js";

/** @import { Magnitude } from "./results.js" */
/** @import { Measurement, Mission } from "../types.js" */

/** As many as there are colours for. */
const LINES_PER_CHART = 8;
const MAX_VERTICES = 1000;
const MAX_DOTS = 60;
const PLOT = { left: 44, right: 300, top: 20, bottom: 216 };

/** @param {Measurement} reading */
function heightOf({ position }) {
  return position.height ?? 0;
}

/**
 * @param {Measurement[][]} profiles
 * @param {string} label
 */
function plot(profiles, label) {
  const { left, right, top, bottom } = PLOT;
  const x = axisOf(
    profiles.flat().map(({ value }) => value),
    left,
    right,
  );
  const y = axisOf(profiles.flat().map(heightOf), bottom, top);
  const lines = profiles.map((readings, index) => {
    const stride = Math.ceil(readings.length / MAX_VERTICES);
    const vertices = readings
      .filter((_, place) => place % stride === 0)
      .map((each) => [x.at(each.value), y.at(heightOf(each))]);
    const dots = (readings.length > MAX_DOTS ? [] : readings).map((each, place) =>
      svg(
        "circle",
        { cx: vertices[place][0], cy: vertices[place][1], r: 3 },
        svg("title", {}, `${formatWhole(heightOf(each), "m")}: ${formatValue(each)}`),
      ),
    );
    const line = svg("g", {}, svg("polyline", { points: vertices.join(" ") }), ...dots);
    line.style.color = `var(${seriesOf(index + 1)})`;
    return line;
  });
  return svg(
    "svg",
    { viewBox: "0 0 320 236", role: "img", "aria-label": label },
    svg("text", { x: 0, y: 9 }, t("Height (m)")),
    ...gridOf(x, y),
    ...lines,
  );
}

/**
 * @param {Mission} mission
 * @param {Magnitude} magnitude
 * @param {number} first the index of the first profile to show
 */
function chart({ points }, { magnitude, unit, profiles }, first) {
  const shown = profiles.slice(first, first + LINES_PER_CHART);
  const title = unit ? `${magnitude} (${formatUnit(unit)})` : magnitude;
  const keys = shown.map(([{ pointId, time }], index) => {
    const point = points.find((each) => each.pointId === pointId);
    return h(
      "span",
      { className: "series", "--own": `var(${seriesOf(index + 1)})` },
      `${point ? nameOfPoint(point) : pointId}, ${formatTime(time)}`,
    );
  });
  return (
    shown.length > 0 &&
    h(
      "div",
      { className: "profile" },
      h("h3", {}, title),
      plot(shown, t("{magnitude} against height", { magnitude: title })),
      h("div", { className: "readout" }, ...keys),
    )
  );
}

export function profileSection() {
  const charts = h("div", { className: "profiles" });
  const [previous, next] = [t("Previous"), t("Next")].map((label) => h("button", {}, label));
  const range = hint();
  const pager = row(previous, next, range);
  const element = section(t("Profiles"), charts, pager);
  let first = 0;
  /** @type {Magnitude[] | undefined} */
  let drawn;

  /** @param {Mission} mission */
  function draw(mission) {
    const magnitudes = (drawn = magnitudesOf(mission));
    const count = Math.max(0, ...magnitudes.map(({ profiles }) => profiles.length));
    /** @param {number} by */
    const turn = (by) => () => {
      first += by;
      draw(mission);
    };
    const last = Math.min(first + LINES_PER_CHART, count);

    element.hidden = count === 0;
    pager.hidden = count <= LINES_PER_CHART;
    Object.assign(previous, { disabled: first === 0, onclick: turn(-LINES_PER_CHART) });
    Object.assign(next, { disabled: last === count, onclick: turn(LINES_PER_CHART) });
    replace(range, t("{first} to {last} of {count}", { first: first + 1, last, count }));
    replace(charts, ...magnitudes.map((magnitude) => chart(mission, magnitude, first)));
  }

  return {
    element,
    /** @param {Mission} mission */
    show: (mission) => magnitudesOf(mission) === drawn || draw(mission),
  };
}
