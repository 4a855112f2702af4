// The parts of a small chart that is drawn as SVG.

import { formatPrecisely } from "./format.js";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.append(...children);
  return element;
}

/**
 * An axis with round ticks that contains all the values.
 * @param {number[]} values
 * @param {number} from where the axis begins in the picture
 * @param {number} to
 */
export function axisOf(values, from, to) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const rough = (most - least || Math.abs(most) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  const count = Math.max(Math.ceil(most / step) - first, 1);
  return {
    from,
    to,
    ticks: Array.from({ length: count + 1 }, (_, index) => (first + index) * step),
    /** @param {number} value */
    at: (value) => from + ((to - from) * (value / step - first)) / count,
  };
}

/**
 * The grid lines, with their labels.
 * @param {ReturnType<typeof axisOf>} x
 * @param {ReturnType<typeof axisOf>} y
 */
export function gridOf(x, y) {
  const [left, right, bottom, top] = [x.from, x.to, y.from, y.to];
  return [
    ...x.ticks.flatMap((tick) => [
      svg("line", { x1: x.at(tick), x2: x.at(tick), y1: top, y2: bottom }),
      svg(
        "text",
        { x: x.at(tick), y: bottom + 15, "text-anchor": "middle" },
        formatPrecisely(tick),
      ),
    ]),
    ...y.ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: right, y1: y.at(tick), y2: y.at(tick) }),
      svg("text", { x: left - 6, y: y.at(tick) + 3, "text-anchor": "end" }, formatPrecisely(tick)),
    ]),
  ];
}
