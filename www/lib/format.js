// Formats values for people to read.

import { h } from "./dom.js";
import { locale, t } from "./language.js";

/** @import { Drone, MissionSummary, Place, Value } from "../types.js" */

const TIME = new Intl.DateTimeFormat(locale, { timeStyle: "medium" });
const DATE_AND_TIME = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const WHOLE = new Intl.NumberFormat(locale, { maximumFractionDigits: 0 });
const PRECISE = new Intl.NumberFormat(locale, { maximumSignificantDigits: 6 });
const SMALL = new Intl.NumberFormat(locale, { maximumSignificantDigits: 3 });
const WITH_DECIMALS = [0, 1, 2, 3, 4, 5, 6].map(
  (count) =>
    new Intl.NumberFormat(locale, { minimumFractionDigits: count, maximumFractionDigits: count }),
);

/** @type {Map<string | undefined, string>} */
const UNITS = new Map([
  ["W/m2", "W/m²"],
  ["degC", "°C"],
  ["deg", "°"],
]);

export const UNKNOWN = "–";

/** @param {number} time */
export function formatTime(time) {
  return TIME.format(time);
}

/**
 * Includes the date if the time of day alone would be ambiguous within the span.
 * @param {number} time
 * @param {number} spanMs
 */
export function formatTimeWithin(time, spanMs) {
  return (spanMs > 24 * 3600_000 ? DATE_AND_TIME : TIME).format(time);
}

/** @param {number} time */
export function formatDateAndTime(time) {
  return DATE_AND_TIME.format(time);
}

/** @param {number} value */
export function formatNumber(value) {
  return (Math.abs(value) >= 100 ? WHOLE : SMALL).format(value + 0);
}

/**
 * For values that may differ only in their last digits.
 * @param {number} value
 */
export function formatPrecisely(value) {
  return PRECISE.format(value + 0);
}

/** @param {string | undefined} unit */
export function formatUnit(unit) {
  return UNITS.get(unit) ?? unit ?? "";
}

/**
 * Values may share a colour scale or a chart only if they have the same key.
 * @param {Omit<Value, "value">} value
 */
export function magnitudeKey({ magnitude, unit }) {
  return `${magnitude}\n${formatUnit(unit)}`;
}

/** @param {Omit<Value, "value">} value */
export function formatMagnitude({ magnitude, unit }) {
  return unit ? `${magnitude}, ${formatUnit(unit)}` : magnitude;
}

/** @param {Pick<Value, "value" | "unit">} reading */
export function formatValue({ value, unit }) {
  return `${formatNumber(value)} ${formatUnit(unit)}`.trim();
}

/**
 * Gives two digits of the deviation, and as many decimals of the value.
 * @param {{ value: number, sd: number, unit?: string }} estimate
 */
export function formatEstimate({ value, sd, unit }) {
  const decimals = sd > 0 ? Math.min(Math.max(1 - Math.floor(Math.log10(sd)), 0), 6) : 2;
  const [middle, spread] = [value, sd].map((each) => WITH_DECIMALS[decimals].format(each));
  return `${middle} ± ${spread} ${formatUnit(unit)}`.trim();
}

/** @param {number | null | undefined} error of an estimate, for which a constant scores 1 */
export function formatError(error) {
  return typeof error === "number" ? WITH_DECIMALS[2].format(error) : UNKNOWN;
}

/**
 * @param {number | undefined} value
 * @param {string} unit
 */
export function formatWhole(value, unit) {
  return typeof value === "number"
    ? `${WHOLE.format(Math.round(value) + 0)}\u00a0${unit}`
    : UNKNOWN;
}

/**
 * Formats an age in its largest unit only.
 * @param {number} ms
 */
export function formatAge(ms) {
  const seconds = Math.max(ms, 0) / 1000;
  if (seconds < 100) {
    return formatWhole(seconds, "s");
  }
  if (seconds < 100 * 60) {
    return formatWhole(seconds / 60, "min");
  }
  return seconds < 48 * 3600
    ? formatWhole(seconds / 3600, "h")
    : formatWhole(seconds / 86_400, "d");
}

/** @param {number} ms */
export function formatDuration(ms) {
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 48 * 60) {
    return formatAge(ms);
  }
  if (minutes === 0) {
    return `${seconds} s`;
  }
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {Place} place */
export function formatPlace({ latitude, longitude }) {
  return `${latitude.toFixed(7)}, ${longitude.toFixed(7)}`;
}

/** @param {string} mode */
export function nameOfMode(mode) {
  /** @type {Record<string, string>} */
  const names = {
    WAITING: t("WAITING"),
    ONROUTE: t("ONROUTE"),
    MEASURING: t("MEASURING"),
    RETURNING: t("RETURNING"),
    MANUAL: t("MANUAL"),
  };
  return Object.hasOwn(names, mode) ? names[mode] : String(mode);
}

/** @param {Drone} drone */
export function formatMode({ online, landed, mode }) {
  if (!online) {
    return t("OFFLINE");
  }
  if (landed && mode === "WAITING") {
    return t("LANDED");
  }
  return mode ? nameOfMode(mode) : t("ONLINE");
}

/** @param {{ droneId: number, name?: string }} drone */
export function nameOfDrone({ droneId, name }) {
  if (name === `Vehicle ${droneId}`) {
    return t("Vehicle {id}", { id: droneId }); // the ground's name for its own vehicles
  }
  return name ? `${droneId} · ${name}` : t("Drone {id}", { id: droneId });
}

/** @param {Pick<MissionSummary, "missionId" | "name">} mission */
export function nameOfMission({ missionId, name }) {
  return name ? `${missionId} · ${name}` : t("Mission {id}", { id: missionId });
}

/**
 * Whether the point belongs to the site. A point that a request gave by its coordinates has an id
 * that means nothing to people.
 * @param {{ pointId: number }} point
 */
export function isSitePoint({ pointId }) {
  return pointId <= 1e9;
}

/** @param {{ pointId: number, name: string }} point */
export function nameOfPoint({ pointId, name }) {
  return name === String(pointId) || !isSitePoint({ pointId }) ? name : `${pointId} · ${name}`;
}

/** @returns {Record<string, string>} of missions, and of their points */
export function namesOfStates() {
  return {
    queued: t("queued"),
    running: t("running"),
    paused: t("paused"),
    done: t("done"),
    failed: t("failed"),
    aborted: t("aborted"),
    external: t("external"),
    waiting: t("waiting"),
    assigned: t("assigned"),
    measured: t("measured"),
  };
}

/** @param {{ state: string, paused?: boolean, every?: number, watch?: string }} subject */
export function stateBadge({ state, paused, every, watch }) {
  const shown = paused ? "paused" : state;
  const endless = watch ? t("watching") : every && t("repeating");
  return h(
    "span",
    { className: `badge ${shown}` },
    endless && shown === "running" ? endless : namesOfStates()[shown],
  );
}

/**
 * A watch finishes no point, so its readings are counted instead.
 * @param {MissionSummary} mission
 */
export function formatProgress({ watch, measuredCount, pointCount, measurementCount }) {
  return watch
    ? t("Watch of {magnitude} · readings: {count}", {
        magnitude: watch,
        count: formatNumber(measurementCount),
      })
    : t("{measured} of {count} measured", { measured: measuredCount, count: pointCount });
}

/** @param {MissionSummary} mission */
export function isUnderWay({ state }) {
  return state === "queued" || state === "running";
}

/** @param {MissionSummary} mission */
export function missionLink(mission) {
  return h("a", { href: `#/missions/${mission.missionId}` }, nameOfMission(mission));
}
