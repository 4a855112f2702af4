// A mission's heading and tables.

import { missionCommands } from "../commands.js";
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { t } from "../lib/language.js";
import { button, hint, serverText, section, table } from "../lib/widgets.js";
import { hasGround } from "../state.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { Mission, Task } from "../types.js" */

/** @param {Mission} mission */
function exportsOf({ missionId, measurements }) {
  const telemetry = `telemetry/mission/${missionId}?format=`;
  const measured = `measurement?missionId=${missionId}&format=`;
  const files = [
    measurements.length > 0 && [t("Measurements (CSV)"), `${measured}csv`],
    measurements.length > 0 && [t("Measurements (GeoJSON)"), `${measured}geojson`],
    ["CSV", `${telemetry}csv`],
    ["GeoJSON", `${telemetry}geojson`],
    ["KML", `${telemetry}kml`],
    ["GPX", `${telemetry}gpx`],
    [t("Whole mission"), `mission/${missionId}/export`],
  ];
  const links = files.map(
    (file) => file && h("a", { className: "button", href: file[1], download: "" }, file[0]),
  );
  return h(
    "div",
    { className: "row exports", role: "group", "aria-label": t("Export") },
    h("span", { className: "hint" }, t("Export")),
    ...links,
  );
}

/** @param {Mission} mission */
export function heading(mission) {
  const { state, requestedAt, measuredAt, pointCount, measuredCount, policy, every } = mission;
  const date = format.formatDateAndTime(requestedAt);
  const facts = [
    state === "external" ? t("Registered {date}", { date }) : t("Requested {date}", { date }),
    pointCount > 0 && format.formatProgress(mission),
    measuredAt &&
      !mission.watch &&
      t("in {time}", { time: format.formatDuration(measuredAt - requestedAt) }),
    every && t("again every {time}", { time: format.formatDuration(1000 * every) }),
    !mission.watch &&
      mission.measurementCount > measuredCount &&
      `${t("Readings")}: ${format.formatNumber(mission.measurementCount)}`,
    mission.shotCount > 0 && `${t("Shots")}: ${format.formatNumber(mission.shotCount)}`,
    mission.protocol && t("protocol {protocol}", { protocol: mission.protocol }),
    ...Object.entries(mission.params ?? {}).map(([name, value]) => `${name} ${value}`),
    policy && t("policy {policy}", { policy }),
  ];
  return [
    h(
      "div",
      {},
      h(
        "div",
        { className: "row" },
        h("h1", {}, format.nameOfMission(mission)),
        format.stateBadge(mission),
        hasGround() && missionCommands(mission, "page"),
      ),
      hint(facts.filter(Boolean).join(" · ")),
      mission.policyFailed &&
        h(
          "p",
          { className: "worrying" },
          t("Its policy failed, and another script stood in. The events say why."),
        ),
    ),
    exportsOf(mission),
  ];
}

/**
 * @param {Cursor} cursor
 * @param {number} time
 */
export function timeButton(cursor, time) {
  return button(format.formatTime(time), () => cursor.seek(time), "plain");
}

/**
 * @typedef {object} Listing
 * @property {(title: string) => number} countOf how many rows a table shows
 * @property {(title: string) => void} more
 */

/**
 * @template Item
 * @param {string} title
 * @param {string[]} headings
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} cellsOf
 * @param {Listing} listing
 */
export function rowsOf(title, headings, items, cellsOf, { countOf, more }) {
  const count = countOf(title);
  const rest = items.length - count;
  return [
    table(title, headings, items.slice(0, count).map(cellsOf)),
    rest > 0 && button(t("Show more ({count})", { count: rest }), () => more(title)),
  ];
}

/**
 * @template Item
 * @param {string} title
 * @param {string[]} headings
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} cellsOf
 * @param {Listing} listing
 */
function listed(title, headings, items, cellsOf, listing) {
  return items.length > 0 && section(title, ...rowsOf(title, headings, items, cellsOf, listing));
}

/**
 * @param {Mission} mission
 * @param {Cursor} cursor
 * @param {Listing} listing
 */
export function measurementsOf({ points, measurements, watch }, cursor, listing) {
  const names = new Map(points.map((point) => [point.pointId, format.nameOfPoint(point)]));
  return listed(
    t("Measurements"),
    [
      watch ? t("On the way to") : t("Point"),
      t("Magnitude"),
      t("Value"),
      t("Height"),
      t("Drone"),
      t("Time"),
    ],
    watch ? [...measurements].reverse() : measurements,
    (each) => [
      names.get(each.pointId),
      each.magnitude,
      format.formatValue(each),
      format.formatWhole(each.position.height, "m"),
      each.droneId,
      timeButton(cursor, each.time),
    ],
    listing,
  );
}

/**
 * @param {Mission} mission
 * @param {Listing} listing
 */
export function unfinishedOf({ points, watch }, listing) {
  return listed(
    t("Not measured"),
    [t("Point"), t("State"), t("Drone")],
    points.filter(({ state }) => (watch ? state === "failed" : state !== "measured")),
    (point) => [
      format.nameOfPoint(point),
      h("span", {}, format.stateBadge(point), point.reason && serverText(` ${point.reason}`)),
      point.droneId,
    ],
    listing,
  );
}

/**
 * @param {Mission} mission
 * @param {Cursor} cursor
 * @param {Listing} listing
 */
export function eventsOf({ events }, cursor, listing) {
  return listed(
    t("Events"),
    [t("Time"), t("Event")],
    events,
    ({ time, message }) => [timeButton(cursor, time), serverText(message)],
    listing,
  );
}

/** @param {Task["cameras"][0]} camera */
function describeCamera({ cameraId, name, streamUrl }) {
  const label = name ?? t("Camera {id}", { id: cameraId });
  const isSafeToFollow = /^(https?|rtsps?|rtmps?):\/\//i.test(streamUrl ?? "");
  return h(
    "div",
    {},
    isSafeToFollow
      ? h("a", { href: streamUrl, target: "_blank", rel: "noreferrer" }, label)
      : label,
  );
}

/**
 * @param {Mission} mission
 * @param {Set<number>} charted
 * @param {(taskId: number) => void} toggle
 * @param {Listing} listing
 */
export function tasksOf({ tasks }, charted, toggle, listing) {
  /** @param {Task} task */
  const cellsOf = ({ taskId, drone, sensors, cameras }) => [
    taskId,
    drone ? format.nameOfDrone(drone) : format.UNKNOWN,
    sensors.map(({ sensorId, name }) => name ?? t("Sensor {id}", { id: sensorId })).join(", ") ||
      format.UNKNOWN,
    cameras.length > 0 ? h("div", {}, ...cameras.map(describeCamera)) : format.UNKNOWN,
    h(
      "button",
      {
        "aria-pressed": charted.has(taskId),
        "aria-label": `${t("Charted")}: ${taskId}`,
        onclick: () => toggle(taskId),
      },
      t("Charted"),
    ),
  ];
  return listed(
    t("Tasks"),
    [t("Task"), t("Drone"), t("Sensors"), t("Cameras"), t("Charts")],
    tasks,
    cellsOf,
    listing,
  );
}
