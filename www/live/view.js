// The live view: the fleet and its missions as they are now.

import { missionCommands } from "../commands.js";
import { h, replace, update } from "../lib/dom.js";
import {
  formatAge,
  formatEstimate,
  formatProgress,
  formatValue,
  missionLink,
  nameOfDrone,
  nameOfPoint,
  stateBadge,
} from "../lib/format.js";
import { t } from "../lib/language.js";
import { hint, serverText, section, table } from "../lib/widgets.js";
import { mapElement } from "../map/map.js";
import { terrainReminder } from "../site/terrain.js";
import { hasGround, may, now, state, vehiclesOf, watch } from "../state.js";
import { showCards } from "./cards.js";
import { createLiveMap, shownPoints } from "./map.js";
import { padOpener } from "./pad.js";
import { requestForm } from "./request/form.js";
import { watchForm } from "./request/watch.js";

/** @import { Field, Mission, MissionSummary } from "../types.js" */

const MAX_LISTED = 30;

/** @param {MissionSummary & Partial<Mission>} mission */
function missionRow(mission) {
  const { measuredCount, pointCount, events } = mission;
  const progress = formatProgress(mission);
  const flownBy = vehiclesOf(mission).map(nameOfDrone).join(", ") || t("no vehicle at present");
  return h(
    "li",
    { id: `live-mission-${mission.missionId}` },
    h("div", { className: "spread" }, missionLink(mission), stateBadge(mission)),
    events && hint([mission.protocol, flownBy].filter(Boolean).join(" · ")),
    events &&
      !mission.watch &&
      h("progress", { max: pointCount, value: measuredCount, "aria-label": progress }),
    pointCount > 0 &&
      h("div", { className: "spread" }, hint(progress), missionCommands(mission, "live")),
    events?.[0] && hint(serverText(events[events.length - 1].message)),
  );
}

/** @param {HTMLElement} list */
function showMissions(list) {
  const followed = new Set(state.underWay.map(({ missionId }) => missionId));
  const missions = [
    ...state.underWay,
    ...state.recent.filter(({ missionId }) => !followed.has(missionId)),
  ];
  const next = hasGround() ? t("Choose some points, and send.") : t("Register one under Fleet.");
  update(
    list,
    missions.length > 0
      ? h("ul", { className: "rows" }, ...missions.map(missionRow))
      : hint(`${t("No missions yet.")} ${next}`),
  );
}

/**
 * Lists the points that the map shows, for users who cannot see the map.
 * @param {HTMLElement} list
 * @param {Field | undefined} field
 */
function showPoints(list, field) {
  const estimates = new Map(field?.points.map((each) => [each.pointId, each]));
  const points = shownPoints()
    .filter(({ pointId, state, last }) => state || last || estimates.has(pointId))
    .sort(
      (a, b) =>
        Number(Boolean(b.state)) - Number(Boolean(a.state)) ||
        (b.last?.time ?? 0) - (a.last?.time ?? 0),
    );
  const hasMeasured = points.some(({ last }) => last);
  const rows = points.slice(0, MAX_LISTED).map((point) => {
    const { state, last } = point;
    const estimate = estimates.get(point.pointId);
    return [
      h("span", {}, `${nameOfPoint(point)} `, state && stateBadge({ state })),
      last &&
        h(
          "div",
          {},
          formatValue(last),
          hint(t("{age} ago", { age: formatAge(now() - last.time) })),
        ),
      estimate && formatEstimate({ ...estimate, unit: field?.unit }),
    ];
  });
  const headings = [t("Point"), t("Measured"), field?.ahead ? t("Forecast") : t("Estimated")];
  /** @type {<Cell>(cells: Cell[]) => Cell[]} */
  const inUse = (cells) => cells.filter((_, column) => column !== 1 || hasMeasured);
  list.hidden = rows.length === 0;
  update(
    list,
    section(
      t("Points"),
      table(t("Points"), inUse(headings), rows.map(inUse)),
      points.length > rows.length &&
        hint(t("The first {count} are shown.", { count: rows.length })),
    ),
  );
}

/** @param {import("../main.js").ViewContext} context */
export default function show({ root, signal }) {
  const [pad, request, cards, missions, points] = [0, 1, 2, 3, 4].map(() => h("div", {}));
  const element = mapElement(t("Map of the site"));
  const title = h("h1", { className: "unseen" }, t("Live"));

  root.classList.add("beside-map");
  replace(
    root,
    h(
      "div",
      { className: "panel" },
      title,
      pad,
      terrainReminder(signal),
      request,
      section(t("Vehicles"), cards),
      section(t("Missions"), missions),
      points,
    ),
    h("div", { className: "stage" }, h("div", { className: "maps" }, element)),
  );
  const liveMap = createLiveMap(element, signal);
  request.append(watchForm(signal), requestForm(liveMap, signal));
  watch(["server"], () => (request.hidden = !hasGround() || !may("operator")), signal);
  showCards(cards, liveMap.map, padOpener(pad, signal), signal);
  watch(["missions", "drones"], () => showMissions(missions), signal);
  // The estimate follows the missions and the points too.
  liveMap.estimate.follow(() => showPoints(points, liveMap.estimate.field));
}
