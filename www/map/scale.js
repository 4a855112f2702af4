// The colour scale that estimates and readings share.

import { h } from "../lib/dom.js";
import { formatMagnitude, formatPrecisely } from "../lib/format.js";

/**
 * @typedef {{ least: number, most: number }} Range
 * @typedef {{ magnitude: string, unit?: string, range: Range }} Scale
 */

/** From shade to sun. Each colour is lighter than the last, so colour-blind users see the order. */
const RAMP = [
  [38, 48, 110],
  [48, 104, 162],
  [84, 162, 160],
  [176, 200, 106],
  [255, 221, 87],
];

const STEADY_MINUTES = 15;

/** The narrowest range, as a share of the greatest value, so that noise does not fill the scale. */
const LEAST_FIELD_SHARE = 0.1;

/**
 * A range with round ends that contains all the values.
 * @param {number[]} values
 * @param {number} [leastShare] the narrowest range, as a share of the greatest value. By default the
 * scale stays wide even if the values are alike, so that haze does not look like cloud.
 * @returns {Range}
 */
export function rangeOf(values, leastShare = 0.5) {
  const most = values.reduce((a, b) => Math.max(a, b));
  const least = values.reduce((a, b) => Math.min(a, b), most - leastShare * Math.abs(most));
  const span = most - least || 1;
  const step = 10 ** Math.floor(Math.log10(span / 2));
  const bottom = Math.floor(least / step) * step;
  return { least: bottom, most: Math.max(Math.ceil(most / step) * step, bottom + step) };
}

/**
 * The range for an estimate. Irradiance starts from darkness, so that haze does not look like cloud.
 * @param {string} magnitude
 * @param {number[]} values
 */
export function rangeOfField(magnitude, values) {
  return magnitude === "irradiance"
    ? rangeOf([0, ...values.filter((value) => value > 0)])
    : rangeOf(values, LEAST_FIELD_SHARE);
}

/**
 * Remembers the extremes of the last few minutes, so that a colour keeps its meaning while values
 * come and go. A range made from them widens at once, and narrows only much later.
 */
export class Extremes {
  /** @type {{ minute: number, ends: number[] }[]} */
  #recent = [];
  #key = "";

  /**
   * @param {string} key values of another magnitude or unit make it forget the rest
   * @param {number[]} values
   * @returns {number[]}
   */
  including(key, values) {
    const minute = Math.floor(performance.now() / 60_000);
    const kept = this.#recent.filter(
      (each) => key === this.#key && each.minute > minute - STEADY_MINUTES,
    );
    const all = values.concat(kept.at(-1)?.minute === minute ? (kept.pop()?.ends ?? []) : []);

    if (all.length > 0) {
      const ends = [Math.min, Math.max].map((pick) => all.reduce((a, b) => pick(a, b)));
      kept.push({ minute, ends });
    }
    this.#key = key;
    this.#recent = kept;
    return kept.flatMap(({ ends }) => ends);
  }
}

/**
 * @param {number} value
 * @param {Range} range
 */
export function rgbOf(value, { least, most }) {
  const along = Math.min(Math.max((value - least) / (most - least), 0), 1) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  return RAMP[stop].map((from, channel) =>
    Math.round(from + (RAMP[stop + 1][channel] - from) * (along - stop)),
  );
}

/** @param {Scale} scale */
export function rampOf(scale) {
  const { least, most } = scale.range;
  const ramp = RAMP.map((rgb) => `rgb(${rgb})`).join();
  return h(
    "div",
    { className: "ramp", "--ramp": ramp },
    h("span", {}, formatPrecisely(least)),
    h("span", {}, formatMagnitude(scale)),
    h("span", {}, formatPrecisely(most)),
  );
}
