// The registry: drones, sensors, cameras, and the missions and tasks that other systems fly.

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { missionLink, nameOfDrone, UNKNOWN } from "../lib/format.js";
import { t } from "../lib/language.js";
import { every } from "../lib/timing.js";
import { pagedList } from "../lib/pages.js";
import * as ui from "../lib/widgets.js";
import { refreshDrones } from "../state.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Task } from "../types.js" */

/**
 * @typedef {object} Column
 * @property {string} key the field's name in the request that registers an entry
 * @property {string} label
 * @property {"id" | "ids" | "text"} type
 * @property {boolean} [required]
 * @property {string} [placeholder] what an empty id stands for, unless the server picks one
 * @property {(entry: any) => Child} [show]
 */

/**
 * @typedef {object} Register
 * @property {string} name
 * @property {string} title
 * @property {string} loss tells the user what deleting an entry does
 * @property {Column[]} columns
 * @property {Record<string, string>} [filter]
 */

/** @type {Column} */
const NAME = { key: "name", label: t("Name"), type: "text" };
const KEPT = t("It cannot be deleted while a task has it.");
const LOST = t("Its telemetry is deleted too. This cannot be undone.");

/**
 * @param {string} name
 * @returns {Column}
 */
function idOf(name) {
  return { key: `${name}Id`, label: t("Id"), type: "id" };
}

/** @type {Register[]} */
const REGISTERS = [
  { name: "drone", title: t("Drones"), loss: KEPT, columns: [idOf("drone"), NAME] },
  { name: "sensor", title: t("Sensors"), loss: KEPT, columns: [idOf("sensor"), NAME] },
  {
    name: "camera",
    title: t("Cameras"),
    loss: KEPT,
    columns: [idOf("camera"), NAME, { key: "streamUrl", label: t("Stream address"), type: "text" }],
  },
  {
    name: "mission",
    title: t("Missions that others fly"),
    loss: LOST,
    filter: { state: "external" },
    columns: [idOf("mission"), { ...NAME, required: true, show: missionLink }],
  },
  {
    name: "task",
    title: t("Tasks"),
    loss: LOST,
    columns: [
      idOf("task"),
      { key: "missionId", label: t("Mission id"), type: "id", required: true, show: missionLink },
      {
        key: "droneId",
        label: t("Drone id"),
        type: "id",
        placeholder: t("none"),
        show: (/** @type {Task} */ { drone }) => drone && nameOfDrone(drone),
      },
      {
        key: "sensorIds",
        label: t("Sensor ids"),
        type: "ids",
        show: (/** @type {Task} */ { sensors }) =>
          sensors.map(({ sensorId }) => sensorId).join(", "),
      },
      {
        key: "cameraIds",
        label: t("Camera ids"),
        type: "ids",
        show: (/** @type {Task} */ { cameras }) =>
          cameras.map(({ cameraId }) => cameraId).join(", "),
      },
    ],
  },
];

/** @param {Column} column */
function inputFor({ key, type, required, placeholder = t("any") }) {
  if (type === "id") {
    return ui.numberInput(key, {
      min: "1",
      step: "1",
      required,
      placeholder: required ? "" : placeholder,
    });
  }
  return h("input", {
    name: key,
    required,
    ...(type === "ids" && { pattern: "[0-9, ]*", placeholder: "7, 8" }),
  });
}

/**
 * @param {Register} register
 * @param {AbortSignal} signal
 */
function registerSection({ name, title, loss, columns, filter }, signal) {
  /** @param {number} id */
  async function remove(id) {
    if (
      await ui.confirmed(t("Delete number {id} from “{title}”?", { id, title }), loss, t("Delete"))
    ) {
      await send("DELETE", `${name}/${id}`).catch(ui.alarm);
      list.reload();
    }
  }
  /** @param {Record<string, any>} entry */
  function cellsOf(entry) {
    const id = entry[`${name}Id`];
    const action = h(
      "button",
      {
        id: `${name}-${id}`,
        "aria-label": `${t("Delete")}: ${title}, ${id}`,
        onclick: () => remove(id),
      },
      t("Delete"),
    );
    return [
      ...columns.map(({ key, show }) => (show ? show(entry) : entry[key]) || UNKNOWN),
      action,
    ];
  }
  /** @param {HTMLFormElement} form */
  async function add(form) {
    const body = ui.valuesOf(form);
    for (const { key } of columns.filter(({ key, type }) => type === "ids" && body[key])) {
      body[key] = body[key].match(/\d+/g)?.map(Number);
    }
    const { [`${name}Id`]: id } = await send("POST", name, body);
    ui.notify(t("Registered, with the id {id}.", { id }));
    form.reset();
    list.reload();
    refreshDrones();
  }

  const headings = [...columns.map(({ label }) => label), t("Action")];
  const list = pagedList(
    name,
    (entries) =>
      entries.length > 0
        ? ui.table(title, headings, entries.map(cellsOf))
        : ui.hint(t("None yet. Register one here.")),
    { filter },
  );
  const form = ui.form(
    add,
    ui.row(
      ...columns.map((column) => ui.field(column.label, inputFor(column))),
      h("button", {}, t("Register")),
    ),
  );

  form.ariaLabel = title;
  every(5000, list.reload, signal);
  return ui.section(title, list.element, form);
}

/** @param {AbortSignal} signal */
export function registrySections(signal) {
  return REGISTERS.map((register) => registerSection(register, signal));
}
