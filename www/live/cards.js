// A card for each drone.

import { vehicleCommands } from "../commands.js";
import { h, seriesOf, update } from "../lib/dom.js";
import {
  formatAge,
  formatMode,
  formatWhole,
  isSitePoint,
  missionLink,
  nameOfDrone,
  UNKNOWN,
} from "../lib/format.js";
import { t } from "../lib/language.js";
import { every, throttled } from "../lib/timing.js";
import { hint, serverText } from "../lib/widgets.js";
import { toLatLng } from "../map/map.js";
import { fixOf, isStale, missionOf, now, state, watch } from "../state.js";

/** @import { Drone } from "../types.js" */

const MAX_CARDS = 120;
const MAX_WON = 8;
const LOW_BATTERY = 30;
const POOR_LINK = 70;

/**
 * @param {string} name
 * @param {string} value
 * @param {boolean} [isWorrying]
 */
function fact(name, value, isWorrying) {
  const shown = h(
    "dd",
    { className: isWorrying ? "worrying" : undefined },
    isWorrying ? `⚠ ${value}` : value,
  );
  return h("div", {}, h("dt", {}, name), shown);
}

/** @param {Drone} drone */
function factsOf(drone) {
  const { position, battery, link, time } = drone;
  const hasAltitudeAlone =
    typeof position?.height !== "number" && typeof position?.altitude === "number";
  return h(
    "dl",
    {},
    fact(
      hasAltitudeAlone ? t("Altitude") : t("Height"),
      formatWhole(position?.height ?? position?.altitude, "m"),
    ),
    fact(t("Battery"), formatWhole(battery, "%"), (battery ?? 100) < LOW_BATTERY),
    link !== undefined && fact(t("Link"), formatWhole(link, "%"), link < POOR_LINK),
    fact(t("Age"), time ? formatAge(now() - time) : UNKNOWN, Boolean(time) && isStale(drone)),
  );
}

/**
 * The vehicle's part in a swarm, and which vehicle it is giving way to.
 * @param {Drone} drone
 */
function interactionsOf({ inSwarm, pointId, plan = [], givingWayTo }) {
  const won = inSwarm ? [...(pointId ? [pointId] : []), ...plan] : [];
  const listed = won.slice(0, MAX_WON).join(", ") + (won.length > MAX_WON ? "…" : "");
  const other = givingWayTo && (state.drones.get(givingWayTo) ?? { droneId: givingWayTo });
  return [
    won.length > 0 ? t("Has won {points}.", { points: listed }) : [],
    other ? t("Gives way to {name}.", { name: nameOfDrone(other) }) : [],
  ].flat();
}

/**
 * @param {Drone} drone
 * @param {L.Map} map
 * @param {(drone: Drone) => void} drive
 */
function card(drone, map, drive) {
  const { droneId, pointId, hindrance, online, service } = drone;
  const place = fixOf(drone);
  const onclick = () => place && map.panTo(toLatLng(place));
  const target = pointId && state.points.has(pointId) ? ` → ${pointId}` : "";
  const mission = missionOf(drone);
  const item = mission?.points.find((each) => each.pointId === pointId && !isSitePoint(each));

  return h(
    "li",
    {
      id: `card-${droneId}`,
      className: isStale(drone) ? "card stale" : "card",
      "--own": `var(${seriesOf(droneId)})`,
    },
    h(
      "div",
      { className: "spread" },
      h(
        "button",
        { type: "button", className: "plain", title: t("Show on the map"), onclick },
        nameOfDrone(drone),
      ),
      h(
        "span",
        { className: "mode" },
        (isStale(drone) && online ? t("NO NEWS") : formatMode(drone)) + target,
      ),
    ),
    factsOf(drone),
    mission && hint(missionLink(mission), item && ` · ${item.name}`),
    ...interactionsOf(drone).map((text) => h("p", { className: "hint" }, text)),
    service && vehicleCommands(drone, () => drive(drone)),
    hindrance && online && h("p", { className: "worrying" }, serverText(`It ${hindrance}.`)),
    drone.batteryWarning &&
      online &&
      h(
        "p",
        { className: "worrying" },
        `${t("Battery")}: `,
        serverText(`${drone.batteryWarning}.`),
      ),
    drone.scriptsMatch === false &&
      h("p", { className: "worrying" }, t("Its protocols are not the ground's.")),
  );
}

/**
 * @param {HTMLElement} parent
 * @param {L.Map} map
 * @param {(drone: Drone) => void} drive
 * @param {AbortSignal} signal
 */
export function showCards(parent, map, drive, signal) {
  const show = throttled(() => {
    const all = [...state.drones.values()];
    const drones =
      all.length > MAX_CARDS ? all.filter(({ online }) => online).slice(0, MAX_CARDS) : all;
    const register = h("a", { href: "#/fleet" }, t("Register one under Fleet."));
    update(
      parent,
      all.length === 0 && hint(`${t("No drone is known yet.")} `, register),
      drones.length > 0 &&
        h("ul", { className: "cards" }, ...drones.map((drone) => card(drone, map, drive))),
      drones.length < all.length &&
        hint(t("{count} more are not shown.", { count: all.length - drones.length })),
    );
  }, 400);

  watch(["drones", "positions"], show, signal);
  every(1000, show, signal);
}
