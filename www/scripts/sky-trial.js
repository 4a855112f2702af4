// Compares policies and models, saved or not, by how well the field is known under one sky.

import { send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { loadCharts } from "../missions/charts.js";
import { state, vehicles } from "../state.js";
import { showSkyResults } from "./sky-results.js";

/** @typedef {{ kind: string, name: string, text?: string }} Entrant a draft has its text */

const USUAL_POLICY = "watch";
const USUAL_MODEL = "kriging";
const USUAL_VEHICLES = 4;
const USUAL_MINUTES = 30;
const LEAST_MINUTES = 4;
const WARM_UP_S = 600;
const LONGEST_NAME = 64;
const DRAFT = "-draft";

/** Every trial has these models. */
const BASELINES = ["constant", "recent-mean"];

/**
 * A box to tick for each script of one kind. A draft is ticked when it first appears.
 * @param {string} title
 * @param {string} usual
 */
function entrantChoice(title, usual) {
  const boxes = h("div", { className: "choices" });
  /** @type {Map<string, boolean>} by the label */
  const ticks = new Map([[usual, true]]);
  /** @type {Map<string, Entrant>} */
  let offered = new Map();
  /** @param {Entrant} entrant */
  const rankOf = ({ name, text }) => (text === undefined ? Number(name !== usual) : 2);

  return {
    element: h("fieldset", {}, h("legend", {}, title), boxes),
    /** @param {Entrant[]} entrants */
    offer(entrants) {
      const before = [...offered.keys()].join();
      offered = new Map(
        entrants.map((each) => [
          each.text === undefined ? each.name : t("{name} (draft)", { name: each.name }),
          each,
        ]),
      );
      if ([...offered.keys()].join() === before) {
        return;
      }
      const labels = [...offered].map(([label, { text }]) => {
        ticks.set(label, ticks.get(label) ?? text !== undefined);
        const box = h("input", { type: "checkbox", checked: ticks.get(label) });
        box.oninput = () => ticks.set(label, box.checked);
        return h("label", {}, box, label);
      });
      replace(boxes, ...labels);
    },
    /**
     * As the API takes them. A draft gets a name of its own, to tell it from the saved script. The
     * first model steers the flight, so a draft comes last, where its failure spoils only its own row.
     */
    chosen: () =>
      [...offered]
        .filter(([label]) => ticks.get(label))
        .map(([, entrant]) => entrant)
        .sort((a, b) => rankOf(a) - rankOf(b))
        .map(({ name, text }) =>
          text === undefined
            ? name
            : { name: name.slice(0, LONGEST_NAME - DRAFT.length) + DRAFT, text },
        ),
  };
}

/** @param {AbortSignal} signal */
export function skyTrialSection(signal) {
  const policies = entrantChoice(t("Policies"), USUAL_POLICY);
  const models = entrantChoice(t("Models"), USUAL_MODEL);
  const file = h("input", { type: "file", accept: ".csv,.txt" });
  const [status, results] = [h("p", { className: "hint", role: "status" }), h("div", {})];
  /** @type {(name: string, value: number, min: number) => HTMLElement} */
  const count = (name, value, min) =>
    ui.numberInput(name, { value: String(value), min: String(min), step: "1", required: true });
  let shown = new AbortController();

  /** @param {HTMLFormElement} form */
  async function run(form) {
    const { vehicles, minutes } = ui.valuesOf(form);
    const entries = { policies: policies.chosen(), models: models.chosen() };
    const [chosenFile] = file.files ?? [];

    shown.abort();
    replace(results);
    if (entries.policies.length === 0 || entries.models.length === 0) {
      throw new Error(t("Choose at least one policy and one model."));
    }
    const usualSky = state.site.sky ? "sim" : "builtin";
    const sky = chosenFile ? { name: chosenFile.name, text: await chosenFile.text() } : usualSky;
    const duration = 60 * minutes;
    const scoredFrom = Math.min(duration / 2, WARM_UP_S);
    replace(status, t("Flying the trial…"));
    const [trial] = await Promise.all([
      send("POST", "trial", { sky, vehicles, duration, scoredFrom, ...entries }),
      loadCharts(),
    ]).finally(() => replace(status));
    signal.throwIfAborted();
    shown = new AbortController();
    showSkyResults(results, trial, BASELINES, shown.signal);
    results.scrollIntoView({ block: "nearest" });
  }

  const form = ui.form(
    run,
    h("div", { className: "entrants" }, policies.element, models.element),
    ui.row(
      ui.field(t("Vehicles"), count("vehicles", vehicles().length || USUAL_VEHICLES, 1)),
      ui.field(t("Minutes"), count("minutes", USUAL_MINUTES, LEAST_MINUTES)),
      ui.field(t("Sky file, in place of the simulated clouds"), file),
      h("button", { className: "primary" }, t("Compare")),
    ),
  );
  const element = ui.section(
    t("Sky trial"),
    ui.hint(
      t(
        "A simulated fleet watches this site with each policy, and each model estimates the field from those readings. No vehicle moves.",
      ),
    ),
    form,
    status,
    results,
  );

  element.className = "sky-trial";
  signal.addEventListener("abort", () => shown.abort());
  return {
    element,
    /** @param {Entrant[]} scripts the drafts, and the saved scripts */
    offer(scripts) {
      policies.offer(scripts.filter(({ kind }) => kind === "assign"));
      models.offer(
        scripts.filter(
          ({ kind, name, text }) =>
            kind === "models" && (text !== undefined || !BASELINES.includes(name)),
        ),
      );
    },
  };
}
