// The words round a map of the field: what is shown, how far to trust it, and what the marks mean.

import { h, update } from "../lib/dom.js";
import { formatAge, formatNumber, namesOfStates } from "../lib/format.js";
import { t } from "../lib/language.js";
import { hint, serverText } from "../lib/widgets.js";
import { rampOf } from "../map/scale.js";

/** @import { Scale } from "../map/scale.js" */
/** @import { Answer } from "./feed.js" */
/** @import { Field } from "../types.js" */

/** Below this speed, in m/s, a direction would mean little. */
const STILL = 0.5;

/** @param {Field} field */
function describeMotion({ motion, magnitude, stale }) {
  if (!motion) {
    const isAwaited = magnitude === "irradiance" && !stale;
    return isAwaited && hint(t("The clouds' motion is not known yet"));
  }
  const { east, north } = motion;
  const directions = [
    t("north"),
    t("north-east"),
    t("east"),
    t("south-east"),
    t("south"),
    t("south-west"),
    t("west"),
    t("north-west"),
  ];
  const speed = Math.hypot(east, north);
  const bearing = ((Math.atan2(east, north) * 180) / Math.PI + 360) % 360;
  if (speed < STILL) {
    return h("p", { className: "motion" }, t("The clouds are nearly still"));
  }
  return h(
    "p",
    { className: "motion" },
    h("span", { className: "motion-arrow", "--bearing": `${Math.round(bearing)}deg` }),
    t("Clouds move {direction} at {speed} m/s", {
      direction: directions[Math.round(bearing / 45) % directions.length],
      speed: formatNumber(Number(speed.toPrecision(2))),
    }),
  );
}

/** @param {Answer} answer */
function warningsOf({ field, problem, hasFarReadings }) {
  const { stale, time = 0, newestReading, modelError, model = "", sensorsLeftOut } = field ?? {};
  const ids = (sensorsLeftOut ?? []).map(({ sensorId }) => sensorId).join(", ");
  /** @type {(text: string, cause?: string) => HTMLElement} */
  const warning = (text, cause) =>
    h("p", { className: "worrying" }, `⚠ ${text} `, cause && serverText(cause));

  return [
    problem && warning(t("There is no estimate."), problem),
    stale && warning(t("The estimate is stale.")),
    stale &&
      newestReading &&
      h("p", {}, t("The newest reading is {age} old.", { age: formatAge(time - newestReading) })),
    modelError && warning(t("The model has failed, and {model} stands in.", { model }), modelError),
    ids && warning(t("Sensors left out as faulty: {ids}", { ids })),
    hasFarReadings && warning(t("Readings over 10 km from the site are left out.")),
  ];
}

/**
 * Fills the note in a map's corner.
 * @param {HTMLElement} note
 * @param {Answer} answer
 * @param {(field: Field) => string} titleOf
 */
export function showFieldNote(note, answer, titleOf) {
  const { field } = answer;
  note.classList.toggle("forecast", Boolean(field?.ahead));
  update(
    note,
    field && h("p", {}, h("strong", {}, titleOf(field))),
    field && describeMotion(field),
    ...warningsOf(answer),
  );
}

/**
 * The legend under a map.
 * @param {HTMLElement} controls
 */
export function createLegend(controls) {
  const [ramp, keys] = [h("div", {}), h("div", { className: "keys" })];
  /** @type {(className: string, text: string) => HTMLElement} */
  const key = (className, text) => h("span", { className: `key ${className}` }, text);
  // The key stays while an estimate is being loaded, or the map would change its size.
  let hasEstimated = false;

  return {
    element: h("div", { className: "legend" }, ramp, controls, keys),
    /** @param {{ scale?: Scale, field?: Field, states: string[], hasShots?: boolean }} shown */
    show({ scale, field, states, hasShots }) {
      hasEstimated ||= Boolean(field);
      update(ramp, scale && rampOf(scale));
      update(
        keys,
        hasEstimated && key("estimated", t("estimated, fainter where less sure")),
        scale && key("measured", t("measured")),
        field?.readings?.some(({ fixed }) => fixed) && key("fixed", t("fixed sensor")),
        Boolean(field?.sensorsLeftOut?.length) && key("fixed faulty", t("left out as faulty")),
        ...states.map((state) => key(state, namesOfStates()[state])),
        hasShots && key("shot", t("shot")),
      );
    },
  };
}

/**
 * A choice of magnitude, which is hidden unless there are several.
 * @param {(value: string) => void} onChosen
 */
export function magnitudeChoice(onChosen) {
  const element = h("select", { "aria-label": t("Magnitude"), hidden: true });
  element.onchange = () => onChosen(element.value);
  return {
    element,
    /**
     * @param {[value: string, label: string][]} options
     * @param {string} [shown]
     */
    offer(options, shown = "") {
      update(element, ...options.map(([value, label]) => h("option", { value }, label)));
      if (element.value !== shown) {
        element.value = shown;
      }
      element.hidden = options.length < 2;
    },
  };
}
