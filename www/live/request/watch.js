// Starts a watch, which keeps the fleet reading wherever the estimate of the field gains most.

import { send } from "../../lib/api.js";
import { h, update } from "../../lib/dom.js";
import { missionLink } from "../../lib/format.js";
import { t } from "../../lib/language.js";
import * as ui from "../../lib/widgets.js";
import { refreshMissions, state, vehicles, watch } from "../../state.js";

/** It is offered first, and also while no vehicle has said what it carries. */
const USUAL = "irradiance";

function magnitudesCarried() {
  const carried = vehicles()
    .flatMap(({ equipment }) => equipment?.sensors ?? [])
    .flatMap(({ magnitudes }) => magnitudes.map(({ magnitude }) => magnitude))
    .sort((a, b) => Number(b === USUAL) - Number(a === USUAL));
  return carried.length > 0 ? [...new Set(carried)] : [USUAL];
}

/** @param {AbortSignal} signal */
export function watchForm(signal) {
  const magnitudes = h("select", { "aria-label": t("What to watch"), oninput: show });
  const start = h("button", { className: "primary" }, t("Start watching"));
  const about = ui.hint();
  const form = ui.form(submit, ui.row(magnitudes, start), about);
  let idempotencyKey = ui.newIdempotencyKey();
  /** @type {import("../../types.js").MissionSummary | undefined} until the missions are next read */
  let requested;

  function show() {
    update(magnitudes, ...magnitudesCarried().map((name) => h("option", { value: name }, name)));
    const running = [...state.underWay, requested].find((each) => each?.watch === magnitudes.value);
    start.disabled = Boolean(running);
    update(
      about,
      running
        ? `${t("Under way:")} `
        : t("The fleet reads in flight over the whole site, until you abort the mission."),
      running && missionLink(running),
    );
  }
  async function submit() {
    const mission = await send("POST", "mission", { watch: magnitudes.value, idempotencyKey });
    ui.notify(`${t("Requested:")} `, missionLink(mission));
    idempotencyKey = ui.newIdempotencyKey();
    requested = mission;
    show();
    refreshMissions();
  }

  watch(["drones"], show, signal);
  watch(
    ["missions"],
    () => {
      const isListed = state.recent.some(
        ({ missionId }) => missionId >= (requested?.missionId ?? 0),
      );
      requested = isListed ? undefined : requested;
      show();
    },
    signal,
  );
  form.classList.add("watch-form");
  return ui.section(t("Watch the field"), form);
}
