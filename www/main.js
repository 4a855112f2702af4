// Keeps the page in step with the server.

import { getFleet, getMission, getMissions, getPoints, getSite, getTiles, Refusal } from "./api.js";
import { byId } from "./dom.js";
import { formatTime } from "./format.js";
import { toLatLng } from "./layer_set.js";
import { chosenMissionId, showMission, showMissions } from "./missions.js";
import { addPointLayer } from "./point_layer.js";
import { startRequestForm, togglePoint } from "./request_form.js";
import { addSiteLayer, addTiles, extentOf, showMapNote } from "./site_layer.js";
import { addVehicleLayer, placesOf } from "./vehicle_layer.js";
import { showVehicles } from "./vehicles.js";

/** @import { Mission, MissionSummary, Place, Point } from "./api.js" */

const FLEET_PERIOD_MS = 250;
const MISSIONS_PERIOD_MS = 1000;
const SITE_PERIOD_MS = 10_000;

const map = L.map("map", { attributionControl: false, maxZoom: 21, zoomSnap: 0.25 }).fitWorld();
const showSiteOnMap = addSiteLayer(map);
const showPointsOnMap = addPointLayer(map, togglePoint);
const showVehiclesOnMap = addVehicleLayer(map);

/** @type {Place[]} */
let fleetPlaces = [];
/** @type {Place[]} */
let areaPlaces = [];
let framedCount = 0;

/** @type {Map<() => Promise<void>, string>} */
const failures = new Map();

/** The site can be large, so it is read again only now and then, or when more has been measured. */
let site = { points: /** @type {Point[]} */ ([]), progress: "", readAt: -Infinity };

/** @param {Point[]} points */
function frameWhenSiteChanges(points) {
  const places = [...points, ...fleetPlaces, ...areaPlaces];
  if (places.length > framedCount) {
    framedCount = places.length;
    map.fitBounds(places.map(toLatLng), { padding: [60, 60], maxZoom: 19, animate: false });
  }
}

async function refreshFleet() {
  const { time, simulated, drones } = await getFleet();
  fleetPlaces = placesOf(drones, "position").map(({ place }) => place);
  byId("clock").textContent = `${simulated ? "Simulated time " : ""}${formatTime(time)}`;
  showVehicles(drones);
  showVehiclesOnMap(drones);
}

/**
 * The chosen mission's points, with the values that it measured, among the site's others.
 * @param {Point[]} others
 * @param {Mission} mission
 */
function pointsAsOf(others, mission) {
  const taken = new Map(mission.measurements.map((each) => [each.pointId, each]));
  const points = [...others, ...mission.points].map((point) => ({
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

/** @param {MissionSummary[]} missions */
async function readSite(missions) {
  const progress = missions.map((mission) => mission.measuredCount).join();
  if (progress !== site.progress || performance.now() - site.readAt > SITE_PERIOD_MS) {
    const [points, layout] = await Promise.all([getPoints(), getSite()]);
    site = { points, progress, readAt: performance.now() };
    areaPlaces = layout.areas.flatMap(extentOf);
    showSiteOnMap(layout);
  }
  return site.points;
}

async function refreshMissions() {
  const missionId = chosenMissionId();
  const missions = await getMissions();
  const points = await readSite(missions);
  const mission =
    missionId === undefined ? undefined : await getMission(missionId).catch(keepRefusal);
  if (missionId === chosenMissionId()) {
    showMissions(missions);
    showMission(mission);
    showPointsOnMap(mission && !(mission instanceof Error) ? pointsAsOf(points, mission) : points);
    frameWhenSiteChanges(points);
    byId("empty-map").hidden = framedCount > 0;
  }
}

/** @param {() => Promise<void>} refresh */
async function attempt(refresh) {
  await refresh().then(
    () => failures.delete(refresh),
    (failure) => failures.set(refresh, failure.message),
  );
  const [reason] = failures.values();
  byId("connection").textContent = reason ? `No connection (${reason}). Trying again.` : "";
  document.body.classList.toggle("stale", Boolean(reason));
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
getTiles().then(
  (tiles) => tiles && addTiles(map, tiles),
  (failure) => showMapNote(map, `No map: ${failure.message}`),
);
startRequestForm();
addEventListener("hashchange", async () => {
  await attempt(refreshMissions);
  byId("mission").scrollIntoView({ block: "nearest" });
});
await keepRefreshing(refreshFleet, FLEET_PERIOD_MS);
await keepRefreshing(refreshMissions, MISSIONS_PERIOD_MS);
