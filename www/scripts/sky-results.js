// A sky trial's results: a table, a chart of the error over time, and a CSV file.

import { colour, h, replace, seriesOf, update } from "../lib/dom.js";
import { formatDuration, formatError, formatNumber, formatWhole, UNKNOWN } from "../lib/format.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { DASHES } from "../missions/charts.js";
import { foldedTable } from "./folded-table.js";

/** @typedef {"errorNow" | "errorAhead"} Measure */

/**
 * @typedef {object} SkyResult
 * @property {string} policy
 * @property {string} model
 * @property {{ message: string }} [error] replaces the other fields
 * @property {number} errorNow
 * @property {number} errorAhead
 * @property {number} errorHeld
 * @property {number | null} coverage
 * @property {number} longestGap
 * @property {number} readingCount
 * @property {({ time: number } & Record<Measure, number | null>)[]} series
 */

/**
 * @typedef {{ scoredFrom: number, aheads: number[], sds: number[], notes?: string[], printed?: string[], results: SkyResult[] }} SkyTrial
 * @typedef {{ result: SkyResult, label: string, ink: string, dashes: number }} Line
 */

/** The error of one moment jumps about, so the chart shows the mean of this many seconds. */
const SMOOTHING_S = 120;

/**
 * Baselines are grey and dashed, so that the scripts stand out.
 * @param {SkyResult[]} results
 * @param {string[]} baselines
 * @returns {Line[]}
 */
function linesOf(results, baselines) {
  let count = 0;
  return results.map((result) => {
    const baseline = baselines.indexOf(result.model);
    return {
      result,
      label: `${result.policy} · ${result.model}`,
      ink: baseline < 0 ? seriesOf(++count) : "--faint",
      dashes: baseline + 1,
    };
  });
}

/**
 * @param {Line} line
 * @param {...import("../lib/dom.js").Child} children
 */
function keyOf({ ink, dashes }, ...children) {
  return h("span", { className: `series dashes-${dashes}`, "--own": `var(${ink})` }, ...children);
}

/**
 * @param {Line[]} lines
 * @param {number} ahead
 */
function tableOf(lines, ahead) {
  const best = Math.min(...lines.map(({ result }) => result.errorNow ?? Infinity));
  const headings = [
    t("Policy"),
    t("Model"),
    t("Error now"),
    t("Error in {ahead} s", { ahead }),
    t("Held for {ahead} s", { ahead }),
    t("Within 2 deviations"),
    t("Longest gap"),
    t("Readings"),
  ];
  const rows = lines.map((line) => {
    const { policy, model, errorNow, errorAhead, errorHeld, coverage } = line.result;
    return [
      keyOf(line, policy),
      line.dashes > 0 ? t("{name} (baseline)", { name: model }) : model,
      h(errorNow === best ? "strong" : "span", {}, formatError(errorNow)),
      formatError(errorAhead),
      formatError(errorHeld),
      typeof coverage === "number" ? formatWhole(100 * coverage, "%") : UNKNOWN,
      formatDuration(1000 * line.result.longestGap),
      formatNumber(line.result.readingCount),
    ];
  });
  return ui.table(t("Results of the sky trial"), headings, rows);
}

/**
 * The root mean square of the errors up to each moment, over SMOOTHING_S.
 * @param {SkyResult["series"]} series
 * @param {Measure} measure
 */
function smoothed(series, measure) {
  let first = 0;
  return new Map(
    series.map(({ time }, index) => {
      while (series[first].time <= time - SMOOTHING_S) {
        first++;
      }
      const errors = series.slice(first, index + 1).flatMap((each) => each[measure] ?? []);
      const isKnown = typeof series[index][measure] === "number";
      return [time, isKnown ? Math.hypot(...errors) / Math.sqrt(errors.length) : null];
    }),
  );
}

/**
 * @param {Line[]} lines
 * @param {Measure} measure
 * @returns {any[][]} a row for each moment: its minute, and then each line's error
 */
function chartRowsOf(lines, measure) {
  const columns = lines.map(({ result }) => smoothed(result.series, measure));
  return [...new Set(columns.flatMap((column) => [...column.keys()]))]
    .sort((a, b) => a - b)
    .map((time) => [time / 60, ...columns.map((column) => column.get(time) ?? null)]);
}

/**
 * @param {HTMLElement} parent must already be in the page
 * @param {Line[]} lines
 * @param {number} ahead
 * @param {AbortSignal} signal
 */
