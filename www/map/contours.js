// Contour lines and hill shading for a grid of altitudes. Both are in units of cells, with x to the
// east and y to the north of the grid's south-west corner.

/** @import { TerrainGrid } from "../types.js" */

const MAX_CONTOURS = 20;

/**
 * The metres between contours.
 * @param {TerrainGrid} grid
 */
export function intervalOf({ lowest, highest }) {
  const intervals = [1, 2, 5, 10, 20, 50, 100, 200];
  return intervals.find((interval) => (highest - lowest) / interval <= MAX_CONTOURS) ?? 500;
}

/**
 * NaN where there is no data.
 * @param {TerrainGrid} grid
 * @param {number} column
 * @param {number} row
 */
function cellAt({ columns, rows, altitudes }, column, row) {
  const isInside = column >= 0 && column < columns && row >= 0 && row < rows;
  return (isInside ? altitudes[row * columns + column] : null) ?? NaN;
}

/**
 * The altitude between the cells' centres, or NaN.
 * @param {TerrainGrid} grid
 * @param {number} x
 * @param {number} y
 */
export function altitudeAt(grid, x, y) {
  const own = cellAt(grid, Math.floor(x), Math.floor(y));
  const [column, row] = [Math.floor(x - 0.5), Math.floor(y - 0.5)];
  const [across, up] = [x - 0.5 - column, y - 0.5 - row];
  /** @param {number} at a row */
  const along = (at) =>
    (1 - across) * cellAt(grid, column, at) + across * cellAt(grid, column + 1, at);
  const between = (1 - up) * along(row) + up * along(row + 1);
  return Number.isNaN(between) ? own : between;
}

/**
 * The method is marching squares, between the cells' centres.
 * @param {TerrainGrid} grid
 */
export function contoursOf(grid) {
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ];
  const interval = intervalOf(grid);
  const path = new Path2D();

  for (let row = 0; row + 1 < grid.rows; row++) {
    for (let column = 0; column + 1 < grid.columns; column++) {
      const levels = corners.map(([x, y]) => cellAt(grid, column + x, row + y) / interval);
      const highest = Math.max(...levels);
      for (let level = Math.floor(Math.min(...levels)) + 1; level <= highest; level++) {
        let isDrawing = false;
        corners.forEach(([x, y], index) => {
          const next = (index + 1) % corners.length;
          if (levels[index] < level !== levels[next] < level) {
            const share = (level - levels[index]) / (levels[next] - levels[index]);
            path[isDrawing ? "lineTo" : "moveTo"](
              column + 0.5 + x + share * (corners[next][0] - x),
              row + 0.5 + y + share * (corners[next][1] - y),
            );
            isDrawing = !isDrawing;
          }
        });
      }
    }
  }
  return path;
}

/**
 * A picture with a pixel for each cell, lit from the north-west. It is only translucent black and
 * white, so it suits any background and leaves colour to the field.
 * @param {TerrainGrid} grid
 * @param {{ light: number, shadow: number }} opacity of the steepest slopes, from 0 to 1
 */
export function shadingOf(grid, { light, shadow }) {
  const { columns, rows, cell } = grid;
  const image = new ImageData(columns, rows);

  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const east = cellAt(grid, column + 1, row) - cellAt(grid, column - 1, row);
      const north = cellAt(grid, column, row + 1) - cellAt(grid, column, row - 1);
      const lit = Math.tanh((1.2 * (east - north)) / cell) || 0;
      const start = 4 * (row * columns + column);
      image.data.fill(lit > 0 ? 255 : 0, start, start + 3);
      image.data[start + 3] = 255 * (lit > 0 ? lit * light : -lit * shadow);
    }
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/**
 * Diagonal lines across the cells that have no data, which would otherwise look like level ground.
 * @param {TerrainGrid} grid
 */
export function hatchingOf(grid) {
  const path = new Path2D();

  for (let row = 0; row < grid.rows; row++) {
    for (let column = 0; column < grid.columns; column++) {
      if (Number.isNaN(cellAt(grid, column, row))) {
        path.moveTo(column, row);
        path.lineTo(column + 1, row + 1);
      }
    }
  }
  return path;
}

/**
 * The border between the cells that have data and the rest of the world.
 * @param {TerrainGrid} grid
 */
export function borderOf(grid) {
  const path = new Path2D();
  /** @type {(column: number, row: number) => boolean} */
  const isVoid = (column, row) => Number.isNaN(cellAt(grid, column, row));

  for (let row = 0; row <= grid.rows; row++) {
    for (let column = 0; column <= grid.columns; column++) {
      if (isVoid(column, row) !== isVoid(column - 1, row)) {
        path.moveTo(column, row);
        path.lineTo(column, row + 1);
      }
      if (isVoid(column, row) !== isVoid(column, row - 1)) {
        path.moveTo(column, row);
        path.lineTo(column + 1, row);
      }
    }
  }
  return path;
}
