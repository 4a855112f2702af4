// Keeps the page in step with the server.

import { getFleet, getMission, getMissions, getPoints, Refusal } from "./api.js";
import { byId } from "./dom.js";
import { formatTime } from "./format.js";
import { toLatLng } from "./layer_set.js";
import { chosenMissionId, showMission, showMissions } from "./missions.js";
import { addPointLayer } from "./point_layer.js";
import { startRequestForm, togglePoint } from "./request_form.js";
import { addVehicleLayer, placesOf } from "./vehicle_layer.js";
import { showVehicles } from "./vehicles.js";

/** @import { Mission, Place, Point } from "./api.js" */

const FLEET_PERIOD_MS = 250;
const MISSIONS_PERIOD_MS = 1000;

// There are no tiles, which would need the internet: the site is drawn on plain ground.
const map = L.map("map", { attributionControl: false, maxZoom: 21, zoomSnap: 0.25 }).fitWorld();
const showPointsOnMap = addPointLayer(map, togglePoint);
const showVehiclesOnMap = addVehicleLayer(map);

/** @type {Place[]} */
let fleetPlaces = [];
let framedCount = 0;

/** @param {Point[]} points */
function frameWhenSiteChanges(points) {
  const places = [...points, ...fleetPlaces];
  if (places.length > framedCount) {
    framedCount = places.length;
    map.fitBounds(places.map(toLatLng), { padding: [60, 60], maxZoom: 19, animate: false });
  }
}

async function refreshFleet() {
  const { time, drones } = await getFleet();
  fleetPlaces = placesOf(drones, "position").map(({ place }) => place);
  byId("clock").textContent = formatTime(time);
  showVehicles(drones);
  showVehiclesOnMap(drones);
}

/**
 * The chosen mission's points, with the values that it measured, among the site's others.
 * @param {Point[]} site
 * @param {Mission} mission
 */
function pointsAsOf(site, mission) {
  const taken = new Map(mission.measurements.map((each) => [each.pointId, each]));
  const points = [...site, ...mission.points].map((point) => ({
    ...point,
    last: taken.get(point.pointId),
  }));
  return [...new Map(points.map((point) => [point.pointId, point])).values()];
}

/** @param {unknown} failure */
function keepRefusal(failure) {
  if (failure instanceof Refusal) {
    return failure;
  }
  throw failure;
}

async function refreshMissions() {
  const missionId = chosenMissionId();
  const [points, missions, mission] = await Promise.all([
    getPoints(),
    getMissions(),
    missionId === undefined ? undefined : getMission(missionId).catch(keepRefusal),
  ]);
  if (missionId === chosenMissionId()) {
    showMissions(missions);
    showMission(mission);
    showPointsOnMap(mission && !(mission instanceof Error) ? pointsAsOf(points, mission) : points);
    frameWhenSiteChanges(points);
  }
}

/** @param {() => Promise<void>} refresh */
async function attempt(refresh) {
  let problem = "";
  await refresh().catch((failure) => {
    problem = `No connection (${failure.message}). Trying again.`;
  });
  byId("connection").textContent = problem;
  document.body.classList.toggle("stale", problem !== "");
}

/**
 * @param {() => Promise<void>} refresh
 * @param {number} periodMs
 */
async function keepRefreshing(refresh, periodMs) {
  await attempt(refresh);
  setTimeout(keepRefreshing, periodMs, refresh, periodMs);
}

L.control.scale({ imperial: false }).addTo(map);
startRequestForm();
addEventListener("hashchange", async () => {
  await attempt(refreshMissions);
  byId("mission").scrollIntoView({ block: "nearest" });
});
await keepRefreshing(refreshFleet, FLEET_PERIOD_MS);
await keepRefreshing(refreshMissions, MISSIONS_PERIOD_MS);
