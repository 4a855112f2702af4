// Reads and paints a grid of values, which goes row by row from the south-west.

import { h } from "../lib/dom.js";
import { METRES_PER_DEGREE } from "../lib/places.js";
import { rgbOf } from "../map/scale.js";

/** @import { Surface } from "../map/canvas.js" */
/** @import { Range } from "../map/scale.js" */
/** @import { Grid, Place } from "../types.js" */

/** About how many pixels an image has. The browser blends between them. */
const IMAGE_PIXELS = 40_000;
const SHADES = 255;

const SURE_OPACITY = 0.92;
const UNSURE_OPACITY = 0.18;

/**
 * The outer corners of the grid's cells: the south-west, and the north-east.
 * @param {Grid} grid
 * @returns {Place[]}
 */
export function cornersOf(grid) {
  const { south, west, north, rows, columns, spacing } = grid;
  const east = grid.east < west ? grid.east + 360 : grid.east;
  const step = spacing / METRES_PER_DEGREE;
  const height = rows > 1 ? (north - south) / (rows - 1) : step;
  const width =
    columns > 1 ? (east - west) / (columns - 1) : step / Math.cos((south * Math.PI) / 180);
  return [
    { latitude: south - height / 2, longitude: west - width / 2 },
    { latitude: north + height / 2, longitude: east + width / 2 },
  ];
}

/**
 * Blends the four cells round a place.
 * @param {Grid} grid
 * @param {number[]} cells
 * @param {number} across from 0 at the western edge to 1 at the eastern edge
 * @param {number} up from 0 at the southern edge to 1 at the northern edge
 */
function blend({ rows, columns }, cells, across, up) {
  const x = Math.min(Math.max(across * columns - 0.5, 0), columns - 1);
  const y = Math.min(Math.max(up * rows - 0.5, 0), rows - 1);
  const [left, right] = [Math.floor(x), Math.ceil(x)];
  const [below, above] = [Math.floor(y) * columns, Math.ceil(y) * columns];
  const lower = cells[below + left] + (x % 1) * (cells[below + right] - cells[below + left]);
  const upper = cells[above + left] + (x % 1) * (cells[above + right] - cells[above + left]);
  return lower + (y % 1) * (upper - lower);
}

/**
 * @param {Grid} grid
 * @param {number[]} cells the grid's values, or its deviations
 * @param {Place} place
 * @returns {number | undefined} nothing outside the grid
 */
export function valueAt(grid, cells, { latitude, longitude }) {
  const [from, to] = cornersOf(grid);
  const across = (longitude - from.longitude) / (to.longitude - from.longitude);
  const up = (latitude - from.latitude) / (to.latitude - from.latitude);
  const isInside = across >= 0 && across <= 1 && up >= 0 && up <= 1;
  return isInside ? blend(grid, cells, across, up) : undefined;
}

/**
 * A cell is as solid as the share of its variance that the readings explain.
 * @param {number} sd
 * @param {number} priorSd the deviation far from any reading
 */
function opacityOf(sd, priorSd) {
  const explained = priorSd > 0 ? Math.max(1 - (sd / priorSd) ** 2, 0) : 1;
  return UNSURE_OPACITY + (SURE_OPACITY - UNSURE_OPACITY) * explained;
}

/**
 * @param {Grid} grid
 * @param {Range} range
 * @param {number} priorSd
 */
function imageOf(grid, { least, most }, priorSd) {
  const { rows, columns, values, sds } = grid;
  const fineness = Math.max(Math.round(Math.sqrt(IMAGE_PIXELS / values.length)), 1);
  const [width, height] = [fineness * columns, fineness * rows];
  const pixels = new ImageData(width, height);
  const shades = Array.from({ length: SHADES + 1 }, (_, step) =>
    rgbOf(step, { least: 0, most: SHADES }),
  );

  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const across = (x + 0.5) / width;
      const up = 1 - (y + 0.5) / height;
      const share = (blend(grid, values, across, up) - least) / (most - least);
      const sd = sds ? blend(grid, sds, across, up) : 0;
      const start = 4 * (y * width + x);
      pixels.data.set(shades[Math.round(SHADES * Math.min(Math.max(share, 0), 1))], start);
      pixels.data[start + 3] = 255 * opacityOf(sd, priorSd);
    }
  }
  const image = h("canvas", { width, height });
  image.getContext("2d")?.putImageData(pixels, 0, 0);
  return image;
}

/**
 * Makes a function that paints a grid. It colours the cells again only for a new grid or range.
 * @returns {(surface: Surface, grid: Grid, range: Range, priorSd?: number) => void}
 */
export function gridPainter() {
  /** @type {{ grid: Grid, range: Range, image: HTMLCanvasElement } | undefined} */
  let last;

  return ({ context, at }, grid, range, priorSd = 0) => {
    if (last?.grid !== grid || last.range.least !== range.least || last.range.most !== range.most) {
      last = { grid, range, image: imageOf(grid, range, priorSd) };
    }
    const [from, to] = cornersOf(grid).map(at);
    context.drawImage(last.image, from.x, to.y, to.x - from.x, from.y - to.y);
  };
}
