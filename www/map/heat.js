// The heat map between the measured points, and its colour scale.

import { h } from "../lib/dom.js";
import { formatMagnitude, formatPrecisely } from "../lib/format.js";

/**
 * @typedef {{ least: number, most: number }} Range
 * @typedef {{ magnitude: string, unit?: string, range: Range }} Scale
 */

/** From shade to sun. Each colour is lighter than the last, so colour-blind users see the order. */
const RAMP = [
  [44, 62, 112],
  [63, 111, 158],
  [106, 167, 165],
  [216, 207, 107],
  [255, 226, 110],
];

const CELL_PX = 8;
const OPACITY = 150;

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
  const step = 10 ** Math.floor(Math.log10(span));
  const bottom = Math.floor(least / step) * step;
  return { least: bottom, most: Math.max(Math.ceil(most / step) * step, bottom + step) };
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

/**
 * Each value affects the pixels within `reach` of its place, and nearer pixels more strongly.
 * @param {import("./canvas.js").Surface} surface
 * @param {{ x: number, y: number, value: number, weight: number }[]} spots
 * @param {number} reach in pixels
 * @param {Range} range
 */
export function paintHeat({ context, size }, spots, reach, range) {
  const [columns, rows] = [size.x, size.y].map((side) => Math.ceil(side / CELL_PX) || 1);
  const [sums, weights, cover] = [0, 1, 2].map(() => new Float32Array(columns * rows));
  const radius = Math.max(reach / CELL_PX, 1.5);

  for (const { x, y, value, weight } of spots) {
    const [column, row] = [x / CELL_PX - 0.5, y / CELL_PX - 0.5];
    for (let j = Math.max(Math.ceil(row - radius), 0); j < Math.min(row + radius, rows); j++) {
      for (
        let i = Math.max(Math.ceil(column - radius), 0);
        i < Math.min(column + radius, columns);
        i++
      ) {
        const nearness = Math.max(1 - ((i - column) ** 2 + (j - row) ** 2) / radius ** 2, 0);
        const share = weight * nearness ** 4;
        sums[j * columns + i] += share * value;
        weights[j * columns + i] += share;
        cover[j * columns + i] = Math.max(
          cover[j * columns + i],
          weight * Math.min(1.6 * nearness, 1) ** 2,
        );
      }
    }
  }

  const image = new ImageData(columns, rows);
  const shades = Array.from({ length: 65 }, (_, step) => rgbOf(step, { least: 0, most: 64 }));
  weights.forEach((weight, cell) => {
    if (weight > 0) {
      const share = (sums[cell] / weight - range.least) / (range.most - range.least);
      image.data.set(shades[Math.round(64 * Math.min(Math.max(share, 0), 1))], 4 * cell);
      image.data[4 * cell + 3] = OPACITY * cover[cell];
    }
  });
  const small = h("canvas", { width: columns, height: rows });
  small.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(small, 0, 0, columns * CELL_PX, rows * CELL_PX);
}

/** @param {Scale} scale */
export function heatLegend(scale) {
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
