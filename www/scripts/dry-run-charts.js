// A dry run over time: the height within the cleared heights, and each magnitude's readings.

import { colour, h, replace } from "../lib/dom.js";
import { formatUnit } from "../lib/format.js";
import { locale, t } from "../lib/language.js";

/** @import { dygraphs } from "dygraphs" */
/** @import { DryRun } from "./dry-run.js" */

const PRECISE = new Intl.NumberFormat(locale, { maximumSignificantDigits: 6 });
const MAX_MAGNITUDES = 8;
const THINNEST_BAND_PX = 4;

/**
 * @param {DryRun} run
 * @param {number} time
 */
function secondsAt({ requestedAt }, time) {
  return (time - requestedAt) / 1000;
}

/**
 * Shades each order's cleared heights, for as long as the vehicle was on the job.
 * @param {DryRun} run
 * @param {CanvasRenderingContext2D} context
 * @param {Readonly<InstanceType<typeof Dygraph>>} graph
 */
function paintClearedHeights(run, context, graph) {
  const lastTime = run.track[run.track.length - 1].time;

  context.save();
  Object.assign(context, { fillStyle: colour("--good"), globalAlpha: 0.2 });
  run.orders.forEach(({ orderedAt, arrivedAt, doneAt, space }, index) => {
    const end = doneAt ?? run.orders[index + 1]?.orderedAt ?? lastTime;
    const [left, top] = graph.toDomCoords(secondsAt(run, arrivedAt ?? orderedAt), space.high);
    const [right, bottom] = graph.toDomCoords(secondsAt(run, end), space.low);
    const band = Math.max(bottom - top, THINNEST_BAND_PX);
    context.fillRect(left, (top + bottom - band) / 2, right - left, band);
  });
  context.restore();
}

/**
 * @param {DryRun} run
 * @returns {{ title: string, rows: number[][], options: dygraphs.Options }[]}
 */
function chartsOf(run) {
  const highest = Math.max(
    ...run.orders.map(({ space }) => space.high),
    ...run.track.map(({ height }) => height),
  );
  /** @type {Map<string, number[][]>} */
  const readings = new Map();

  for (const { time, magnitude, unit, value } of run.measurements) {
    const title = `${magnitude} (${formatUnit(unit)})`;
    const rows = readings.get(title) ?? [];
    rows.push([secondsAt(run, time), value]);
    readings.set(title, rows);
  }
  return [
    {
      title: t("Height (m)"),
      rows: run.track.map(({ time, height }) => [secondsAt(run, time), height]),
      options: {
        color: colour("--series-0"),
        valueRange: [0, 1.1 * highest],
        underlayCallback: (context, _, graph) => paintClearedHeights(run, context, graph),
      },
    },
    ...[...readings].slice(0, MAX_MAGNITUDES).map(([title, rows]) => ({
      title,
      rows,
      options: { color: colour("--wanted"), drawPoints: true, yRangePad: 6 },
    })),
  ];
}

/**
 * @param {HTMLElement} parent must already be in the page
 * @param {DryRun} run which has a track
 * @param {(time?: number) => void} onHover
 * @param {AbortSignal} signal
 */
export function drawCharts(parent, run, onHover, signal) {
  for (const { title, rows, options } of chartsOf(run)) {
    const plot = h("div", { className: "plot", "aria-hidden": true });
    const readout = h("span", { className: "hint" });
    const heading = h("div", { className: "spread" }, h("h3", {}, title), readout);

    parent.append(
      h("div", { className: "chart" }, heading, h("div", { className: "plotted" }, plot)),
    );
    const graph = new Dygraph(plot, rows, {
      labels: ["seconds", "value"],
      dateWindow: [0, secondsAt(run, run.track[run.track.length - 1].time) + 1],
      interactionModel: {},
      strokeWidth: 1.5,
      pointSize: 2,
      gridLineColor: colour("--line"),
      axisLineColor: colour("--line"),
      axisLabelFontSize: 11,
      axes: {
        x: { axisLabelFormatter: (seconds) => `${seconds} s`, pixelsPerLabel: 60 },
        y: {
          axisLabelFormatter: (value) => PRECISE.format(Number(value)),
          axisLabelWidth: 52,
          pixelsPerLabel: 17,
        },
      },
      highlightCallback(_, seconds, [point]) {
        replace(readout, `${seconds.toFixed(1)} s: ${PRECISE.format(point.yval ?? 0)}`);
        onHover(run.requestedAt + 1000 * seconds);
      },
      unhighlightCallback() {
        replace(readout);
        onHover();
      },
      ...options,
    });
    signal.addEventListener("abort", () => graph.destroy());
  }
}
