// The request form: choosing a protocol and its work, previewing them, and requesting the mission.

import { get, send } from "../../lib/api.js";
import { h, replace, update } from "../../lib/dom.js";
import { missionLink } from "../../lib/format.js";
import { heightFields } from "../../lib/height-field.js";
import { t } from "../../lib/language.js";
import * as ui from "../../lib/widgets.js";
import { addLines } from "../../map/lines.js";
import { refreshMissions, state, vehicles } from "../../state.js";
import { parseIds } from "./places.js";
import { previewOf, SWARM } from "./preview.js";
import { protocolChooser } from "./protocol.js";
import { workChooser } from "./work.js";

/** @import { Line } from "../../map/lines.js" */

function optionFields() {
  const policies = ui.select([["", t("The default")]]);
  policies.name = "policy";
  get("script").then(
    (/** @type {{ scripts: { kind: string, name: string }[] }} */ { scripts }) =>
      policies.append(
        ...scripts.filter(({ kind }) => kind === "assign").map(({ name }) => h("option", {}, name)),
        ...(vehicles().some(({ sharedHeight }) => sharedHeight) ? [h("option", {}, SWARM)] : []),
      ),
    () => {}, // keep the default; the page header reports the problem
  );
  return h(
    "details",
    {},
    h("summary", {}, t("Options")),
    h(
      "div",
      { className: "fields" },
      ui.field(t("Name"), h("input", { name: "name" })),
      ui.field(t("Policy"), policies),
      ...heightFields(Boolean(state.site.terrain)),
      ui.field(t("Dwell (s)"), ui.numberInput("dwell", { placeholder: "10" })),
      ui.field(t("Priority"), ui.numberInput("priority", { placeholder: "0" })),
      ui.field(t("Deadline (s)"), ui.numberInput("deadline")),
      ui.field(t("Repeat every (s)"), ui.numberInput("every")),
      ui.field(t("Stay airborne (s)"), ui.numberInput("linger")),
      ui.field(t("Vehicle ids"), h("input", { name: "vehicles", placeholder: t("any") })),
    ),
  );
}

/** @param {string} text */
function parseVehicles(text) {
  if (!/^\d+(-\d+)?([\s,;]+\d+(-\d+)?)*$/.test(text)) {
    throw new Error(t("Give the vehicles by their ids, such as 1 3-4."));
  }
  return parseIds(text);
}

/**
 * @param {ReturnType<typeof import("../map.js").createLiveMap>} liveMap
 * @param {AbortSignal} signal
 */
export function requestForm(liveMap, signal) {
  const plan = h("div", { className: "plan", role: "status" });
  const options = optionFields();
  const work = workChooser(liveMap, noteChange, signal);
  const protocol = protocolChooser(({ work: kinds = ["points"] }) => work.offer(kinds));
  const form = ui.form(
    submit,
    protocol.element,
    work.element,
    options,
    ui.row(
      ui.button(t("Clear"), work.clear),
      ui.button(t("Preview"), preview),
      h("button", { className: "primary" }, t("Send")),
    ),
    plan,
  );
  // Preview and Send refuse for the same reasons, so they share the form's line for a problem.
  const problem = /** @type {HTMLElement} */ (form.lastElementChild);
  /** @type {Line[]} */
  let lines = [];
  let generation = 0;
  let idempotencyKey = "";
  const redrawPlan = addLines(liveMap.map, () => lines, 430);

  function noteChange() {
    generation++;
    idempotencyKey = ui.newIdempotencyKey();
    lines = [];
    replace(plan);
    replace(problem);
    redrawPlan();
    work.draw();
  }
  function readRequest() {
    const { vehicles, ...terms } = ui.valuesOf(form);
    return {
      ...terms,
      vehicles: vehicles && parseVehicles(vehicles),
      ...protocol.values(),
      ...work.values(),
    };
  }
  async function preview() {
    if (!form.reportValidity()) {
      return;
    }
    const asked = ++generation;
    update(plan, ui.hint(t("Planning…")));
    const result = await ui.attempt(problem, async () =>
      previewOf(readRequest(), protocol.needs()),
    );
    if (asked === generation && !signal.aborted) {
      lines = result?.lines ?? [];
      replace(plan, ...(result?.description ?? []));
      redrawPlan();
      work.draw(Boolean(result));
    }
  }
  async function submit() {
    const mission = await send("POST", "mission", { ...readRequest(), idempotencyKey });
    ui.notify(`${t("Requested:")} `, missionLink(mission));
    // Otherwise the next request would inherit hidden options.
    options.querySelectorAll("input").forEach((input) => (input.value = ""));
    options
      .querySelectorAll("select[name]")
      .forEach((select) => Object.assign(select, { value: "" }));
    work.clear();
    refreshMissions();
  }

  form.oninput = noteChange;
  noteChange();
  return ui.section(t("New mission"), form);
}
