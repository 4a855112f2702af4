// The site's ground: importing an elevation model, or declaring the site flat.

import { address, ApiError, messageOf, send, upload } from "../lib/api.js";
import { h, replace, update } from "../lib/dom.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { hasGround, may, refreshSite, state, vehicles, watch } from "../state.js";

/** @import { TerrainSummary } from "../types.js" */

export const MAX_SITE_FILE_BYTES = 32 * 2 ** 20;

/**
 * The server recognises the other models, such as small zips, when they are sent as site files.
 * @param {File} file
 */
export function isClearlyModel({ name, size }) {
  return /\.(tiff?|hgt|asc)$/i.test(name) || (/\.zip$/i.test(name) && size > MAX_SITE_FILE_BYTES);
}

/** @param {TerrainSummary} terrain */
function describe({ lowest, highest, cell }) {
  return t("The ground is from {lowest} to {highest} m above sea level, in cells of {cell} m.", {
    lowest: Math.round(lowest),
    highest: Math.round(highest),
    cell,
  });
}

/** Each is hidden until the server asks for it with the error of that code. */
function questions() {
  const crs = h("input", { name: "crs", placeholder: "EPSG:25830" });
  const unit = ui.select([
    ["", ""],
    ["m", t("Metres")],
    ["ft", t("Feet")],
  ]);
  unit.name = "altitudeUnit";
  return new Map([
    ["crs_needed", ui.field(t("The file names no projection. Its EPSG code is"), crs)],
    ["unit_needed", ui.field(t("The file names no unit. Its altitudes are in"), unit)],
  ]);
}

/**
 * Previews an elevation model in the proposal's panel.
 * @param {import("./import.js").Proposal} proposal
 * @param {File} file
 */
export function proposeModel(proposal, file) {
  const body = h("div", { role: "status" });
  const accept = h("button", { className: "primary", disabled: true }, t("Accept"));
  const asked = questions();
  let reading = new AbortController();

  /** @param {boolean} dryRun */
  function call(dryRun) {
    const { crs, altitudeUnit } = ui.valuesOf(form);
    const query = { name: file.name, crs: crs?.replace(/^\d+$/, "EPSG:$&"), altitudeUnit, dryRun };
    reading.abort();
    reading = new AbortController();
    return upload(address("terrain", query), file, reading.signal);
  }
  async function preview() {
    const answer = call(true);
    const { signal } = reading;
    accept.disabled = true;
    replace(body, ui.loading());
    try {
      /** @type {{ terrain: TerrainSummary, notes: string[] }} */
      const { terrain, notes } = await answer;
      const lines = notes.map((note) => h("li", {}, ui.serverText(note)));
      replace(
        body,
        h("p", {}, describe(terrain)),
        h("ul", { className: "notes worrying" }, ...lines),
      );
      accept.disabled = false;
    } catch (failure) {
      const question = failure instanceof ApiError && asked.get(failure.code ?? "");
      if (question) {
        question.hidden = false;
        replace(body);
      } else if (!signal.aborted) {
        replace(body, h("p", { className: "problem", role: "alert" }, messageOf(failure)));
      }
    }
  }
  async function store() {
    await call(false);
    ui.notify(t("The elevation model is stored."));
    if (form.isConnected) {
      proposal.close();
    }
    refreshSite();
  }
  function cancel() {
    reading.abort();
    proposal.close();
  }
  const form = ui.form(
    store,
    ...asked.values(),
    body,
    ui.row(accept, ui.button(t("Cancel"), cancel)),
  );

  asked.forEach((question) => (question.hidden = true));
  form.onchange = preview;
  proposal.close();
  proposal.present(file.name, form);
  preview();
}

/**
 * A button that asks first, and then changes the site.
 * @param {string} label
 * @param {[question: string, consequence: string]} warning
 * @param {() => Promise<unknown>} change
 */
function changeButton(label, warning, change) {
  const button = ui.button(label, async () => {
    if (await ui.confirmed(...warning, label)) {
      await change().catch(ui.alarm);
      refreshSite();
    }
  });
  return may("operator") && Object.assign(button, { id: `terrain-${label.replaceAll(" ", "-")}` });
}

function unknownGround() {
  return [
    h(
      "p",
      { className: state.isSimulated ? "hint" : "worrying" },
      t("Real vehicles stay down until the site has an elevation model or is declared flat."),
    ),
    changeButton(
      t("This site is flat"),
      [
        t("Is the whole site flat?"),
        t(
          "Vehicles will take the ground to be level with the datum everywhere, and would fly into a hill.",
        ),
      ],
      () => send("PATCH", "site", { flat: true }),
    ),
  ];
}

function groundStatus() {
  const { terrain, flat } = state.site;
  const consequence = t(
    "Real vehicles stay down until the site has an elevation model or is declared flat.",
  );
  if (terrain) {
    return [
      h("p", {}, h("strong", {}, terrain.name)),
      ui.hint(describe(terrain)),
      changeButton(t("Remove the model"), [t("Remove the elevation model?"), consequence], () =>
        send("DELETE", "terrain"),
      ),
    ];
  }
  if (flat) {
    return [
      h("p", {}, t("The site has been declared flat.")),
      changeButton(t("It is not flat"), [t("Withdraw the declaration?"), consequence], () =>
        send("PATCH", "site", { flat: false }),
      ),
    ];
  }
  return flat === false ? unknownGround() : [];
}

/** @param {AbortSignal} signal */
export function terrainSection(signal) {
  const status = h("div", { className: "ground-status" });
  watch(["site", "drones"], () => update(status, ...groundStatus()), signal);
  return ui.section(t("Terrain"), status);
}

/**
 * For the live view. It shows only while unknown ground keeps real vehicles down.
 * @param {AbortSignal} signal
 */
export function terrainReminder(signal) {
  const element = h("div", {});
  function show() {
    const { terrain, flat } = state.site;
    const isReal = hasGround() && !state.isSimulated && vehicles().length > 0;
    const [warning, button] = unknownGround();
    const link = h("a", { className: "button", href: "#/site" }, t("Import an elevation model"));
    element.hidden = !isReal || Boolean(terrain) || flat !== false;
    const status = h("div", { className: "ground-status" }, warning, ui.row(link, button));
    update(element, !element.hidden && ui.section(t("Terrain"), status));
  }
  watch(["site", "drones"], show, signal);
  return element;
}
