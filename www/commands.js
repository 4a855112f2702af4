// The operator's commands. A command that only makes things safer is sent at once. The other
// commands ask for confirmation.

import { send } from "./lib/api.js";
import { h, update } from "./lib/dom.js";
import { isUnderWay, missionLink, nameOfDrone, nameOfMission } from "./lib/format.js";
import { t } from "./lib/language.js";
import { alarm, confirmed, notify } from "./lib/widgets.js";
import {
  hasGround,
  may,
  refreshDrones,
  refreshMissions,
  state,
  vehicles,
  vehiclesOf,
  watch,
} from "./state.js";

/** @import { Drone, MissionSummary } from "./types.js" */

const BAR_PX_PER_MISSION = 340;

/** @type {Record<string, { label: string, risk?: string }>} */
const COMMANDS = {
  hold: { label: t("Hold") },
  recall: { label: t("Recall") },
  land: {
    label: t("Land"),
    risk: t("Vehicles land where they are, with no check of what is on the ground below."),
  },
  release: {
    label: t("Release"),
    risk: t("The motors may start at once. Check that everybody is clear."),
  },
  pause: { label: t("Pause") },
  resume: { label: t("Resume") },
  abort: {
    label: t("Abort"),
    risk: t("Points that are not measured yet are given up. This cannot be undone."),
  },
};

/**
 * @param {string} route the API route of the mission or vehicle
 * @param {string} subject its name, as shown to the user
 * @param {string} name
 */
function commandButton(route, subject, name) {
  const { label, risk } = COMMANDS[name];
  const described = `${label}: ${subject}`;

  async function onclick() {
    if (risk && !(await confirmed(described, risk, label))) {
      return;
    }
    await send("POST", `${route}/${name}`).then(
      () => notify(t("{command}: accepted.", { command: described })),
      (failure) => alarm(`${described}: ${failure.message}`),
    );
    refreshDrones();
    refreshMissions();
  }
  return h("button", { type: "button", name, "aria-label": described, onclick }, label);
}

/**
 * @param {string} id
 * @param {HTMLElement[]} children
 */
function group(id, ...children) {
  return h("div", { id, className: "commands", hidden: !may("operator") }, ...children);
}

/**
 * @param {Drone} drone
 * @param {() => void} drive
 */
export function vehicleCommands(drone, drive) {
  const buttons = ["hold", "recall", "land", "release"].map((name) =>
    commandButton(`drone/${drone.droneId}`, nameOfDrone(drone), name),
  );
  buttons[3].disabled = drone.service === "released";
  if (drone.teleop) {
    const described = `${t("Drive")}: ${nameOfDrone(drone)}`;
    buttons.push(
      h("button", { type: "button", "aria-label": described, onclick: drive }, t("Drive")),
    );
  }
  return group(`vehicle-commands-${drone.droneId}`, ...buttons);
}

/**
 * @param {MissionSummary} mission
 * @param {string} where names the part of the page, to make the buttons' ids unique
 */
export function missionCommands(mission, where) {
  // Pause and resume are separate buttons, so that a double click cannot undo itself.
  const buttons = ["pause", "resume", "abort"].map((name) =>
    commandButton(`mission/${mission.missionId}`, nameOfMission(mission), name),
  );
  buttons[mission.paused ? 0 : 1].disabled = true;
  return isUnderWay(mission) && group(`${where}-commands-${mission.missionId}`, ...buttons);
}

/**
 * The running missions that have work left, as many as fit in the command bar. Those that have
 * vehicles are preferred, but the order is fixed, so that buttons do not change places.
 */
function missionsInBar() {
  const running = state.underWay.filter(({ state }) => state === "running");
  const unfinished = running.filter(
    ({ measuredAt, every, watch }) => every || watch || !measuredAt,
  );
  const flying = unfinished.filter((mission) => vehiclesOf(mission).length > 0);
  const room = Math.max(Math.floor(innerWidth / BAR_PX_PER_MISSION) - 1, 1);
  const shown = [...new Set([...flying, ...unfinished])].slice(0, room);
  return shown.length > 0 ? running.filter((each) => shown.includes(each)) : running.slice(0, 1);
}

/** @param {HTMLElement} bar the command bar, which is on every view */
export function showFleetCommands(bar) {
  function show() {
    const subject = t("All vehicles");
    const buttons = ["hold", "recall", "land", "release"].map((name) =>
      commandButton("fleet", subject, name),
    );
    const missions = missionsInBar();
    const others = state.underWay.length - missions.length;
    const held = vehicles().filter(({ service }) => service === "held").length;

    bar.hidden = !hasGround() || !may("operator") || vehicles().length === 0;
    update(
      bar,
      h(
        "div",
        {},
        h("span", {}, subject),
        group("fleet-commands", ...buttons),
        held > 0 && h("span", { className: "badge paused" }, t("{count} held", { count: held })),
      ),
      ...missions.map((mission) =>
        h(
          "div",
          { id: `bar-mission-${mission.missionId}` },
          missionLink(mission),
          missionCommands(mission, "bar"),
          others > 0 &&
            mission === missions.at(-1) &&
            h("a", { href: "#/missions", title: t("Other missions under way") }, `+${others}`),
        ),
      ),
    );
  }
  watch(["server", "missions", "drones"], show);
}