function addChart(parent, lines, ahead, signal) {
  const plot = h("div", { className: "plot", "aria-hidden": true });
  const readout = h("div", { className: "readout" });
  const measures = ui.select([
    ["errorNow", t("Error now")],
    ["errorAhead", t("Error in {ahead} s", { ahead })],
  ]);
  const rows = () => chartRowsOf(lines, /** @type {Measure} */ (measures.value));
  /** @param {(number | null)[]} [errors] */
  const showKeys = (errors) =>
    update(
      readout,
      ...lines.map((line, index) =>
        keyOf(line, `${line.label} `, h("b", {}, errors && formatError(errors[index]))),
      ),
    );
  const title = t("Error over time, averaged over {time} s", { time: SMOOTHING_S });

  measures.ariaLabel = t("The error to chart");
  parent.append(
    h(
      "div",
      { className: "chart" },
      h("div", { className: "spread" }, h("h3", {}, title), measures),
      h("div", { className: "plotted" }, plot),
      readout,
    ),
  );
  const graph = new Dygraph(plot, rows(), {
    labels: ["minutes", ...lines.map((_, index) => `line${index}`)],
    series: Object.fromEntries(
      lines.map(({ ink, dashes }, index) => [
        `line${index}`,
        { color: colour(ink), strokePattern: DASHES[dashes], strokeWidth: dashes > 0 ? 1.2 : 2 },
      ]),
    ),
    includeZero: true,
    xRangePad: 12,
    interactionModel: {},
    gridLineColor: colour("--line"),
    axisLineColor: colour("--line"),
    axisLabelFontSize: 11,
    axes: {
      x: { axisLabelFormatter: (minutes) => `${formatNumber(Number(minutes))} min` },
      y: { axisLabelFormatter: (error) => formatError(Number(error)), axisLabelWidth: 36 },
    },
    highlightCallback: (_, __, ___, row) =>
      showKeys(lines.map((_, index) => graph.getValue(row, index + 1))),
    unhighlightCallback: () => showKeys(),
  });
  measures.onchange = () => graph.updateOptions({ file: rows() });
  showKeys();
  signal.addEventListener("abort", () => graph.destroy());
}

/**
 * A link to the same table as `bandada trial --csv` writes.
 * @param {SkyTrial} trial
 * @param {AbortSignal} signal
 */
function csvLink({ results, aheads, sds }, signal) {
  // A script's name has only letters, digits, - and _. A spreadsheet reads a leading - as a formula.
  /** @param {string} name */
  const text = (name) => (name.startsWith("-") ? `'${name}` : name);
  const rows = results.flatMap(({ policy, model, series = [] }) =>
    series.flatMap(({ time, errorNow, errorAhead }) =>
      [errorNow, errorAhead].flatMap((error, index) => {
        if (typeof error !== "number") {
          return [];
        }
        const rmse = Number((error * sds[index]).toPrecision(4));
        return [text(policy), text(model), time, aheads[index], error, rmse].join();
      }),
    ),
  );
  const lines = ["policy,model,time,ahead,error,rmse", ...rows].map((row) => `${row}\r\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(href));
  return h("a", { className: "button", href, download: "sky-trial.csv" }, t("Download CSV"));
}

/**
 * @param {HTMLElement} parent must already be in the page
 * @param {SkyTrial} trial
 * @param {string[]} baselines the names of the models that are there only for comparison
 * @param {AbortSignal} signal
 */
export function showSkyResults(parent, trial, baselines, signal) {
  const { scoredFrom, aheads, results, notes = [], printed = [] } = trial;
  const ahead = Math.max(...aheads);
  const scored = results.filter(({ error }) => !error);
  const lines = linesOf(scored, baselines);
  const failures = results.map(
    ({ policy, model, error }) =>
      error &&
      h("p", { className: "problem" }, `${policy} · ${model}: `, ui.serverText(error.message)),
  );

  replace(parent, ...failures, ...notes.map((note) => ui.hint(ui.serverText(note))));
  if (lines.length > 0) {
    parent.append(
      tableOf(lines, ahead),
      ui.hint(
        t("0 is perfect, and 1.00 is no better than a constant."),
        " ",
        t("“Held” is the error of keeping the present estimate, which a forecast should beat."),
        " ",
        t("Scoring starts after {time}.", { time: formatDuration(1000 * scoredFrom) }),
      ),
    );
    addChart(parent, lines, ahead, signal);
    parent.append(ui.row(csvLink(trial, signal)));
  }
  const printedRows = printed.map((line) => [line]);
  parent.append(foldedTable(t("Printed lines"), [t("Text")], printedRows, true) || "");
}
