// A map layer that is painted on a canvas, for things that can number in the thousands.

import { h } from "../lib/dom.js";

/** @import { Place } from "../types.js" */

/**
 * @typedef {object} Surface
 * @property {CanvasRenderingContext2D} context
 * @property {L.Point} size
 * @property {(place: Place) => L.Point} at
 */

/**
 * @param {L.Map} map
 * @param {number} depth among Leaflet's panes: tiles are at 200, areas at 400 and markers at 600
 * @param {(surface: Surface) => void} paint
 * @returns {() => void} requests a repaint
 */
export function addCanvas(map, depth, paint) {
  const canvas = h("canvas", {});
  const pane = map.createPane(`canvas-${depth}`);
  let request = 0;

  function repaint() {
    const size = map.getSize();
    const corner = map.containerPointToLayerPoint([0, 0]);
    const origin = map.getPixelOrigin().add(corner);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const [width, height] = [size.x, size.y].map((side) => Math.round(side * devicePixelRatio));

    request = 0;
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    }
    L.DomUtil.setPosition(canvas, corner);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, size.x, size.y);
    context.save();
    context.lineJoin = "round";
    paint({
      context,
      size,
      at: ({ latitude, longitude }) =>
        map.project([latitude, longitude], map.getZoom()).subtract(origin),
    });
    context.restore();
  }
  function ask() {
    request ||= requestAnimationFrame(repaint);
  }

  Object.assign(pane.style, { zIndex: depth, pointerEvents: "none" });
  pane.append(canvas);
  map.on("moveend zoom resize", ask);
  map.on("unload", () => {
    cancelAnimationFrame(request);
    request = -1; // prevents any further repaint
  });
  return ask;
}
