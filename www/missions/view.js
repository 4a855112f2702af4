// The list of missions, or one mission's page.

import { address, get } from "../lib/api.js";
import { h, replace, update } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { t } from "../lib/language.js";
import { debounced } from "../lib/timing.js";
import * as ui from "../lib/widgets.js";
import { hasGround, may, state, watch } from "../state.js";
import { importControls } from "./import.js";

/** @import { MissionSummary } from "../types.js" */

const PAGE = 25;
const STATES = ["queued", "running", "done", "failed", "aborted", "external"];

/** @param {MissionSummary} mission */
function cellsOf(mission) {
  const { requestedAt, measuredAt, pointCount, measuredCount, policy } = mission;
  return [
    format.missionLink(mission),
    format.stateBadge(mission),
    format.formatDateAndTime(requestedAt),
    mission.watch
      ? format.formatProgress(mission)
      : pointCount > 0 && `${measuredCount} / ${pointCount}`,
    measuredAt && !mission.watch && format.formatDuration(measuredAt - requestedAt),
    mission.protocol,
    policy,
  ];
}

/** @param {URLSearchParams} query */
function filterForm(query) {
  const names = format.namesOfStates();
  const drones = [...state.drones.values()];
  const search = h("input", { name: "q", type: "search", value: query.get("q") ?? "" });
  const states = ui.select(
    [
      ["", t("Any")],
      ...STATES.map((each) => /** @type {[string, string]} */ ([each, names[each]])),
    ],
    query.get("state") ?? "",
  );
  const flown = ui.select(
    [
      ["", t("Any")],
      ...drones.map(
        (each) =>
          /** @type {[string, string]} */ ([String(each.droneId), format.nameOfDrone(each)]),
      ),
    ],
    query.get("droneId") ?? "",
  );
  states.name = "state";
  flown.name = "droneId";
  return h(
    "form",
    { className: "row", role: "search", onsubmit: (event) => event.preventDefault() },
    ui.field(t("Name or id"), search),
    ui.field(t("State"), states),
    ui.field(t("Drone"), flown),
  );
}

/** @param {boolean} isFiltered */
function nothingFound(isFiltered) {
  const next = hasGround()
    ? h("a", { href: "#/live" }, t("Choose some points, and send."))
    : h("a", { href: "#/fleet" }, t("Register one under Fleet."));
  return isFiltered
    ? h("p", { className: "empty" }, t("No mission matches. Try fewer filters."))
    : h("p", { className: "empty" }, `${t("No missions yet.")} `, next);
}

/** @param {import("../main.js").ViewContext} context */
function showList({ root, query, signal }) {
  const filters = filterForm(query);
  const results = h("div", {}, ui.loading());
  const cursors = [query.get("cursor") ?? ""]; // the cursors of the pages that led here
  let generation = 0;

  /** @param {string} [next] the next page's cursor; without it, goes back a page */
  function turnPage(next) {
    if (next) {
      cursors.push(next);
    } else if (cursors.pop() && cursors.length === 0) {
      cursors.push("");
    }
    load();
  }

  async function load() {
    const asked = ++generation;
    const values = ui.valuesOf(filters);
    const q = values.q?.replace(/^(mission|misión) (?=\d+$)/i, ""); // the list shows "Mission 7"
    const wanted = { ...values, q, cursor: cursors.at(-1) };
    const headings = [
      t("Mission"),
      t("State"),
      t("Requested"),
      t("Progress"),
      t("Measured in"),
      t("Protocol"),
      t("Policy"),
    ];
    history.replaceState(null, "", address("#/missions", wanted));
    try {
      const { missions, next } = await get(address("mission", { ...wanted, limit: PAGE }));
      const pager = ui.row(
        h("button", { disabled: !wanted.cursor, onclick: () => turnPage() }, t("Newer")),
        h("button", { disabled: !next, onclick: () => turnPage(next) }, t("Older")),
      );
      const list =
        missions.length > 0
          ? ui.table(t("Missions"), headings, missions.map(cellsOf))
          : nothingFound(Object.values(wanted).some(Boolean));
      if (asked === generation) {
        update(results, list, (next || wanted.cursor) && pager);
      }
    } catch (failure) {
      update(results, ui.failed(failure, load));
    }
  }

  filters.oninput = debounced(() => {
    cursors.splice(0, cursors.length, "");
    return signal.aborted || load();
  }, 200);
  root.classList.add("page");
  replace(
    root,
    h("h1", {}, t("Missions")),
    may("operator") && importControls(root, signal),
    filters,
    results,
  );
  // A search reads the name of every mission, so it is not repeated each time that a mission changes.
  watch(["missions"], () => (generation > 0 && ui.valuesOf(filters).q) || load(), signal);
}

/** @param {import("../main.js").ViewContext} context */
export default async function show(context) {
  return context.path[0] ? (await import("./mission.js")).default(context) : showList(context);
}
