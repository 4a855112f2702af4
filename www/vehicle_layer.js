// Vehicles on the map, with their pads and the way that they have just come.

import { element, span } from "./dom.js";
import { formatBattery, formatMode } from "./format.js";
import { LayerSet, toLatLng } from "./layer_set.js";
import { colourClass } from "./vehicles.js";

/**
 * @import { Drone, Place } from "./api.js"
 * @typedef {{ drone: Drone, place: Place }} Placed
 */

const TRAIL_LENGTH = 60;

/** @param {Placed} placed */
function idOf({ drone }) {
  return drone.droneId;
}

/** @param {Drone} drone */
function vehicleIcon(drone) {
  const arrow = span("arrow", "");
  arrow.style.rotate = `${drone.attitude?.yaw ?? 0}rad`;
  const caption = drone.landed ? "" : ` ${formatMode(drone)} ${formatBattery(drone)}`;
  return L.divIcon({
    html: element("div", {}, arrow, span("caption", drone.droneId + caption)),
    className: `vehicle ${colourClass(drone)} ${drone.online ? "" : "offline"}`,
    iconSize: [22, 22],
  });
}

/**
 * @param {L.Polyline} trail
 * @param {Placed} placed
 */
function extendTrail(trail, { place }) {
  const corners = /** @type {L.LatLng[]} */ (trail.getLatLngs());
  trail.setLatLngs([...corners.slice(-TRAIL_LENGTH), toLatLng(place)]);
}

/**
 * @param {Drone[]} drones
 * @param {"position" | "pad"} key
 * @returns {Placed[]}
 */
export function placesOf(drones, key) {
  return drones.flatMap((drone) => {
    const place = drone[key];
    return place ? [{ drone, place }] : [];
  });
}

/**
 * @param {L.Map} map
 * @returns {(drones: Drone[]) => void}
 */
export function addVehicleLayer(map) {
  const padIcon = L.divIcon({ html: "H", className: "pad", iconSize: [18, 18] });
  const still = { interactive: false, keyboard: false };
  const pads = new LayerSet(
    map,
    idOf,
    ({ place }) => L.marker(toLatLng(place), { ...still, icon: padIcon }),
    (pad, { place }) => pad.setLatLng(toLatLng(place)),
  );
  const trails = new LayerSet(
    map,
    idOf,
    ({ drone }) => L.polyline([], { ...still, className: `trail ${colourClass(drone)}` }),
    extendTrail,
  );
  const vehicles = new LayerSet(
    map,
    idOf,
    ({ place }) => L.marker(toLatLng(place), { ...still, zIndexOffset: 1000 }),
    (marker, { drone, place }) => marker.setLatLng(toLatLng(place)).setIcon(vehicleIcon(drone)),
  );

  return (drones) => {
    pads.show(placesOf(drones, "pad"));
    trails.show(placesOf(drones, "position"));
    vehicles.show(placesOf(drones, "position"));
  };
}
