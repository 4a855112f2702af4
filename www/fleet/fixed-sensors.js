// Registers a fixed sensor in one step, and shows the topic on which each one publishes.

import { address, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { formatPlace } from "../lib/format.js";
import { t } from "../lib/language.js";
import { pagedList } from "../lib/pages.js";
import { every } from "../lib/timing.js";
import * as ui from "../lib/widgets.js";
import { now, state } from "../state.js";

/** @import { MissionSummary, Task } from "../types.js" */

// The name is stored, and looked for again, so it is the same in every language.
const MISSION_NAME = "Fixed sensors";

/** The example is of the present, since an old reading would give only a stale estimate. */
function exampleMessage() {
  const values = [{ magnitude: "irradiance", value: 812, unit: "W/m2" }];
  return JSON.stringify({ time: 60 * Math.floor(now() / 60_000), values });
}

/**
 * Every task needs a mission, and the fixed sensors share one.
 * @returns {Promise<MissionSummary>}
 */
async function findOrAddMission() {
  /** @type {{ missions: MissionSummary[] }} */
  const { missions } = await get(address("mission", { state: "external", q: MISSION_NAME }));
  return (
    missions.find(({ name }) => name === MISSION_NAME) ??
    send("POST", "mission", { name: MISSION_NAME })
  );
}

/** @param {Record<string, unknown>} sensor */
async function register(sensor) {
  const { sensorId } = await send("POST", "sensor", sensor);
  const { missionId } = await findOrAddMission();
  await send("POST", "task", { missionId, sensorIds: [sensorId] });
  return sensorId;
}

/** @param {Task} task */
function rowsOf({ missionId, taskId, sensors }) {
  const prefix = state.health?.parts.ingest?.topicPrefix ?? "…";
  return sensors.map(({ sensorId, name, latitude, longitude }) => [
    name ? `${sensorId} · ${name}` : t("Sensor {id}", { id: sensorId }),
    latitude === undefined || longitude === undefined
      ? t("not fixed")
      : formatPlace({ latitude, longitude }),
    h("code", {}, `${prefix}/telemetry/mission/${missionId}/task/${taskId}/sensor/${sensorId}`),
  ]);
}

/** @param {Task[]} tasks */
function describe(tasks) {
  if (tasks.length === 0) {
    return ui.hint(
      t(
        "A fixed sensor, such as a pyranometer on a mast, adds its readings to the field's estimate.",
      ),
    );
  }
  const headings = [t("Sensor"), t("Place"), t("Publish on this topic")];
  return h(
    "div",
    {},
    ui.table(t("Fixed sensors"), headings, tasks.flatMap(rowsOf)),
    ui.hint(t("Each message is JSON, such as:"), " ", h("code", {}, exampleMessage())),
  );
}

/**
 * @param {string} name
 * @param {number} limit
 */
function degreesInput(name, limit) {
  return ui.numberInput(name, { required: true, min: `${-limit}`, max: `${limit}` });
}

/** @param {AbortSignal} signal */
export function fixedSensorSection(signal) {
  const list = pagedList("task", describe, { filter: { noDrone: "true" } });
  const form = ui.form(
    async (form) => {
      const id = await register(ui.valuesOf(form));
      ui.notify(t("Registered, with the id {id}.", { id }));
      form.reset();
      list.reload();
    },
    ui.row(
      ui.field(t("Name"), h("input", { name: "name" })),
      ui.field(t("Latitude"), degreesInput("latitude", 90)),
      ui.field(t("Longitude"), degreesInput("longitude", 180)),
      ui.field(t("Height (m)"), ui.numberInput("height")),
      h("button", {}, t("Register")),
    ),
  );

  form.ariaLabel = t("Fixed sensors");
  every(5000, list.reload, signal);
  return ui.section(t("Fixed sensors"), list.element, form);
}
