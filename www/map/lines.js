// Trails, tracks and planned routes.

import { colour, seriesOf } from "../lib/dom.js";
import { addCanvas } from "./canvas.js";

/** @import { Place } from "../types.js" */
/** @typedef {{ droneId: number, style: keyof STYLES, places: Place[] }} Line */

const STYLES = {
  flown: { width: 2.5, alpha: 0.9, dashes: [] },
  trail: { width: 2, alpha: 0.5, dashes: [] },
  faint: { width: 1.5, alpha: 0.35, dashes: [] },
  route: { width: 2, alpha: 1, dashes: [7, 5] },
  later: { width: 1.5, alpha: 0.8, dashes: [2, 5] },
};

/**
 * @param {L.Map} map
 * @param {() => Line[]} linesOf
 * @param {number} [depth]
 */
export function addLines(map, linesOf, depth = 420) {
  const colours = new Map(
    [1, 2, 3, 4, 5, 6, 7, 8].map(seriesOf).map((name) => [name, colour(name)]),
  );

  return addCanvas(map, depth, ({ context, at }) => {
    for (const { droneId, style, places } of linesOf()) {
      const { width, alpha, dashes } = STYLES[style];
      Object.assign(context, {
        lineWidth: width,
        globalAlpha: alpha,
        strokeStyle: colours.get(seriesOf(droneId)),
      });
      context.setLineDash(dashes);
      context.beginPath();
      for (const { x, y } of places.map(at)) {
        context.lineTo(x, y);
      }
      context.stroke();
    }
  });
}

/**
 * A trial's routes, each from where its vehicle starts.
 * @param {import("../types.js").Trial} trial
 * @param {(Place & { id: number })[]} vehicles
 * @param {(pointId: number) => Place | undefined} placeOf
 * @returns {Line[]}
 */
export function linesOfTrial({ routes = [] }, vehicles, placeOf) {
  return routes.map(({ vehicle, points }) => ({
    droneId: vehicle,
    style: "route",
    places: [vehicles.find(({ id }) => id === vehicle), ...points.map(placeOf)].flatMap(
      (place) => place ?? [],
    ),
  }));
}
