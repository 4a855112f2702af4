// The live view's map.

import { cornersOf } from "../field/grid.js";
import { createLegend } from "../field/legend.js";
import { h, update } from "../lib/dom.js";
import { formatMode, formatWhole, isSitePoint } from "../lib/format.js";
import { t } from "../lib/language.js";
import { every } from "../lib/timing.js";
import { addAreas, extentOf } from "../map/areas.js";
import { addLines, linesOfItems, placesOf } from "../map/lines.js";
import { addControl, createMap, keepFramed } from "../map/map.js";
import { addPoints, statesOf } from "../map/points.js";
import { addRelief } from "../map/relief.js";
import { addVehicles, showsDegrees, toDegrees } from "../map/vehicles.js";
import { fixOf, isStale, missionOf, now, state, vehicles, vehiclesOf, watch } from "../state.js";
import { LiveField } from "./field.js";

/** @import { Line } from "../map/lines.js" */
/** @import { ShownPoint } from "../map/points.js" */
/** @import { Drone, Field, Item, Mission, Place } from "../types.js" */

/** With more drones than this, or on a narrower map, their captions would hide the site. */
const MAX_CAPTIONED = 12;
const CAPTIONED_WIDTH_PX = 600;

/** @type {Set<number>} It outlasts a look at another view. */
export const selection = new Set();

/** Where several missions want one point of the site, the map shows the first of these states. */
const STATES_BY_INTEREST = ["assigned", "waiting", "failed", undefined];

/**
 * @param {Mission} mission
 * @returns {(ShownPoint & Item)[]}
 */
function pointsOf(mission) {
  if (mission.watch) {
    // A watch waits for no point and finishes none, so only the vehicles' targets stand out.
    return vehiclesOf(mission).flatMap(({ droneId, pointId = 0 }) => {
      const point = state.points.get(pointId);
      return point ? [{ ...point, state: "assigned", droneId }] : [];
    });
  }
  const winners = new Map(
    vehiclesOf(mission).flatMap(({ droneId, inSwarm, plan = [] }) =>
      inSwarm ? plan.map((pointId) => [pointId, droneId]) : [],
    ),
  );
  return mission.points.map((point) => {
    const { pointId, magnitude = "", value, unit, time = 0 } = point;
    const own = value === undefined ? undefined : { magnitude, value, unit, time };
    const latest = state.points.get(pointId)?.last;
    const last = latest && latest.time > (own?.time ?? 0) ? latest : own;
    return point.state === "waiting" && winners.has(pointId)
      ? { ...point, last, state: "assigned", droneId: winners.get(pointId) }
      : { ...point, last, state: point.state === "measured" ? undefined : point.state };
  });
}

/** @returns {(ShownPoint & Item)[]} the site's, with what the missions under way want of them */
export function shownPoints() {
  /** @type {Map<number | string, ShownPoint & Item>} */
  const points = new Map(state.points);
  for (const mission of state.underWay) {
    for (const point of pointsOf(mission)) {
      // Only the ids of the site's points mean the same in every mission.
      const key = isSitePoint(point) ? point.pointId : `${mission.missionId} ${point.pointId}`;
      const [rank, rival] = [point, points.get(key)].map((each) =>
        STATES_BY_INTEREST.indexOf(each?.state),
      );
      if (rank < rival || rival === STATES_BY_INTEREST.length - 1) {
        points.set(key, point);
      }
    }
  }
  return [...points.values()].map((point) => ({
    ...point,
    isSelected: selection.has(point.pointId),
  }));
}

/**
 * @param {Drone} drone
 * @returns {Line[]}
 */
