// The request form: choosing points, previewing their routes, and requesting the mission.

import { get, send } from "../lib/api.js";
import { h, replace, update } from "../lib/dom.js";
import { formatDuration, formatWhole, missionLink, nameOfDrone } from "../lib/format.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { addBoxTool } from "../map/box.js";
import { addLines, linesOfTrial } from "../map/lines.js";
import { toLatLng } from "../map/map.js";
import { describeConditions, describePoint, describeVehicle } from "../scenario.js";
import { refreshMissions, state, vehicles } from "../state.js";
import { selection } from "./map.js";

/** @import { Line } from "../map/lines.js" */
/** @import { Trial } from "../types.js" */

const LONGEST_RANGE = 5000;
const SWARM = "swarm";

/**
 * Parses text such as "1, 4-7 B2", which lists ids, ranges of ids, and names.
 * @param {string} text
 */
function parsePoints(text) {
  /** @param {string} word */
  const named = (word) =>
    [...state.points.values()].find(({ name }) => name.toLowerCase() === word.toLowerCase())
      ?.pointId;
  return text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .flatMap((word) => {
      const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
      const length = Number(last) - Number(first) + 1;
      if (length >= 1 && length <= LONGEST_RANGE) {
        return Array.from({ length }, (_, index) => Number(first) + index);
      }
      const id = named(word);
      if (!id) {
        throw new Error(
          t("“{word}” is not a point's id or name, or a range such as 4-7.", { word }),
        );
      }
      return id;
    });
}

/** @param {Set<number>} ids */
function listPoints(ids) {
  /** @type {[number, number][]} */
  const runs = [];
  for (const id of ids) {
    const run = runs.at(-1);
    if (run?.[1] === id - 1) {
      run[1] = id;
    } else {
      runs.push([id, id]);
    }
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(" ");
}

function options() {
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
      ui.field(t("Height (m)"), ui.numberInput("height")),
      ui.field(t("Dwell (s)"), ui.numberInput("dwell", { placeholder: "10" })),
      ui.field(t("Priority"), ui.numberInput("priority", { placeholder: "0" })),
      ui.field(t("Deadline (s)"), ui.numberInput("deadline")),
      ui.field(t("Repeat every (s)"), ui.numberInput("every")),
      ui.field(t("Stay airborne (s)"), ui.numberInput("linger")),
    ),
  );
}

/**
 * Runs a trial of one round of the points, as if the fleet had nothing else to do.
 * @param {number[]} ids
 * @param {Record<string, any>} terms
 */
async function runTrial(ids, { policy, every, dwell, height }) {
  const usable = vehicles()
    .filter(({ hindrance, position }) => !hindrance && position)
    .map(describeVehicle);
  const points = [...new Set(ids)].map((id) => {
    const point = state.points.get(id);
    if (!point) {
      throw new Error(t("The site has no point {id}.", { id }));
    }
    return { ...describePoint(point), ...(height && { height }) };
  });
  if (usable.length === 0) {
    throw new Error(t("No vehicle can fly now. Its card says why."));
  }
  const chosen = policy || state.settings.assign;
  const usual = every ? "freshest" : "fastest";
  const policies = [chosen && chosen !== SWARM ? chosen : usual];
  const scenario = { vehicles: usable, points, dwell, policies, ...describeConditions() };
  /** @type {Trial} */
  const trial = (await send("POST", "trial", scenario)).trials[0];
  if (trial.error) {
    throw new Error(trial.error.message);
  }
  return { trial, lines: linesOfTrial(trial, usable, (id) => state.points.get(id)) };
}

/** @param {Trial} trial */
function describePlan({ makespan, distance, routes }) {
  const summary = t("Measured in about {time}, over {distance}.", {
    time: formatDuration(1000 * makespan),
    distance: formatWhole(distance, "m"),
  });
  const shares = routes
    .filter(({ points }) => points.length > 0)
    .map(({ vehicle, points }) =>
      h(
        "li",
        {},
        `${nameOfDrone(state.drones.get(vehicle) ?? { droneId: vehicle })}: ${points.join(", ")}`,
      ),
    );
  const caveat = ui.hint(
    state.underWay.length > 0 && `${t("That time starts when the earlier missions are done.")} `,
    t("The lines show the order, and not the detours."),
    vehicles().some(({ sharedHeight }) => sharedHeight) &&
      ` ${t("A swarm would share the points out for itself.")}`,
  );
  return [h("p", {}, h("strong", {}, summary)), caveat, h("ul", { className: "hint" }, ...shares)];
}

/**
 * @param {ReturnType<typeof import("./map.js").createLiveMap>} liveMap
 * @param {AbortSignal} signal
 */
export function requestForm({ map, points }, signal) {
  const input = h("input", {
    required: true,
    autocomplete: "off",
    placeholder: "1 2 5-8",
    value: listPoints(selection),
  });
  const plan = h("div", { className: "plan", role: "status" });
  /** @type {Line[]} */
  let lines = [];
  const problem = ui.problemLine();
  let generation = 0;
  let idempotencyKey = "";
  const redrawPlan = addLines(map, () => lines, 430);

  function noteChange() {
    generation++;
    idempotencyKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
    lines = [];
    replace(plan);
    redrawPlan();
    points.redraw();
  }
  function showSelection() {
    input.value = listPoints(selection);
    noteChange();
  }
  function clear() {
    selection.clear();
    showSelection();
  }
  async function preview() {
    if (!form.reportValidity()) {
      return;
    }
    const asked = generation;
    update(plan, ui.hint(t("Planning…")));
    const result = await ui.attempt(problem, async () =>
      runTrial(parsePoints(input.value), ui.valuesOf(form)),
    );
    if (asked === generation && !signal.aborted) {
      lines = result?.lines ?? [];
      replace(plan, ...(result ? describePlan(result.trial) : []));
      redrawPlan();
    }
  }
  async function submit() {
    const request = { ...ui.valuesOf(form), points: parsePoints(input.value), idempotencyKey };
    ui.notify(`${t("Requested:")} `, missionLink(await send("POST", "mission", request)));
    form.reset(); // otherwise the next request would inherit hidden options
    clear();
    refreshMissions();
  }

  const setBoxing = addBoxTool(map, (bounds) => {
    [...state.points.values()]
      .filter((point) => bounds.contains(toLatLng(point)))
      .forEach(({ pointId }) => selection.add(pointId));
    showSelection();
    toggleBoxing();
  });
  const boxButton = h(
    "button",
    { type: "button", "aria-pressed": false, onclick: toggleBoxing },
    t("Select an area"),
  );
  function toggleBoxing() {
    const isOn = boxButton.ariaPressed !== "true";
    boxButton.ariaPressed = String(isOn);
    setBoxing(isOn);
  }

  const form = ui.form(
    submit,
    ui.field(t("Point ids, or click the map"), input),
    ui.row(
      boxButton,
      ui.button(t("Clear"), clear),
      ui.button(t("Preview"), preview),
      h("button", { className: "primary" }, t("Send")),
    ),
    options(),
    plan,
    problem,
  );

  form.oninput = () => {
    selection.clear();
    try {
      parsePoints(input.value).forEach((id) => selection.add(id));
    } catch {
      // The user is still typing the list.
    }
    noteChange();
  };
  map.on("click", (/** @type {L.LeafletMouseEvent} */ event) => {
    const id = points.pointAt(event)?.pointId ?? 0;
    if (state.points.has(id) && form.offsetParent) {
      selection[selection.has(id) ? "delete" : "add"](id);
      showSelection();
    }
  });
  noteChange();
  return ui.section(t("Measure"), form);
}
