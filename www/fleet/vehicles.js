// What each of the ground's vehicles carries, and whether its software and scripts are up to date.

import { h, seriesOf, update } from "../lib/dom.js";
import { formatUnit, nameOfDrone } from "../lib/format.js";
import { t } from "../lib/language.js";
import { hint, section, serverText } from "../lib/widgets.js";
import { vehicles, watch } from "../state.js";

/** @import { Drone, Equipment } from "../types.js" */

/** @param {Equipment} equipment */
function listEquipment({ sensors, camera, gimbal }) {
  const fitted = sensors.map(({ name, magnitudes }) => {
    const read = magnitudes.map(({ magnitude, unit }) =>
      unit ? `${magnitude} (${formatUnit(unit)})` : magnitude,
    );
    return h("li", {}, h("b", {}, name), `: ${read.join(", ")}`);
  });
  const withCamera = gimbal ? t("Camera on a gimbal") : t("Camera without a gimbal");
  const withoutCamera = gimbal ? t("Gimbal without a camera") : t("No camera");
  return h(
    "ul",
    {},
    ...fitted,
    sensors.length === 0 && h("li", {}, t("No sensor")),
    h("li", {}, camera ? withCamera : withoutCamera),
  );
}

/** @param {Drone} drone */
function badgeOf({ online, needsUpgrade, awaitsScripts }) {
  if (needsUpgrade) {
    return h("span", { className: "badge failed" }, t("needs an upgrade"));
  }
  if (!online) {
    return h("span", { className: "badge" }, t("offline"));
  }
  return awaitsScripts && h("span", { className: "badge waiting" }, t("waits for scripts"));
}

/** @param {Drone} drone */
function card(drone) {
  const { droneId, equipment, hindrance, online } = drone;
  return h(
    "li",
    { id: `equipment-${droneId}`, className: "card", "--own": `var(${seriesOf(droneId)})` },
    h("div", { className: "spread" }, h("h3", {}, nameOfDrone(drone)), badgeOf(drone)),
    equipment ? listEquipment(equipment) : hint(t("It has not reported its equipment.")),
    hindrance && online && h("p", { className: "worrying" }, serverText(`It ${hindrance}.`)),
  );
}

/** @param {AbortSignal} signal */
export function vehicleSection(signal) {
  const cards = h("ul", { className: "cards" });
  const element = section(t("Vehicles"), cards);

  function show() {
    element.hidden = vehicles().length === 0;
    update(cards, ...vehicles().map(card));
  }
  watch(["drones"], show, signal);
  return element;
}
