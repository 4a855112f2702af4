// A map's one tooltip, in which each layer says what it has at the place that the user points at.

import { h } from "../lib/dom.js";

/**
 * @typedef {(pixel: L.Point) => string | undefined} Describer
 * @typedef {{ layers: { depth: number, describe: Describer }[], refresh: () => void }} Tooltip
 */

/** @type {WeakMap<L.Map, Tooltip>} */
const tooltips = new WeakMap();

/**
 * @param {L.Map} map
 * @returns {Tooltip}
 */
function createTooltip(map) {
  const tooltip = L.tooltip({ direction: "auto", offset: [14, 0], opacity: 1 });
  const container = map.getContainer();
  /** @type {Tooltip["layers"]} */
  const layers = [];
  /** @type {L.Point | undefined} */
  let pointed;

  function refresh() {
    const lines = layers.flatMap(({ describe }) => (pointed && describe(pointed)) ?? []);
    if (pointed && lines.length > 0) {
      tooltip
        .setLatLng(map.containerPointToLatLng(pointed))
        .setContent(h("div", {}, ...lines.map((line) => h("p", {}, line))))
        .addTo(map);
    } else {
      tooltip.remove();
    }
  }
  /**
   * @param {L.Point} [pixel]
   * @param {boolean} [isByKeys]
   */
  function point(pixel, isByKeys = false) {
    pointed = pixel;
    container.classList.toggle("aiming", isByKeys);
    refresh();
  }

  map.on("mousemove click", (event) =>
    point(/** @type {L.LeafletMouseEvent} */ (event).containerPoint),
  );
  map.on("mouseout dragstart", () => point());
  // The arrow keys move the map, so the keyboard points at the map's centre.
  container.addEventListener("keyup", ({ target }) => {
    if (target === container) {
      point(map.getSize().divideBy(2), true);
    }
  });
  container.addEventListener("blur", () => point());
  return { layers, refresh };
}

/**
 * @param {L.Map} map
 * @param {number} depth the lines of higher layers come first
 * @param {Describer} describe
 * @returns {() => void} call this when the layer has changed
 */
export function addToTooltip(map, depth, describe) {
  const tooltip = tooltips.get(map) ?? createTooltip(map);
  tooltips.set(map, tooltip);
  tooltip.layers.push({ depth, describe });
  tooltip.layers.sort((a, b) => b.depth - a.depth);
  return tooltip.refresh;
}

/**
 * @template {{ x: number, y: number }} Spot
 * @param {Spot[]} spots
 * @param {L.Point} pixel
 * @param {number} reach in pixels
 * @returns {Spot | undefined}
 */
export function nearestTo(spots, pixel, reach) {
  /** @param {Spot} spot */
  const distance = ({ x, y }) => Math.hypot(x - pixel.x, y - pixel.y);
  return spots
    .filter((spot) => distance(spot) < reach)
    .sort((a, b) => distance(a) - distance(b))[0];
}
