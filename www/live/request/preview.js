// A request's preview. The ground checks the request and cuts its work into items, exactly as when
// it is sent. A trial then shares the items out, as if the fleet had nothing else to do.

import { messageOf, send } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { formatDuration, formatWhole, isSitePoint, nameOfDrone } from "../../lib/format.js";
import { t } from "../../lib/language.js";
import { hint } from "../../lib/widgets.js";
import { linesOfTrial } from "../../map/lines.js";
import { describeConditions, describePoint, describeVehicle } from "../../scenario.js";
import { state, vehicles } from "../../state.js";
import { routeProfile } from "./route-profile.js";

/** @import { Child } from "../../lib/dom.js" */
/** @import { Needs } from "../../lib/params.js" */
/** @import { Line } from "../../map/lines.js" */
/** @import { Route } from "./route-profile.js" */
/** @import { Drone, Item, Trial } from "../../types.js" */

/**
 * @typedef {{ vehicles?: number[], every?: number }} Terms
 * @typedef {{ policy: string, params?: object, dwell: number, height?: number }} Settled
 * @typedef {Item & { outOfReach?: number[] }} CheckedItem
 * @typedef {Settled & { points: CheckedItem[], leftOut?: number, routes?: Route[] }} Checked
 */

export const SWARM = "swarm";

/**
 * @param {Drone} drone
 * @param {Needs} needs
 */
function isEquipped({ equipment }, { sensor, magnitudes = [], camera, gimbal }) {
  const read = equipment?.sensors.flatMap((each) => each.magnitudes.map((it) => it.magnitude));
  return (
    !equipment ||
    ((!sensor || equipment.sensors.length > 0) &&
      magnitudes.every((magnitude) => read?.includes(magnitude)) &&
      (!camera || equipment.camera) &&
      (!gimbal || equipment.gimbal))
  );
}

/**
 * Over terrain, a vehicle's heights are those of the lift that the request would get.
 * @param {Drone} drone
 * @param {Route[]} routes
 */
function describeOverTerrain(drone, routes) {
  const vehicle = describeVehicle(drone);
  const route = routes.find(({ droneId }) => droneId === drone.droneId);
  return route
    ? {
        ...vehicle,
        height: drone.landed ? route.padHeight : vehicle.height,
        cruiseHeight: route.cruiseHeight,
        pad: drone.pad && { ...drone.pad, height: route.padHeight },
      }
    : vehicle;
}

/**
 * @param {Checked} checked
 * @param {Terms} terms
 * @param {Needs} needs
 */
async function runTrial({ policy, params, dwell, height, points: items, routes }, terms, needs) {
  const usable = vehicles()
    .filter((drone) => !drone.hindrance && drone.position && isEquipped(drone, needs))
    .filter(({ droneId }) => terms.vehicles?.includes(droneId) ?? true)
    .map((drone) => describeOverTerrain(drone, routes ?? []));
  if (usable.length === 0) {
    throw new Error(t("No vehicle can fly now. Its card says why."));
  }
  const inReach = items.filter(({ outOfReach }) =>
    usable.some(({ id }) => !outOfReach?.includes(id)),
  );
  const points = inReach.map((item) => ({
    ...describePoint({ ...item, last: state.points.get(item.pointId)?.last }),
    height: height ?? item.height,
    path: item.path,
    dwell: item.seconds,
    outOfReach: item.outOfReach,
  }));
  const usual = terms.every ? "freshest" : "fastest";
  const policies = [policy === SWARM ? usual : policy];
  const scenario = { vehicles: usable, points, dwell, params, policies, ...describeConditions() };
  /** @type {Trial} */
  const trial = (await send("POST", "trial", scenario)).trials[0];
  if (trial.error) {
    throw new Error(trial.error.message);
  }
  return { trial, usable, laterCount: items.length - inReach.length };
}

/**
 * @param {Trial} trial
 * @param {Map<number, Item>} items
 */
function describePlan({ makespan, distance, routes }, items) {
  const summary = t("Measured in about {time}, over {distance}.", {
    time: formatDuration(1000 * makespan),
    distance: formatWhole(distance, "m"),
  });
  const shares = routes
    .filter(({ points }) => points.length > 0)
    .map(({ vehicle, points }) => {
      const name = nameOfDrone(state.drones.get(vehicle) ?? { droneId: vehicle });
      const work = points.every((pointId) => isSitePoint({ pointId }))
        ? points.join(", ")
        : points.map((pointId) => items.get(pointId)?.name).join("; ");
      return h("li", {}, `${name}: ${work}`);
    });
  const caveat = hint(
    state.underWay.length > 0 && `${t("Other missions under way may delay it.")} `,
    t("The lines show the order, and not the detours."),
    vehicles().some(({ sharedHeight }) => sharedHeight) &&
      ` ${t("A swarm would share the points out for itself.")}`,
  );
  return [
    h("p", {}, h("strong", {}, summary)),
    caveat,
    h("ul", { className: "hint", tabIndex: 0 }, ...shares),
  ];
}

/**
 * @param {Terms} request
 * @param {Trial} trial
 * @param {number} laterCount the points that are out of every usable vehicle's reach
 */
async function describeTerrain(request, { routes }, laterCount) {
  const flown = routes.filter(({ points }) => points.length > 0);
  return [
    laterCount > 0 &&
      h(
        "p",
        { className: "worrying" },
        t("Points that need other cruise heights, and are not in this estimate: {count}.", {
          count: laterCount,
        }),
      ),
    routeProfile(await send("POST", "mission?dryRun", { ...request, routes: flown })),
  ];
}

/** @param {Checked} checked */
function warningsOf({ points, height, leftOut }) {
  const isUnlevelled = !height && points.some((item) => item.path && !item.height);
  return [
    leftOut &&
      t("This leaves out {count} of the points, which cannot be flown.", { count: leftOut }),
    isUnlevelled &&
      t("Without a height under Options, each vehicle works at its own cruise height."),
  ].flatMap((text) => (text ? h("p", { className: "worrying" }, text) : []));
}

/**
 * Throws the refusal that sending the request would get.
 * @param {Terms} request
 * @param {Needs} needs the protocol's, with its default parameters
 * @returns {Promise<{ lines: Line[], description: Child[] }>}
 */
export async function previewOf(request, needs) {
  /** @type {Checked} */
  const checked = await send("POST", "mission?dryRun", request);
  const items = new Map(checked.points.map((item) => [item.pointId, item]));
  /** @type {(item: Item | undefined, style: Line["style"], droneId?: number) => Line[]} */
  const pathOf = (item, style, droneId) =>
    item?.path ? [{ droneId, style, places: item.path }] : [];

  try {
    const { trial, usable, laterCount } = await runTrial(checked, request, needs);
    const terrain = checked.routes ? await describeTerrain(request, trial, laterCount) : [];
    const paths = trial.routes.flatMap(({ vehicle, points }) =>
      points.flatMap((id) => pathOf(items.get(id), "planned", vehicle)),
    );
    return {
      lines: [...linesOfTrial(trial, usable, (id) => items.get(id)), ...paths],
      description: [...warningsOf(checked), ...describePlan(trial, items), ...terrain],
    };
  } catch (failure) {
    const verdict = t("The request would be accepted, but its time cannot be estimated.");
    return {
      lines: checked.points.flatMap((item) => pathOf(item, "draft")),
      description: [...warningsOf(checked), h("p", {}, verdict), hint(messageOf(failure))],
    };
  }
}
