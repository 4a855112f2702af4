// A layer that is painted by hand, for what there can be thousands of.

import { h } from "../lib/dom.js";

/** @import { Place } from "../types.js" */

/**
 * @typedef {object} Easel
 * @property {CanvasRenderingContext2D} pen
 * @property {L.Point} size
 * @property {(place: Place) => L.Point} at
 */

/**
 * @param {L.Map} map
 * @param {number} depth among Leaflet's panes: tiles are at 200, areas at 400 and markers at 600
 * @param {(easel: Easel) => void} paint
 * @returns {() => void} asks for it to be painted again
 */
export function addCanvas(map, depth, paint) {
  const canvas = h("canvas", {});
  const pane = map.createPane(`canvas-${depth}`);
  let request = 0;

  function repaint() {
    const size = map.getSize();
    const corner = map.containerPointToLayerPoint([0, 0]);
    const origin = map.getPixelOrigin().add(corner);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const [width, height] = [size.x, size.y].map((side) => Math.round(side * devicePixelRatio));

    request = 0;
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    }
    L.DomUtil.setPosition(canvas, corner);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, size.x, size.y);
    pen.save();
    pen.lineJoin = "round";
    paint({
      pen,
      size,
      at: ({ latitude, longitude }) =>
        map.project([latitude, longitude], map.getZoom()).subtract(origin),
    });
    pen.restore();
  }
  function ask() {
    request ||= requestAnimationFrame(repaint);
  }

  Object.assign(pane.style, { zIndex: depth, pointerEvents: "none" });
  pane.append(canvas);
  map.on("moveend zoom resize", ask);
  map.on("unload", () => {
    cancelAnimationFrame(request);
    request = -1; // for good
  });
  return ask;
}
