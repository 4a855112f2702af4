// Trails, tracks and planned routes.

import { colour, seriesOf } from "../lib/dom.js";
import { addCanvas } from "./canvas.js";

/** @import { Item, Place } from "../types.js" */
/** @typedef {{ droneId?: number, style: keyof STYLES, places: Place[] }} Line */

/** A line has its drone's colour, unless its style names a colour. */
const STYLES = {
  flown: { width: 2.5, alpha: 0.9, dashes: [] },
  trail: { width: 2, alpha: 0.5, dashes: [] },
  faint: { width: 1.5, alpha: 0.35, dashes: [] },
  route: { width: 2, alpha: 1, dashes: [7, 5] },
  later: { width: 1.5, alpha: 0.8, dashes: [2, 5] },
  draft: { width: 3, alpha: 1, dashes: [], ink: "--accent" },
  planned: { width: 3, alpha: 1, dashes: [] },
  waiting: { width: 2.5, alpha: 0.9, dashes: [5, 4], ink: "--wanted" },
  assigned: { width: 7, alpha: 0.35, dashes: [] },
  measured: { width: 2.5, alpha: 0.4, dashes: [], ink: "--faint" },
  failed: { width: 2.5, alpha: 0.9, dashes: [2, 4], ink: "--alarm" },
};

/**
 * @param {L.Map} map
 * @param {() => Line[]} linesOf
 * @param {number} [depth]
 */
export function addLines(map, linesOf, depth = 420) {
  const colours = new Map(
    [...[1, 2, 3, 4, 5, 6, 7, 8].map(seriesOf), "--accent", "--wanted", "--faint", "--alarm"].map(
      (name) => [name, colour(name)],
    ),
  );

  return addCanvas(map, depth, ({ context, at }) => {
    for (const { droneId = 1, style, places } of linesOf()) {
      const { width, alpha, dashes, ink } = { ink: seriesOf(droneId), ...STYLES[style] };
      Object.assign(context, {
        lineWidth: width,
        globalAlpha: alpha,
        strokeStyle: colours.get(ink),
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
 * The places that a vehicle passes while it works on an item.
 * @param {(Place & Pick<Item, "path">) | undefined} item
 * @returns {Place[]}
 */
export function placesOf(item) {
  return item ? (item.path ?? [item]) : [];
}

/**
 * The pieces of a mission's paths and areas, each in the style of its state.
 * @param {import("../types.js").MissionPoint[]} items
 * @returns {Line[]}
 */
export function linesOfItems(items) {
  return items.flatMap(({ path, state, droneId }) =>
    path ? [{ droneId, style: /** @type {Line["style"]} */ (state), places: path }] : [],
  );
}

/**
 * A trial's routes, each from where its vehicle starts.
 * @param {import("../types.js").Trial} trial
 * @param {(Place & { id: number })[]} vehicles
 * @param {(pointId: number) => Item | undefined} itemOf
 * @returns {Line[]}
 */
export function linesOfTrial({ routes = [] }, vehicles, itemOf) {
  return routes.map(({ vehicle, points }) => ({
    droneId: vehicle,
    style: "route",
    places: [vehicles.find(({ id }) => id === vehicle), ...points.map(itemOf)].flatMap(placesOf),
  }));
}
