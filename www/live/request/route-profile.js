// A route seen from the side: the vehicle's height over the ground, between the least clearance
// and the ceiling.

import { h, replace, seriesOf } from "../../lib/dom.js";
import { formatWhole, nameOfDrone } from "../../lib/format.js";
import { t } from "../../lib/language.js";
import { axisOf, gridOf, svg } from "../../lib/plot.js";
import { field, hint, select } from "../../lib/widgets.js";
import { state } from "../../state.js";

/**
 * @typedef {{ distance: number, ground: number, height: number, pointId?: number }} Step
 * @typedef {{ droneId: number, cruiseHeight: number, padHeight: number, profile: Step[] }} Route
 * @typedef {{ routes: Route[], groundClearance: number, ceiling: number }} Profiles
 */

const PLOT = { left: 36, right: 304, top: 20, bottom: 150 };

/** @param {number} droneId */
function nameOf(droneId) {
  return nameOfDrone(state.drones.get(droneId) ?? { droneId });
}

/**
 * @param {Route} route
 * @param {Profiles} limits
 */
function plot({ droneId, profile }, { groundClearance, ceiling }) {
  const x = axisOf([0, profile[profile.length - 1].distance], PLOT.left, PLOT.right);
  const y = axisOf(
    profile.flatMap(({ ground }) => [ground - 1, ground + ceiling]),
    PLOT.bottom,
    PLOT.top,
  );
  /** @param {(step: Step) => number} heightOf */
  const along = (heightOf) =>
    profile.map((step) => `${x.at(step.distance)},${y.at(heightOf(step))}`).join(" ");
  const base = `${x.at(profile[profile.length - 1].distance)},${y.from} ${x.from},${y.from}`;
  const stops = profile
    .filter(({ pointId }) => pointId)
    .map(({ distance, height }) => svg("circle", { cx: x.at(distance), cy: y.at(height), r: 2.5 }));
  const flight = svg("g", {}, svg("polyline", { points: along(({ height }) => height) }), ...stops);
  flight.style.color = `var(${seriesOf(droneId)})`;

  return svg(
    "svg",
    {
      viewBox: "0 0 320 182",
      role: "img",
      "aria-label": t("The route of {name}, seen from the side", { name: nameOf(droneId) }),
    },
    svg("text", { x: 0, y: 9 }, t("Height (m)")),
    svg("text", { x: 320, y: 179, "text-anchor": "end" }, t("Distance (m)")),
    ...gridOf(x, y),
    svg("polygon", { class: "earth", points: `${along(({ ground }) => ground)} ${base}` }),
    ...[groundClearance, ceiling].map((limit) =>
      svg("polyline", { class: "limit", points: along(({ ground }) => ground + limit) }),
    ),
    flight,
  );
}

/**
 * @param {Route} route
 * @param {Profiles} limits
 */
function describe({ profile }, { groundClearance, ceiling }) {
  const end = profile[profile.length - 1].distance;
  const heights = profile
    .filter(({ distance }) => distance > 0 && distance < end) // not the columns over the pad
    .map(({ height, ground }) => height - ground);
  return hint(
    heights.length > 0 &&
      `${t("It flies from {least} to {most} above the ground.", {
        least: formatWhole(
          heights.reduce((a, b) => Math.min(a, b)),
          "m",
        ),
        most: formatWhole(
          heights.reduce((a, b) => Math.max(a, b)),
          "m",
        ),
      })} `,
    t("The dashed lines are its limits, {least} and {most}.", {
      least: formatWhole(groundClearance, "m"),
      most: formatWhole(ceiling, "m"),
    }),
  );
}

/** @param {Profiles} profiles */
export function routeProfile(profiles) {
  const routes = profiles.routes.filter(({ profile }) => profile.length > 1);
  if (routes.length === 0) {
    return undefined;
  }
  const chart = h("div", {});
  const chooser = select(routes.map(({ droneId }, index) => [String(index), nameOf(droneId)]));
  const show = () => {
    const route = routes[Number(chooser.value)];
    replace(chart, plot(route, profiles), describe(route, profiles));
  };
  chooser.oninput = (event) => {
    event.stopPropagation(); // the form would take it for a change of the request
    show();
  };
  show();
  return h("div", { className: "profile" }, field(t("Route seen from the side"), chooser), chart);
}
