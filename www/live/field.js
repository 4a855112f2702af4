// The field in the live view: its polling, its colour scale, and its controls.

import { fieldFeed } from "../field/feed.js";
import { addField } from "../field/layer.js";
import { magnitudeChoice, showFieldNote } from "../field/legend.js";
import { addTruth } from "../field/truth.js";
import { h, update } from "../lib/dom.js";
import { formatTime, magnitudeKey } from "../lib/format.js";
import { t } from "../lib/language.js";
import { groupBy } from "../lib/lists.js";
import { every } from "../lib/timing.js";
import { addControl } from "../map/map.js";
import { Extremes, rangeOfField } from "../map/scale.js";
import { state, watch } from "../state.js";

/** @import { Answer } from "../field/feed.js" */
/** @import { Scale } from "../map/scale.js" */
/** @import { Field } from "../types.js" */

const POLL_MS = 1000;
const MAX_AHEAD_S = 300;
const AHEAD_STEP_S = 10;

/** In a narrower window, a second map would leave too little room for the first. */
const TWO_MAPS_PX = 1100;

/**
 * These outlast a look at another view. Looking ahead does not, so the view opens on the present.
 * @type {{ magnitude?: string, withSky?: boolean }}
 */
const choices = {};
const extremes = new Extremes();

function lastReadings() {
  return [...state.points.values()].flatMap(({ last }) => last ?? []);
}

/** The points' last readings of the chosen magnitude, in their commonest unit. */
function commonestReadings() {
  const { magnitude: chosen } = choices;
  const wanted = lastReadings().filter(({ magnitude }) => !chosen || magnitude === chosen);
  return groupBy(wanted, magnitudeKey).sort((a, b) => b.length - a.length)[0] ?? [];
}

/**
 * The scale of the estimate. Without a fresh estimate, it also has to suit the points' readings.
 * @param {Field | undefined} field
 * @returns {Scale | undefined}
 */
function scaleFor(field) {
  const measured = field && !field.stale ? [] : commonestReadings();
  const kind = field ?? measured.at(0);
  if (!kind) {
    return undefined;
  }
  const { magnitude, unit } = kind;
  const key = magnitudeKey(kind);
  const values = measured.flatMap((each) => (magnitudeKey(each) === key ? each.value : []));
  const ends = extremes.including(key, values.concat(field?.grid.values ?? []));
  return { magnitude, unit, range: rangeOfField(magnitude, ends) };
}

/** @param {Field} field */
function titleOf({ time, ahead }) {
  return ahead > 0
    ? t("Forecast for {time}, {ahead} s ahead", { time: formatTime(time + 1000 * ahead), ahead })
    : t("Estimate at {time}", { time: formatTime(time) });
}

/** @param {() => void} onChange */
function aheadControl(onChange) {
  const slider = h("input", {
    type: "range",
    max: String(MAX_AHEAD_S),
    step: String(AHEAD_STEP_S),
    value: "0",
  });
  const readout = h("span", { className: "ahead-readout", "aria-hidden": true });

  function show() {
    const text = slider.valueAsNumber > 0 ? `+${slider.value} s` : t("now");
    slider.ariaValueText = text;
    update(readout, text);
  }
  slider.oninput = () => {
    show();
    onChange();
  };
  show();
  return {
    element: h("label", { className: "ahead" }, t("Look ahead"), slider, readout),
    seconds: () => slider.valueAsNumber,
  };
}

export class LiveField {
  /** @type {Answer} */
  #answer = {};
  /** @type {Scale | undefined} */
  scale;
  /** @type {{ show: ReturnType<typeof addTruth>, closer: AbortController } | undefined} */
  #truth;
  #changes = new EventTarget();
  #ahead = aheadControl(() => this.#ask());
  #skyButton = h("button", { type: "button", onclick: () => this.#toggleSky() }, t("True sky"));
  #magnitudes = magnitudeChoice((magnitude) => {
    choices.magnitude = magnitude;
    this.#take({ magnitudes: this.#answer.magnitudes });
    this.#ask();
  });
  controls = h(
    "div",
    { className: "field-controls" },
    this.#ahead.element,
    this.#magnitudes.element,
    this.#skyButton,
  );
  #map;
  #note;
  #redraw;
  #ask;

  /**
   * @param {L.Map} map
   * @param {AbortSignal} signal
   */
  constructor(map, signal) {
    this.#map = map;
    this.#note = addControl(map, "topright", h("div", { className: "map-note field-note" }));
    this.#redraw = addField(map, () => ({ field: this.field, range: this.scale?.range }));
    this.#ask = fieldFeed(
      () => ({
        magnitude: choices.magnitude,
        ahead: this.#ahead.seconds(),
        withSky: Boolean(this.#truth),
      }),
      (answer) => this.#take(answer),
      signal,
    );
    signal.addEventListener("abort", () => this.#truth?.closer.abort());
    watch(["points", "site", "missions"], () => this.#take(this.#answer), signal);
    every(POLL_MS, this.#ask, signal);
    this.#ask();
  }

  get field() {
    return this.#answer.field;
  }

  /** @param {() => void} show called whenever the estimate or the scale may have changed */
  follow(show) {
    this.#changes.addEventListener("changed", show);
  }

  #toggleSky() {
    choices.withSky = !choices.withSky;
    this.#take(this.#answer);
    this.#ask();
  }

  #openOrCloseTruth() {
    // The first simulated watch opens the true sky, unless the user has already chosen.
    if (innerWidth >= TWO_MAPS_PX && state.underWay.some((mission) => mission.watch)) {
      choices.withSky ??= true;
    }
    const isWanted = Boolean(choices.withSky && state.site.sky);
    if (isWanted && !this.#truth) {
      const closer = new AbortController();
      this.#truth = { closer, show: addTruth(this.#map, closer.signal) };
    } else if (!isWanted) {
      this.#truth?.closer.abort();
      this.#truth = undefined;
    }
    this.#skyButton.hidden = !state.site.sky;
    this.#skyButton.ariaPressed = String(isWanted);
  }

  /** @param {Answer} answer */
  #take(answer) {
    this.#answer = answer;
    this.scale = scaleFor(answer.field);

    const shown = choices.magnitude ?? this.scale?.magnitude;
    const measured = lastReadings().map(({ magnitude }) => magnitude);
    const names = new Set([...(answer.magnitudes ?? []), ...measured, ...(shown ? [shown] : [])]);
    this.#magnitudes.offer(
      [...names].sort().map((name) => [name, name]),
      shown,
    );
    this.#openOrCloseTruth();
    this.#truth?.show(answer, this.scale?.range);
    showFieldNote(this.#note, answer, titleOf);
    this.#redraw();
    this.#changes.dispatchEvent(new Event("changed"));
  }
}
