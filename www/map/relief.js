// The site's relief under a map: shading, contours, a key, and the ground's altitude in the tooltip.

import { get, messageOf } from "../lib/api.js";
import { colour, h, update } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { state, watch } from "../state.js";
import { addCanvas } from "./canvas.js";
import { altitudeAt, borderOf, contoursOf, hatchingOf, intervalOf, shadingOf } from "./contours.js";
import { addControl, toPlace } from "./map.js";
import { addToTooltip } from "./tooltip.js";

/** @import { Place, TerrainGrid } from "../types.js" */
/** @typedef {{ grid: TerrainGrid, contours: Path2D, border: Path2D, hatching: Path2D }} Relief */

const DEPTH = 210;

/**
 * Every map shares one download.
 * @type {{ revision: number, relief: Promise<Relief> } | undefined}
 */
let cached;

/** @param {number} revision */
function loadRelief(revision) {
  if (cached?.revision !== revision) {
    const relief = get("terrain").then((/** @type {TerrainGrid} */ grid) => ({
      grid,
      contours: contoursOf(grid),
      border: borderOf(grid),
      hatching: hatchingOf(grid),
    }));
    cached = { revision, relief };
    relief.catch(() => (cached = undefined));
  }
  return cached.relief;
}

/**
 * @param {import("./canvas.js").Surface} surface
 * @param {Relief} relief
 * @param {HTMLCanvasElement} shading
 */
function paint({ context, at }, { grid, contours, border, hatching }, shading) {
  const from = at({ latitude: grid.south, longitude: grid.west });
  const to = at({ latitude: grid.north, longitude: grid.west + widthOf(grid) });
  const scale = [(to.x - from.x) / grid.columns, (to.y - from.y) / grid.rows];
  const toScreen = new DOMMatrix([scale[0], 0, 0, scale[1], from.x, from.y]);
  /** @type {(path: Path2D, opacity: number, width: number) => void} */
  const stroke = (path, globalAlpha, lineWidth) => {
    const shown = new Path2D();
    shown.addPath(path, toScreen);
    Object.assign(context, { globalAlpha, lineWidth }).stroke(shown);
  };

  context.save();
  context.transform(scale[0], 0, 0, scale[1], from.x, from.y);
  context.drawImage(shading, 0, 0);
  context.restore();
  context.strokeStyle = colour("--faint");
  stroke(contours, 0.4, 0.75);
  stroke(border, 0.7, 1);
  stroke(hatching, 0.4, 0.75);
}

/**
 * In degrees, even across the 180th meridian.
 * @param {TerrainGrid} grid
 */
function widthOf({ west, east }) {
  return (east - west + 360) % 360;
}

/**
 * @param {TerrainGrid} grid
 * @param {Place} place
 */
function describeGround(grid, { latitude, longitude }) {
  const altitude = altitudeAt(
    grid,
    (grid.columns * ((longitude - grid.west + 360) % 360)) / widthOf(grid),
    (grid.rows * (latitude - grid.south)) / (grid.north - grid.south),
  );
  if (Number.isNaN(altitude)) {
    return t("The elevation model has no data here.");
  }
  const height = Math.round(altitude - (state.site.elevation ?? altitude));
  return t("Ground: {altitude} m above sea level, {height} m from the datum", {
    altitude: Math.round(altitude),
    height: height > 0 ? `+${height}` : height,
  });
}

/**
 * @param {L.Map} map
 * @param {AbortSignal} signal
 */
export function addRelief(map, signal) {
  const key = addControl(map, "bottomright", h("div", { className: "map-note relief-key" }));
  const themes = new MutationObserver(() => show(relief));
  /** @type {Relief | undefined} */
  let relief;
  /** @type {HTMLCanvasElement | undefined} */
  let shading;
  const repaint = addCanvas(map, DEPTH, (surface) => {
    if (relief && shading) {
      paint(surface, relief, shading);
    }
  });
  const refreshTooltip = addToTooltip(
    map,
    DEPTH,
    (pixel) => relief && describeGround(relief.grid, toPlace(map.containerPointToLatLng(pixel))),
  );

  /** @param {Relief | undefined} shown */
  function show(shown) {
    const [light, shadow] = ["--relief-light", "--relief-shadow"].map((name) =>
      Number(colour(name)),
    );
    relief = shown;
    shading = shown && shadingOf(shown.grid, { light, shadow });
    update(
      key,
      shown && t("Contours every {interval} m", { interval: intervalOf(shown.grid) }),
      shown?.grid.altitudes.includes(null) && h("div", {}, t("Hatched: no elevation data")),
    );
    repaint();
    refreshTooltip();
  }
  async function follow() {
    const revision = state.site.terrain?.revision;
    const isWanted = () => !signal.aborted && state.site.terrain?.revision === revision;
    try {
      const loaded = revision === undefined ? undefined : await loadRelief(revision);
      if (isWanted()) {
        show(loaded);
      }
    } catch (failure) {
      if (isWanted()) {
        show(undefined);
        update(key, t("No relief: {problem}", { problem: messageOf(failure) }));
      }
    }
  }

  themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  signal.addEventListener("abort", () => themes.disconnect());
  watch(["site"], follow, signal);
}
