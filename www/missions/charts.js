// A chart for each quantity. The charts share one time window and the cursor.

import { colour, h, loadVendor, seriesOf, update } from "../lib/dom.js";
import { formatNumber, formatTimeWithin, UNKNOWN } from "../lib/format.js";
import { t } from "../lib/language.js";
import { button, hint } from "../lib/widgets.js";
import { followsGap, indexAt } from "./history.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Span } from "./history.js" */
/** @import { Quantity } from "./quantities.js" */

/** Lines differ by dashes as well as colour. styles/views.css draws the same dashes in legends. */
export const DASHES = [[], [8, 3], [2, 3], [10, 3, 2, 3]];

const FEW_ROWS = 150;

export async function loadCharts() {
  await Promise.all(["dygraphs/dygraph.min.js", "dygraphs/dygraph.min.css"].map(loadVendor));
  // Dygraph's legend sets a style attribute, which the security policy forbids, so we draw our own.
  const library = /** @type {any} */ (Dygraph);
  library.PLUGINS = library.PLUGINS.filter(
    (/** @type {unknown} */ plugin) => plugin !== library.Plugins.Legend,
  );
}

/**
 * Each series has its own timestamps, so a row holds one value and nulls for the other series.
 * @param {Quantity} quantity
 */
function tableOf({ series, isSensed }) {
  const rows = series.flatMap(({ rows }, column) => {
    /** @type {(time: number, value: number) => (Date | number | null)[]} */
    const rowOf = (time, value) => [
      new Date(time),
      ...series.map((_, index) => (index === column ? value : null)),
    ];
    // NaN breaks the line at a gap. A sensor's line is not broken, because silence between its
    // readings is normal.
    const gaps = rows.filter((_, index) => !isSensed && followsGap(rows, index));
    return [
      ...rows.map(({ time, value }) => rowOf(time, value)),
      ...gaps.map(({ time }) => rowOf(time - 1, NaN)),
    ];
  });
  return rows.sort((a, b) => Number(a[0]) - Number(b[0]));
}

/** @param {Quantity} quantity */
function styleOf({ series, isSensed }) {
  const looks = series.map(({ droneId, rows }, index) => [
    `series${index}`,
    {
      color: colour(seriesOf(droneId)),
      strokePattern: DASHES[(droneId - 1) % DASHES.length],
      drawPoints: rows.length === 1 || (isSensed && rows.length < FEW_ROWS),
    },
  ]);
  return {
    labels: ["time", ...looks.map(([name]) => String(name))],
    series: Object.fromEntries(looks),
  };
}

class Chart {
  readout = h("div", { className: "readout" });
  plot = h("div", { className: "plot", "aria-hidden": true });
  line = h("div", { className: "cursor" });

  /**
   * @param {HTMLElement} parent
   * @param {Quantity} quantity
   * @param {Cursor} cursor
   * @param {(span?: Span) => void} zoom
   */
  constructor(parent, quantity, cursor, zoom) {
    const title = h(
      "h3",
      {},
      quantity.unit ? `${quantity.title} (${quantity.unit})` : quantity.title,
    );
    this.element = h(
      "div",
      { className: "chart" },
      title,
      this.readout,
      h("div", { className: "plotted" }, this.plot, this.line),
    );
    this.quantity = quantity;
    this.cursor = cursor;
    parent.append(this.element);
    this.graph = new Dygraph(this.plot, [[new Date(0), 0]], {
      labels: ["time", "series0"],

      highlightCircleSize: 0,
      connectSeparatedPoints: true,
      strokeWidth: 1.5,
      pointSize: 3,
      yRangePad: 6,
      gridLineColor: colour("--line"),
      axisLineColor: colour("--line"),
      axisLabelFontSize: 11,
      axes: {
        x: {
          axisLabelFormatter: (time) =>
            formatTimeWithin(Number(time), cursor.span.end - cursor.span.start),
          axisLabelWidth: 80,
          pixelsPerLabel: 110,
        },
        y: {
          axisLabelFormatter: (value) => formatNumber(Number(value)),
          axisLabelWidth: 52,
          pixelsPerLabel: 17,
        },
      },
      clickCallback: ({ clientX }) =>
        cursor.seek(this.graph.toDataXCoord(clientX - this.plot.getBoundingClientRect().left) ?? 0),
      zoomCallback: (start, end) =>
        zoom(
          this.graph.isZoomed("x") ? { start: Math.floor(start), end: Math.ceil(end) } : undefined,
        ),
      drawCallback: () => queueMicrotask(() => this.showCursor()),
    });
    // A finger on a chart scrolls the page.
    for (const type of ["touchstart", "touchmove", "touchend"]) {
      this.plot.addEventListener(type, (event) => event.stopPropagation(), {
        capture: true,
        passive: true,
      });
    }
  }

