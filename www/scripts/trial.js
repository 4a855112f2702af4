// Compares a draft policy with a saved policy, by showing a trial of each side by side.

import { get, send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { formatDuration, formatWhole, nameOfMission } from "../lib/format.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { addAreas } from "../map/areas.js";
import { addLines, linesOfTrial } from "../map/lines.js";
import { createMap, frame, mapElement } from "../map/map.js";
import { addPoints } from "../map/points.js";
import { addVehicles } from "../map/vehicles.js";
import { describeConditions, describePoint, describeVehicle } from "../scenario.js";
import { state, vehicles } from "../state.js";

/** @import { Place, Point, Trial } from "../types.js" */
/** @typedef {{ scenario: object, points: Point[], starts: (Place & { id: number })[] }} TrialSetup */

const MAX_POINTS = 40;

/** @returns {TrialSetup} the fleet as it is now, and an even sample of the site's points */
function presentSetup() {
  const all = [...state.points.values()];
  const points = all.filter((_, index) => index % Math.ceil(all.length / MAX_POINTS) === 0);
  const starts = vehicles()
    .filter(({ position }) => position)
    .map(describeVehicle);
  if (points.length === 0 || starts.length === 0) {
    throw new Error(t("A trial needs a site with points, and a vehicle that has been heard."));
  }
  return {
    scenario: {
      vehicles: starts,
      points: points.map(describePoint),
      ...describeConditions(),
    },
    points,
    starts,
  };
}

/**
 * @param {number} missionId
 * @returns {Promise<TrialSetup>}
 */
async function pastSetup(missionId) {
  const { points, scripts } = await get(`mission/${missionId}?latest=1`);
  return { scenario: { missionId }, points, starts: scripts[0]?.conditions?.vehicles ?? [] };
}

/**
 * @param {Trial} trial
 * @param {Trial} [rival]
 */
function figuresOf({ error, makespan, distance, battery }, rival) {
  if (error) {
    return h("p", { className: "problem" }, ui.serverText(error.message));
  }
  const gainMs = rival && !rival.error ? 1000 * (rival.makespan - makespan) : 0;
  const time = formatDuration(Math.abs(gainMs));
  const verdict =
    Math.abs(gainMs) >= 500 &&
    (gainMs > 0 ? t("{time} sooner", { time }) : t("{time} later", { time }));
  return h(
    "p",
    {},
    h("strong", {}, formatDuration(1000 * makespan)),
    verdict && h("span", { className: `badge ${gainMs > 0 ? "done" : "failed"}` }, verdict),
    ` · ${formatWhole(distance, "m")} · ${t("{share} of a battery", { share: formatWhole(battery, "%") })}`,
  );
}

/**
 * @param {HTMLElement} element
 * @param {Trial} trial
 * @param {TrialSetup} setup
 * @param {AbortSignal} signal
 */
function drawRoutes(element, trial, { points, starts }, signal) {
  const map = createMap(element, signal);
  const plain = points.map(({ pointId, name, latitude, longitude }) => ({
    pointId,
    name,
    latitude,
    longitude,
  }));
  const places = new Map(points.map((point) => [point.pointId, point]));

  map.scrollWheelZoom.disable();
  addAreas(map)({ areas: state.site.areas, pads: [] });
  addPoints(map, () => ({ points: plain })).redraw();
  addLines(map, () => linesOfTrial(trial, starts, (id) => places.get(id)))();
  addVehicles(map)(starts.map((place) => ({ key: place.id, droneId: place.id, place })));
  frame(map, [...points, ...starts]);
}

/**
 * @param {object} draft
 * @param {string} draft.name
 * @param {string[]} draft.policies the names of the saved policies
 * @param {() => string} draft.textOf
 * @param {AbortSignal} draft.signal
 */
export function trialSection({ name, policies, textOf, signal }) {
  const rivals = ui.select(
    policies.map((each) => [each, each]),
    policies.includes(name) ? name : "fastest",
  );
  const settings = ui.select([["", t("The fleet and the site now")]]);
  const results = h("div", { className: "side-by-side" });
  let shown = new AbortController();

  async function run() {
    const setup = settings.value ? await pastSetup(Number(settings.value)) : presentSetup();
    const entries = [{ name, text: textOf() }, rivals.value];
    /** @type {{ trials: Trial[] }} */
    const { trials } = await send("POST", "trial", { ...setup.scenario, policies: entries });
    const titles = [t("This draft"), t("{name}, as saved", { name: rivals.value })];

    signal.throwIfAborted();
    shown.abort();
    shown = new AbortController();
    replace(results);
    const maps = trials.map((trial, index) => {
      const element = mapElement(titles[index]);
      const routes = (trial.routes ?? []).map(({ vehicle, points }) =>
        h("li", {}, `${t("Vehicle {id}", { id: vehicle })}: ${points.join(", ") || "–"}`),
      );
      results.append(
        h(
          "div",
          {},
          h("h3", {}, titles[index]),
          figuresOf(trial, index === 0 ? trials[1] : undefined),
          element,
          h("ul", { className: "hint" }, ...routes),
        ),
      );
      return element;
    });
    maps.forEach((element, index) => drawRoutes(element, trials[index], setup, shown.signal));
    results.scrollIntoView({ block: "nearest" });
  }

  get("mission?state=done&limit=20").then(
    (/** @type {{ missions: import("../types.js").MissionSummary[] }} */ { missions }) =>
      settings.append(
        ...missions
          .filter(({ policy }) => policy !== "swarm")
          .map((mission) =>
            h("option", { value: String(mission.missionId) }, nameOfMission(mission)),
          ),
      ),
    () => {}, // keep the current fleet; the page header reports the problem
  );
  signal.addEventListener("abort", () => shown.abort());
  const controls = ui.row(
    ui.field(t("Against"), rivals),
    ui.field(t("On"), settings),
    h("button", { className: "primary" }, t("Try the draft")),
  );
  return ui.section(
    t("Trial"),
    ui.form(run, controls),
    ui.hint(t("The lines show the order, and not the detours.")),
    results,
  );
}
