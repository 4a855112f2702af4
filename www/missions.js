// The list of missions, and the details of the one that the address names.

import { byId, element, span, updateChildren } from "./dom.js";
import { formatDateAndTime, formatMissionTitle, formatReading, formatTime } from "./format.js";

/** @import { Mission, MissionSummary } from "./api.js" */

/** @returns {number | undefined} */
export function chosenMissionId() {
  const match = /^#mission\/(\d+)$/.exec(location.hash);
  return match ? Number(match[1]) : undefined;
}

/** @param {MissionSummary} mission */
export function missionAddress(mission) {
  return `#mission/${mission.missionId}`;
}

/** @param {MissionSummary} mission */
function describeProgress(mission) {
  const progress = mission.pointCount
    ? ` · ${mission.measuredCount} of ${mission.pointCount} measured`
    : "";
  return span("detail", formatDateAndTime(mission.requestedAt) + progress);
}

/** @param {MissionSummary} mission */
function stateBadge(mission) {
  return span(`state ${mission.state}`, mission.paused ? "paused" : mission.state);
}

/** @param {MissionSummary} mission */
function missionRow(mission) {
  const isChosen = mission.missionId === chosenMissionId();
  const link = element(
    "a",
    { href: missionAddress(mission), ariaCurrent: isChosen ? "true" : null },
    element("strong", {}, formatMissionTitle(mission)),
    stateBadge(mission),
    describeProgress(mission),
  );
  return element("li", {}, link);
}

/** @param {MissionSummary[]} missions */
export function showMissions(missions) {
  updateChildren(byId("missions"), missions.map(missionRow));
}

/**
 * @param {"th" | "td"} tag
 * @param {string[]} texts
 */
function tableRow(tag, texts) {
  return element("tr", {}, ...texts.map((text) => element(tag, {}, text)));
}

/** @param {Mission} mission */
function pointTable(mission) {
  const measurements = new Map(mission.measurements.map((taken) => [taken.pointId, taken]));
  const rows = mission.points.map((point) => {
    const taken = measurements.get(point.pointId);
    return tableRow("td", [
      `${point.pointId} · ${point.name}`,
      String(point.droneId ?? ""),
      taken ? formatTime(taken.time) : "",
      taken ? formatReading(taken) : (point.reason ?? point.state),
    ]);
  });
  const heading = tableRow("th", ["Point", "Vehicle", "Time", "Value"]);
  return element("table", { hidden: rows.length === 0 }, heading, ...rows);
}

/** @param {Mission} mission */
function eventList(mission) {
  const items = mission.events.map((event) =>
    element("li", {}, span("detail", formatTime(event.time)), event.message),
  );
  return element("ol", { className: "events" }, ...items.reverse());
}

/** @param {Mission | Error | undefined} mission an Error says why there is none to show */
export function showMission(mission) {
  const panel = byId("mission");
  const close = element("a", { href: "#", className: "close" }, "Close");

  panel.hidden = !mission;
  if (mission instanceof Error) {
    updateChildren(panel, [close, element("p", { className: "problem" }, mission.message)]);
  } else if (mission) {
    const address = `telemetry/mission/${mission.missionId}`;
    updateChildren(panel, [
      close,
      element("h2", {}, formatMissionTitle(mission), stateBadge(mission)),
      describeProgress(mission),
      pointTable(mission),
      eventList(mission),
      element("a", { href: address }, "All its telemetry, as JSON"),
    ]);
  }
}