function linesOf(drone) {
  const { droneId, pointId, mode } = drone;
  const plan = drone.inSwarm ? [] : (drone.plan ?? []);
  const here = [fixOf(drone)].flatMap((place) => place ?? []);
  const items = missionOf(drone)?.points;
  /** @param {number | undefined} id */
  const itemOf = (id) => items?.find((item) => item.pointId === id);
  const path = itemOf(pointId)?.path;
  // The route ends where the work begins, so a vehicle that is at work has none left.
  const route = mode === "MEASURING" ? [] : (drone.route ?? []);
  const end = (path ?? drone.route ?? []).slice(-1);
  return [
    { droneId, style: "trail", places: [...(state.trails.get(droneId) ?? []), ...here] },
    { droneId, style: "route", places: [...here, ...route] },
    { droneId, style: "later", places: [...end, ...plan.map(itemOf).flatMap(placesOf)] },
  ];
}

/** @type {Set<number>} */
const inDegrees = new Set();

/** @param {boolean} [hasRoom] for more than each drone's id */
export function droneMarkers(hasRoom = true) {
  return [...state.drones.values()].flatMap((drone) => {
    const { droneId, landed, battery, attitude } = drone;
    if (showsDegrees(drone)) {
      inDegrees.add(droneId);
    }
    const place = fixOf(drone);
    const isCaptioned = hasRoom && !landed && state.drones.size <= MAX_CAPTIONED;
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

/**
 * @param {Field | undefined} field
 * @returns {Place[]}
 */
function placesOfAll(field) {
  const current = droneMarkers().filter(({ isStale }) => !isStale);
  const site = [...shownPoints().flatMap(placesOf), ...state.site.areas.flatMap(extentOf)];
  const drones = site.length + current.length > 0 ? current : droneMarkers();
  return [
    ...site,
    ...(field && site.length === 0 ? cornersOf(field.grid) : []),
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
 * @param {HTMLElement} element its parent takes a second map for the true sky, and is followed by
 * the legend
 * @param {AbortSignal} signal
 */
export function createLiveMap(element, signal) {
  const map = createMap(element, signal);
  const showAreas = addAreas(map);
  const estimate = new LiveField(map, signal);
  const legend = createLegend(estimate.controls);
  const points = addPoints(map, () => ({
    points: shownPoints().filter(({ path }) => !path),
    time: now(),
    scale: estimate.scale,
    isOverField: estimate.field?.stale === false,
  }));
  const redrawPaths = addLines(
    map,
    () => state.underWay.flatMap(({ points }) => linesOfItems(points)),
    410,
  );
  const redrawLines = addLines(map, () => [...state.drones.values()].flatMap(linesOf));
  const showVehicles = addVehicles(map);
  const reframe = keepFramed(map, () => placesOfAll(estimate.field));
  const note = addControl(map, "topright", h("div", { className: "map-note" }));

  function showFleet() {
    showVehicles(droneMarkers(map.getSize().x >= CAPTIONED_WIDTH_PX));
    redrawLines();
  }
  function showSite() {
    const link = h("a", { href: "#/site" }, t("Import your site"));
    const isEmpty = state.site.pointCount === 0 && placesOfAll(estimate.field).length === 0;
    update(note, isEmpty && `${t("Points and drones will appear here.")} `, isEmpty && link);
    showAreas({ ...state.site, pads: pads() });
    reframe();
  }
  function showPoints() {
    const { scale, field } = estimate;
    // A point that waits will be assigned, and a key that came and went would move the map.
    const isFlown = state.underWay.length > 0;
    const states = statesOf(shownPoints().filter(({ path }) => !path));
    legend.show({
      scale,
      field,
      states: [...new Set([...(isFlown ? ["assigned"] : []), ...states])],
    });
    points.redraw();
  }
  addRelief(map, signal);
  element.parentElement?.after(legend.element);
  estimate.follow(showPoints);
  watch(["positions", "drones"], showFleet, signal);
  watch(["site", "points", "drones"], showSite, signal);
  watch(["points", "missions"], showPoints, signal);
  watch(["missions"], redrawPaths, signal);
  every(2000, points.redraw, signal); // to update the readings' ages
  every(1000, showFleet, signal); // to mark drones as stale when no telemetry arrives
  return { map, points, estimate };
}
