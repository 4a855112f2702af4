// The field on a mission's map, as it was known at the cursor, and the map's colour scale.

import { fieldFeed } from "../field/feed.js";
import { addField } from "../field/layer.js";
import { magnitudeChoice, showFieldNote } from "../field/legend.js";
import { h } from "../lib/dom.js";
import { formatMagnitude, formatTimeWithin, magnitudeKey } from "../lib/format.js";
import { t } from "../lib/language.js";
import { addControl } from "../map/map.js";
import { Extremes, rangeOf, rangeOfField } from "../map/scale.js";
import { now } from "../state.js";
import { magnitudesOf } from "./results.js";

/** @import { Answer } from "../field/feed.js" */
/** @import { Scale } from "../map/scale.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { Flights } from "./history.js" */
/** @import { Mission, Value } from "../types.js" */

/** @typedef {{ mission: Mission, flights: Flights, cursor: Cursor }} Model */

const LEAST_RANGE = 0.02;

/**
 * What the mission has read. Only its telemetry tells that of a mission that others flew. Such
 * readings have no unit here, since the estimate brings them all to a unit of its own.
 * @param {Model} model
 * @returns {Omit<Value, "value">[]}
 */
function kindsOf({ mission, flights }) {
  const sensed = flights.sensors
    .flatMap(([{ values }]) => values)
    .filter((each) => typeof each?.value === "number" && typeof each.magnitude === "string")
    .map(({ magnitude }) => ({ magnitude }));
  const own = magnitudesOf(mission);
  const kinds = new Map((own.length > 0 ? own : sensed).map((each) => [magnitudeKey(each), each]));
  /** @param {Omit<Value, "value">} kind */
  const isWatched = ({ magnitude }) => Number(magnitude === mission.watch);
  return [...kinds.values()].sort((a, b) => isWatched(b) - isWatched(a));
}

/**
 * @param {L.Map} map
 * @param {Model} model
 * @param {() => void} onChange called when the estimate, the scale or the magnitude has changed
 * @param {AbortSignal} signal
 */
export function addReplayField(map, model, onChange, signal) {
  const { cursor } = model;
  const note = addControl(map, "topright", h("div", { className: "map-note field-note" }));
  const extremes = new Extremes();
  const choice = magnitudeChoice((key) => {
    chosenKey = key;
    refresh();
  });
  let chosenKey = "";
  /** @type {Omit<Value, "value"> | undefined} */
  let kind;
  /** @type {Answer} */
  let answer = {};
  /** @type {Scale | undefined} */
  let scale;
  let askedTime = NaN;

  const measured = () =>
    magnitudesOf(model.mission).find(({ key }) => kind && key === magnitudeKey(kind));
  const redraw = addField(map, () => ({
    field: answer.field,
    range: scale?.range,
    // The map has the whole tracks of such a mission already.
    hidesTracks: Boolean(measured()) && !model.mission.watch,
  }));
  const ask = fieldFeed(
    () => ({ magnitude: kind?.magnitude, time: Math.floor(Math.min(cursor.time, now())) }),
    take,
    signal,
  );

  /**
   * A mission that measured points has a narrow range, which tells its values apart. Any other has
   * the colours that it had in the live view.
   * @param {Omit<Value, "value">} shown
   * @param {Scale["range"] | undefined} own the range of the mission's measurements
   */
  function scaleFor({ magnitude, unit }, own) {
    const values = answer.field?.grid.values ?? [];
    const estimated = extremes.including(magnitudeKey({ magnitude, unit }), values);
    const ends = [...estimated, ...(own ? [own.least, own.most] : [])];
    if (estimated.length === 0) {
      return own && { magnitude, unit, range: own };
    }
    const range =
      own && !model.mission.watch ? rangeOf(ends, LEAST_RANGE) : rangeOfField(magnitude, ends);
    return { magnitude, unit, range };
  }

  /** @param {Answer} next */
  function take(next) {
    const own = measured()?.range;
    /** @param {Omit<Value, "value">} other */
    const isSame = (other) =>
      kind &&
      (own ? magnitudeKey(other) === magnitudeKey(kind) : other.magnitude === kind.magnitude);
    // An estimate in another unit cannot share the colours of the mission's readings.
    answer = next.field && !isSame(next.field) ? {} : next;

    const shown = [answer.field, scale, kind].find((each) => each && isSame(each));
    scale = shown && scaleFor(shown, own);
    showFieldNote(note, answer, ({ time }) =>
      t("Estimate as known at {time}", {
        time: formatTimeWithin(time, cursor.span.end - cursor.span.start),
      }),
    );
    redraw();
    onChange();
  }

  function refresh() {
    const kinds = kindsOf(model);
    kind = kinds.find((each) => magnitudeKey(each) === chosenKey) ?? kinds.at(0);
    choice.offer(
      kinds.map((each) => [magnitudeKey(each), formatMagnitude(each)]),
      kind && magnitudeKey(kind),
    );
    take(answer);
    if (kind) {
      ask();
    }
  }

  cursor.follow(() => {
    if (answer.field && answer.field.time > cursor.time) {
      take({});
    }
    if (kind && cursor.time !== askedTime) {
      askedTime = cursor.time;
      ask();
    }
  });
  return {
    choice: choice.element,
    field: () => answer.field,
    scale: () => scale,
    /** The mission's own readings of the magnitude on show. */
    measured,
    /** Call this when the model has changed. */
    refresh,
  };
}