  /**
   * @param {Span} span
   * @param {Quantity} [quantity]
   */
  show({ start, end }, quantity) {
    this.quantity = quantity ?? this.quantity;
    const data = quantity && { file: /** @type {any} */ (tableOf(quantity)), ...styleOf(quantity) };
    this.graph.updateOptions({ ...data, dateWindow: [start, end], valueRange: null });
  }

  showCursor() {
    const { time } = this.cursor;
    const [start, end] = this.graph.xAxisRange();
    const values = this.quantity.series.map(({ label, droneId, rows }) => {
      const value = rows[indexAt(rows, time)]?.value;
      const text =
        value === undefined
          ? UNKNOWN
          : formatNumber(Math.abs(value) < 0.005 && !this.quantity.isSensed ? 0 : value);
      const className = `series dashes-${(droneId - 1) % DASHES.length}`;
      return h(
        "span",
        { className, "--own": `var(${seriesOf(droneId)})` },
        `${label} `,
        h("b", {}, text),
      );
    });
    this.line.hidden = time < start || time > end;
    this.line.style.left = `${this.graph.toDomXCoord(time)}px`;
    update(this.readout, ...values);
  }

  remove() {
    this.graph.destroy();
    this.element.remove();
  }
}

/**
 * @param {HTMLElement} parent
 * @param {Cursor} cursor
 * @param {(span: Span) => void} onZoom
 * @param {AbortSignal} signal
 * @returns {(quantities: Quantity[]) => void}
 */
export function addCharts(parent, cursor, onZoom, signal) {
  /** @type {Map<string, Chart>} */
  const charts = new Map();
  const whole = button(t("Zoom out"), () => zoom());
  const advice = h(
    "div",
    { className: "spread" },
    hint(t("Click a chart to move the cursor, or drag to zoom in.")),
    whole,
  );
  /** @type {Span | undefined} */
  let zoomed;

  /** @param {Span} [span] */
  function zoom(span) {
    zoomed = span;
    cursor.played = span;
    whole.hidden = !span;
    charts.forEach((chart) => chart.show(span ?? cursor.span));
    if (span) {
      onZoom(span);
    }
  }

  whole.hidden = true;
  parent.append(advice);
  cursor.follow(() => charts.forEach((chart) => chart.showCursor()));
  signal.addEventListener("abort", () => charts.forEach((chart) => chart.remove()));
  return (quantities) => {
    const gone = new Map(charts);
    for (const quantity of quantities) {
      const key = JSON.stringify([quantity.title, quantity.unit, quantity.isSensed]);
      const chart = charts.get(key) ?? new Chart(parent, quantity, cursor, zoom);
      charts.set(key, chart);
      gone.delete(key);
      chart.element.classList.toggle("sensed", Boolean(quantity.isSensed));
      chart.show(zoomed ?? cursor.span, quantity);
    }
    gone.forEach((chart, key) => charts.delete(key) && chart.remove());
    advice.hidden = charts.size === 0;
  };
}
