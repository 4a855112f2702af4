// The live view's map.

import { h, update } from "../lib/dom.js";
import { formatMode, formatWhole } from "../lib/format.js";
import { t } from "../lib/language.js";
import { every } from "../lib/timing.js";
import { addAreas, extentOf } from "../map/areas.js";
import { addLines } from "../map/lines.js";
import { addControl, createMap, keepFramed } from "../map/map.js";
import { addPoints } from "../map/points.js";
import { addVehicles, showsDegrees, toDegrees } from "../map/vehicles.js";
import { fixOf, isStale, now, state, vehicles, watch } from "../state.js";

/** @import { Line } from "../map/lines.js" */
/** @import { ShownPoint } from "../map/points.js" */
/** @import { Drone, Place } from "../types.js" */

/** With more drones than this, their captions would hide the site. */
const MAX_CAPTIONED = 12;

/** @type {Set<number>} It outlasts a look at another view. */
export const selection = new Set();

/** @returns {ShownPoint[]} the site's, with what the missions under way want of them */
export function shownPoints() {
  /** @type {Map<number, ShownPoint>} */
  const points = new Map(state.points);
  for (const mission of [...state.underWay].reverse()) {
    const taken = new Map(mission.measurements.map((each) => [each.pointId, each]));
    for (const point of mission.points) {
      const [own, latest] = [taken.get(point.pointId), state.points.get(point.pointId)?.last];
      const last = latest && latest.time > (own?.time ?? 0) ? latest : own;
      points.set(point.pointId, {
        ...point,
        last,
        state: point.state === "measured" ? "" : point.state,
      });
    }
  }
  for (const { droneId, inSwarm, plan = [] } of state.drones.values()) {
    for (const point of inSwarm ? plan.flatMap((id) => points.get(id) ?? []) : []) {
      if (point.state === "waiting") {
        points.set(point.pointId, { ...point, state: "assigned", droneId });
      }
    }
  }
  return [...points.values()].map((point) => ({
    ...point,
    state: point.state || undefined,
    isSelected: selection.has(point.pointId),
  }));
}

/**
 * @param {Drone} drone
 * @returns {Line[]}
 */
function linesOf(drone) {
  const { droneId, route = [] } = drone;
  const plan = drone.inSwarm ? [] : (drone.plan ?? []);
  const here = [fixOf(drone)].flatMap((place) => place ?? []);
  /** @param {number} id */
  const placeOf = (id) => state.points.get(id) ?? [];
  return [
    { droneId, style: "trail", places: [...(state.trails.get(droneId) ?? []), ...here] },
    { droneId, style: "route", places: [...here, ...route] },
    { droneId, style: "later", places: [...route.slice(-1), ...plan.flatMap(placeOf)] },
  ];
}

/** @type {Set<number>} */
const inDegrees = new Set();

export function droneMarkers() {
  return [...state.drones.values()].flatMap((drone) => {
    const { droneId, landed, battery, attitude } = drone;
    if (showsDegrees(drone)) {
      inDegrees.add(droneId);
    }
    const place = fixOf(drone);
    const isCaptioned = !landed && state.drones.size <= MAX_CAPTIONED;
    const status = isCaptioned ? `${formatMode(drone)} ${formatWhole(battery, "%")}` : "";
    return place
      ? [
          {
            key: droneId,
            droneId,
            place,
            status,
            heading: toDegrees(attitude?.yaw, inDegrees.has(droneId)),
            isStale: isStale(drone) || drone.positionIsStale,
          },
        ]
      : [];
  });
}

/** @returns {Place[]} */
function placesOfAll() {
  const current = droneMarkers().filter(({ isStale }) => !isStale);
  const site = [...shownPoints(), ...state.site.areas.flatMap(extentOf)];
  const drones = site.length + current.length > 0 ? current : droneMarkers();
  return [
    ...site,
    ...drones.map(({ place }) => place),
    ...vehicles().flatMap(({ pad }) => pad ?? []),
  ];
}

function pads() {
  const stood = vehicles().flatMap(({ droneId, pad, landed }) =>
    pad && !landed && state.drones.size <= MAX_CAPTIONED ? [{ ...pad, padId: droneId }] : [],
  );
  return [...new Map([...state.site.pads, ...stood].map((pad) => [pad.padId, pad])).values()];
}

/**
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 */
export function createLiveMap(element, signal) {
  const map = createMap(element, signal);
  const showAreas = addAreas(map);
  const points = addPoints(map, () => ({ points: shownPoints(), time: now() }));
  const redrawLines = addLines(map, () => [...state.drones.values()].flatMap(linesOf));
  const showVehicles = addVehicles(map);
  const reframe = keepFramed(map, placesOfAll);
  const note = addControl(map, "topright", h("div", { className: "map-note" }));

  function showFleet() {
    showVehicles(droneMarkers());
    redrawLines();
  }
  function showSite() {
    const link = h("a", { href: "#/site" }, t("Import your site"));
    const isEmpty = state.site.pointCount === 0 && placesOfAll().length === 0;
    update(note, isEmpty && `${t("Points and drones will appear here.")} `, isEmpty && link);
    showAreas({ areas: state.site.areas, pads: pads() });
    reframe();
  }
  watch(["positions", "drones"], showFleet, signal);
  watch(["site", "points", "drones"], showSite, signal);
  watch(["points", "missions"], points.redraw, signal);
  every(2000, points.redraw, signal); // to update the readings' ages
  every(1000, showFleet, signal); // to mark drones as stale when no telemetry arrives
  return { map, points };
}
