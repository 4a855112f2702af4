// Flies a draft protocol on the simulator, and shows what it did.

import { send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import {
  formatDuration,
  formatNumber,
  formatValue,
  formatWhole,
  nameOfPoint,
  UNKNOWN,
} from "../lib/format.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { mapElement } from "../map/map.js";
import { loadCharts } from "../missions/charts.js";
import { state } from "../state.js";
import { drawCharts } from "./dry-run-charts.js";
import { drawFlight } from "./dry-run-map.js";
import { foldedTable } from "./folded-table.js";
import { paramFields } from "../lib/params.js";

/** @import { Place } from "../types.js" */
/** @import { Protocol } from "../lib/params.js" */

/**
 * @typedef {object} DryOrder
 * @property {string} name
 * @property {number} orderedAt
 * @property {number} [arrivedAt]
 * @property {number} [doneAt]
 * @property {{ path: Place[], radius: number, low: number, high: number }} space
 * @property {number} declaredSeconds
 * @property {number} [seconds]
 *
 * @typedef {{ time: number, position: Place & { height: number } }} Stamp
 *
 * @typedef {object} DryRun the reply of POST /dry-run
 * @property {"done" | "failed" | "stopped"} outcome
 * @property {{ message: string, protocolLine?: number }} [error]
 * @property {number} requestedAt
 * @property {Place} pad
 * @property {number} flightSeconds
 * @property {number} batteryUsed
 * @property {DryOrder[]} orders
 * @property {(Place & { time: number, height: number })[]} track
 * @property {{ time: number, file: string, line: number, text: string }[]} printed
 * @property {(Stamp & { magnitude: string, value: number, unit: string })[]} measurements
 * @property {(Stamp & { attitude: { pitch: number, yaw: number } })[]} shots
 * @property {{ time: number, message: string }[]} events
 */

const MAX_OFFERED_POINTS = 200;

/** An overrun counts once it is more than this share of the declared time, plus these seconds. */
const OVERRUN = { share: 0.2, seconds: 3 };

/**
 * The work that the protocol can take. Each value is a part of the dry run's body, in JSON.
 * @param {Protocol} description
 * @returns {[value: string, label: string][]}
 */
function workChoices({ work = [] }) {
  const points = [...state.points.values()].slice(0, MAX_OFFERED_POINTS);
  const areas = state.site.areas.filter(({ kind }) => kind !== "keep-out");
  /** @type {[string, object, string][]} */
  const choices = [
    ["paths", { sample: "path" }, t("A sample path")],
    ["areas", { sample: "area" }, t("A sample area")],
    ["points", { sample: "point" }, t("A sample point")],
  ];
  for (const { areaId, name } of areas) {
    choices.push(["areas", { areas: [areaId] }, `${t("Area")} ${name}`]);
  }
  for (const point of points) {
    choices.push(["points", { points: [point.pointId] }, `${t("Point")} ${nameOfPoint(point)}`]);
  }
  return choices
    .filter(([kind]) => work.some((each) => each === kind))
    .map(([, body, label]) => [JSON.stringify(body), label]);
}

/**
 * @param {DryRun} run
 * @param {(line: number) => void} goToLine
 */
function verdictOf({ outcome, error, flightSeconds, batteryUsed, measurements, shots }, goToLine) {
  const labels = { done: t("done"), failed: t("failed"), stopped: t("stopped") };
  const figures = [
    t("{time} in the air", { time: formatDuration(1000 * flightSeconds) }),
    t("{share} of a battery", { share: formatWhole(batteryUsed, "%") }),
    `${t("Readings")}: ${measurements.length}`,
    ...(shots.length > 0 ? [`${t("Shots")}: ${shots.length}`] : []),
  ];
  const line = error?.protocolLine;
  return [
    h(
      "p",
      {},
      h("span", { className: `badge ${error ? "failed" : "done"}` }, labels[outcome]),
      flightSeconds > 0 && ` ${figures.join(" · ")}`,
    ),
    error &&
      h(
        "p",
        { className: "problem" },
        ui.serverText(`${error.message} `),
        line && ui.button(t("Go to line {line}", { line }), () => goToLine(line)),
      ),
  ];
}

/** @param {DryOrder} order */
function rowOfOrder({ name, space: { radius, low, high }, declaredSeconds, seconds, doneAt }) {
  const heights = high > low ? `${formatNumber(low)}–${formatNumber(high)}` : formatNumber(high);
  const overruns = (seconds ?? 0) > declaredSeconds * (1 + OVERRUN.share) + OVERRUN.seconds;
  return [
    name,
    `${formatNumber(radius)} m`,
    `${heights} m`,
    formatDuration(1000 * declaredSeconds),
    h(
      "span",
      {},
      seconds === undefined ? `${UNKNOWN} ` : `${formatDuration(1000 * seconds)} `,
      overruns && h("span", { className: "badge waiting" }, t("longer than declared")),
      doneAt &&
        seconds === undefined &&
        h("span", { className: "badge failed" }, t("never arrived")),
    ),
  ];
}

/** @param {DryRun} run */
function listsOf({ outcome, requestedAt, printed, measurements, shots, events }) {
  /** @param {{ time: number }} subject */
  const timeOf = ({ time }) => `${((time - requestedAt) / 1000).toFixed(1)} s`;
  /** @param {Stamp} stamp */
  const heightOf = ({ position }) => `${formatNumber(position.height)} m`;
  return [
    foldedTable(
      t("Printed lines"),
      [t("Time"), t("Line"), t("Text")],
      printed.map((each) => [timeOf(each), `${each.file}:${each.line}`, each.text]),
      true,
    ),
    foldedTable(
      t("Readings"),
      [t("Time"), t("Height"), t("Magnitude"), t("Value")],
      measurements.map((each) => [timeOf(each), heightOf(each), each.magnitude, formatValue(each)]),
    ),
    foldedTable(
      t("Shots"),
      [t("Time"), t("Height"), t("Pitch"), t("Yaw")],
      shots.map((each) => [
        timeOf(each),
        heightOf(each),
        formatWhole(each.attitude.pitch, "°"),
        formatWhole(each.attitude.yaw, "°"),
      ]),
    ),
    foldedTable(
      t("Events"),
      [t("Time"), t("Text")],
      events.map((each) => [timeOf(each), each.message]),
      outcome === "stopped",
    ),
  ];
}

/**
 * @param {HTMLElement} parent
 * @param {DryRun} run
 * @param {boolean} isOnSite
 * @param {AbortSignal} signal
 */
function showFlight(parent, run, isOnSite, signal) {
  const map = mapElement(t("The dry run's track"));
  const charts = h("div", { className: "charts" });
  const hasFlown = run.track.length > 0;
  const headings = [t("Work"), t("Cleared radius"), t("Cleared heights")];

  replace(
    parent,
    run.orders.length > 0 &&
      ui.table(
        t("Time on the job"),
        [...headings, t("Time declared"), t("Time taken")],
        run.orders.map(rowOfOrder),
      ),
    hasFlown && h("div", { className: "side-by-side" }, map, charts),
    hasFlown &&
      ui.hint(t("The cleared space is shaded. Dots are readings, and squares are shots.")),
    ...listsOf(run),
  );
  if (hasFlown) {
    drawCharts(charts, run, drawFlight(map, run, isOnSite ? state.site.areas : [], signal), signal);
  }
}

/**
 * @param {object} draft
 * @param {string} draft.name
 * @param {() => string} draft.textOf
 * @param {(line: number, message: string) => void} draft.markLine
 * @param {(line: number) => void} draft.goToLine
 * @param {AbortSignal} draft.signal
 * @returns {{ element: HTMLElement, offer: (description: Protocol) => void }} the section is hidden
 * until it is offered the draft's first description
 */
export function dryRunSection({ name, textOf, markLine, goToLine, signal }) {
  const where = ui.select([]);
  const paramsPlace = h("div", { className: "params" });
  const wind = ui.numberInput("", { min: "0", max: "15", placeholder: "0" });
  const height = ui.numberInput("", { min: "15" });
  const sharing = ui.select([
    ["", t("As the fleet is set")],
    ["false", t("In layers")],
    ["true", t("Shared heights")],
  ]);
  const verdict = h("div", { role: "status" });
  const flight = h("div", { className: "flight" });
  /** @type {ReturnType<typeof paramFields> | undefined} */
  let params;
  let offered = "";
  let shown = new AbortController();

  async function run() {
    const text = textOf();
    const work = JSON.parse(where.value || "{}");
    const body = {
      protocol: name,
      text,
      params: params?.values(),
      ...work,
      height: height.value ? Number(height.value) : undefined,
      wind: Number(wind.value),
      shareHeights: sharing.value ? sharing.value === "true" : state.settings.shareHeights,
    };
    shown.abort();
    shown = new AbortController();
    markLine(0, "");
    replace(flight);
    replace(verdict, ui.hint(t("Flying…")));
    /** @type {[DryRun, unknown]} */
    const [result] = await Promise.all([send("POST", "dry-run", body), loadCharts()]).finally(() =>
      replace(verdict),
    );

    signal.throwIfAborted();
    replace(verdict, ...verdictOf(result, goToLine));
    showFlight(flight, result, !work.sample, shown.signal);
    if (result.error?.protocolLine && text === textOf()) {
      markLine(result.error.protocolLine, result.error.message);
    }
    element.scrollIntoView({ block: "nearest" });
  }

  /**
   * The controls are rebuilt only if they would differ, so that an edit keeps what was typed.
   * @param {Protocol} description
   */
  function offer(description) {
    const chosen = where.value;
    const declared = JSON.stringify([description.params, description.anyParams]);
    replace(where, ...ui.select(workChoices(description)).options);
    where.value = chosen;
    where.selectedIndex = Math.max(where.selectedIndex, 0);
    if (declared !== offered) {
      offered = declared;
      params = paramFields(description);
      replace(paramsPlace, params.element);
    }
    element.hidden = false;
  }

  const controls = ui.row(
    ui.field(t("On"), where),
    ui.field(t("Height (m)"), height),
    ui.field(`${t("Wind")} (m/s)`, wind),
    ui.field(t("Separation"), sharing),
    h("button", { className: "primary" }, t("Fly the draft")),
  );
  const element = ui.section(
    t("Dry run"),
    ui.hint(t("One simulated vehicle flies the text above. The fleet is not touched.")),
    ui.form(run, paramsPlace, controls),
    verdict,
    flight,
  );
  Object.assign(element, { className: "dry-run", hidden: true });
  signal.addEventListener("abort", () => shown.abort());
  return { element, offer };
}
