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

/** @import { Child } from "../../lib/dom.js" */
/** @import { Needs } from "../../lib/params.js" */
/** @import { Line } from "../../map/lines.js" */
/** @import { Drone, Item, Trial } from "../../types.js" */

/**
 * @typedef {{ vehicles?: number[], every?: number }} Terms
 * @typedef {{ policy: string, params?: object, dwell: number, height?: number }} Settled
 * @typedef {Settled & { points: Item[], leftOut?: number }} Checked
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
 * @param {Checked} checked
 * @param {Terms} terms
 * @param {Needs} needs
 */
async function runTrial({ policy, params, dwell, height, points: items }, terms, needs) {
  const usable = vehicles()
    .filter((drone) => !drone.hindrance && drone.position && isEquipped(drone, needs))
    .filter(({ droneId }) => terms.vehicles?.includes(droneId) ?? true)
    .map(describeVehicle);
  if (usable.length === 0) {
    throw new Error(t("No vehicle can fly now. Its card says why."));
  }
  const points = items.map((item) => ({
    ...describePoint({ ...item, last: state.points.get(item.pointId)?.last }),
    height: height ?? item.height,
    path: item.path,
    dwell: item.seconds,
  }));
  const usual = terms.every ? "freshest" : "fastest";
  const policies = [policy === SWARM ? usual : policy];
  const scenario = { vehicles: usable, points, dwell, params, policies, ...describeConditions() };
  /** @type {Trial} */
  const trial = (await send("POST", "trial", scenario)).trials[0];
  if (trial.error) {
    throw new Error(trial.error.message);
  }
  return { trial, usable };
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
  return [h("p", {}, h("strong", {}, summary)), caveat, h("ul", { className: "hint" }, ...shares)];
}

/** @param {Checked} checked */
function warningsOf({ points, height, leftOut }) {
  const isUnlevelled = !height && points.some((item) => item.path && !item.height);
  return [
    leftOut && t("Points left out, because they cannot be flown: {count}.", { count: leftOut }),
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
    const { trial, usable } = await runTrial(checked, request, needs);
    const paths = trial.routes.flatMap(({ vehicle, points }) =>
      points.flatMap((id) => pathOf(items.get(id), "planned", vehicle)),
    );
    return {
      lines: [...linesOfTrial(trial, usable, (id) => items.get(id)), ...paths],
      description: [...warningsOf(checked), ...describePlan(trial, items)],
    };
  } catch (failure) {
    const verdict = t("The request would be accepted, but its time cannot be estimated.");
    return {
      lines: checked.points.flatMap((item) => pathOf(item, "draft")),
      description: [...warningsOf(checked), h("p", {}, verdict), hint(messageOf(failure))],
    };
  }
}
