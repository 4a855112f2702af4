// One mission's page: its map, charts, timeline and tables, which share one time cursor.

import { ApiError } from "../lib/api.js";
import { h, replace, update } from "../lib/dom.js";
import { isUnderWay, nameOfMission } from "../lib/format.js";
import { t } from "../lib/language.js";
import { debounced, throttled } from "../lib/timing.js";
import { attempt, hint, problemLine, section } from "../lib/widgets.js";
import { mapElement } from "../map/map.js";
import { watchMission } from "../state.js";
import { addCharts, loadCharts } from "./charts.js";
import { Cursor, replayBar } from "./cursor.js";
import { eventsOf, heading, measurementsOf, tasksOf, unfinishedOf } from "./details.js";
import { Flights } from "./history.js";
import { addMissionMap } from "./map.js";
import { profileSection } from "./profiles.js";
import { protocolSection } from "./protocol.js";
import { quantitiesOf } from "./quantities.js";
import { getAgain, getNewest, isPartial } from "./results.js";
import { shotSection } from "./shots.js";
import { addTimeline } from "./timeline.js";

/** @import { Mission } from "../types.js" */

const ROWS = 100;
const MAX_CHARTED = 8;
const REFRESH_MS = 2000;
const DETAIL_PERIOD_MS = 30_000;
const LONG_MISSION_MS = 3_600_000;
const DETAIL_GROWTH = 1.1;

/** Once a mission has had no new data for this long, the slower, detailed history is loaded. */
const SETTLED_MS = 4000;

class MissionPage {
  head = h("div", { className: "spread head" });
  problem = problemLine();
  map = mapElement(t("Map of the mission"));
  charts = h("div", { className: "charts" });
  lanes = h("div", {});
  timeline = section(t("Timeline"), this.lanes);
  partial = hint(t("Only the newest readings and shots are shown. The exports have them all."));
  profiles = profileSection();
  protocol = protocolSection();
  results = h("div", {});
  records = h("div", {});
  nothing = h("p", { className: "empty" });

  /** @type {Set<number> | undefined} once the user has chosen */
  chosenTasks;
  /** @type {Map<string, number>} by the table's title, once the user has asked for more */
  rowCounts = new Map();

  /**
   * @param {HTMLElement} root
   * @param {Mission} mission
   * @param {Flights} flights
   * @param {AbortSignal} signal
   */
  constructor(root, mission, flights, signal) {
    this.mission = mission;
    this.flights = flights;
    this.signal = signal;
    this.cursor = new Cursor(signal);
    this.replay = replayBar(this.cursor);
    this.shots = shotSection(mission.missionId, this.cursor);

    const charts = section(t("Charts"), this.nothing, this.charts);
    const tables = h(
      "div",
      { className: "tables" },
      this.results,
      this.protocol.element,
      this.records,
    );
    const sections = [this.profiles.element, this.shots.element, charts, tables];
    const scene = h("div", { className: "scene" }, this.map, this.replay, this.timeline);
    replace(
      root,
      this.head,
      this.problem,
      this.partial,
      h("div", { className: "columns" }, scene, h("div", { className: "findings" }, ...sections)),
    );
    this.redrawMap = addMissionMap(this.map, this, signal);
    this.showTimeline = addTimeline(this.lanes, this.cursor);
    this.showCharts = addCharts(this.charts, this.cursor, (span) => this.loadDetail(span), signal);
  }

  get charted() {
    return (
      this.chosenTasks ??
      new Set(this.mission.tasks.slice(0, MAX_CHARTED).map(({ taskId }) => taskId))
    );
  }

  /** @param {number} taskId */
  toggle(taskId) {
    const chosen = (this.chosenTasks = this.charted);
    chosen[chosen.has(taskId) ? "delete" : "add"](taskId);
    this.show();
  }

  showTables() {
    const { mission, cursor } = this;
    /** @type {import("./details.js").Listing} */
    const listing = {
      countOf: (title) => this.rowCounts.get(title) ?? ROWS,
      more: (title) => {
        this.rowCounts.set(title, 4 * listing.countOf(title));
        this.showTables();
      },
    };
    const tasks = tasksOf(mission, this.charted, (taskId) => this.toggle(taskId), listing);
    /** @param {(HTMLElement | false)[]} sections */
    const inPlaces = (sections) => sections.map((each) => h("div", {}, each));

    this.shots.show(mission, listing);
    update(
      this.results,
      ...inPlaces([measurementsOf(mission, cursor, listing), unfinishedOf(mission, listing)]),
    );
    update(this.records, ...inPlaces([tasks, eventsOf(mission, cursor, listing)]));
  }

  show() {
    const { mission, flights, cursor } = this;
    const hasSamples = flights.tracks.length + flights.sensors.length > 0;
    const advice =
      mission.state === "external"
        ? t(
            "Nothing has been published for its tasks yet. If something has, look for it among the rejected messages under Fleet.",
          )
        : t("No vehicle has flown it.");

    if (this.signal.aborted) {
      return;
    }
    document.title = `${nameOfMission(mission)} · Bandada`;
    update(this.head, ...heading(mission));
    update(this.nothing, advice);
    this.partial.hidden = !isPartial(mission);
    this.nothing.hidden = hasSamples;
    this.replay.hidden = !hasSamples;
    this.timeline.hidden = flights.tracks.length === 0;
    cursor.setSpan(flights.spanWith(mission));
    this.redrawMap();
    this.showTimeline(mission, flights.tracks);
    this.showCharts(
      quantitiesOf(
        flights,
        mission.tasks.filter(({ taskId }) => this.charted.has(taskId)),
      ),
    );
    this.profiles.show(mission);
    this.protocol.show(mission);
    this.showTables();
  }

  /** @param {import("./history.js").Span} [span] */
  async loadDetail(span) {
    this.charts.ariaBusy = "true";
    await attempt(this.problem, () => this.flights.loadDetail(this.mission, span));
    this.charts.ariaBusy = "false";
    this.show();
  }

  async refresh() {
    await attempt(this.problem, async () => {
      this.mission = await getAgain(this.mission, this.signal);
      await this.flights.loadOverview(this.mission);
    });
    this.show();
  }
}

/** @param {import("../main.js").ViewContext} context */
export default async function show({ root, path: [id], signal }) {
  const flights = new Flights(signal);
  const charts = loadCharts();
  /** @type {Mission} */
  let mission;

  root.classList.add("mission");
  try {
    mission = await getNewest(id);
  } catch (failure) {
    if (!(failure instanceof ApiError && failure.status < 500)) {
      throw failure;
    }
    const back = h("a", { href: "#/missions" }, t("See all missions"));
    replace(
      root,
      h("div", { className: "empty" }, h("h1", {}, t("There is no such mission.")), back),
    );
    return;
  }
  await Promise.all([flights.loadOverview(mission), charts]);
  signal.throwIfAborted();

  const page = new MissionPage(root, mission, flights, signal);
  let detailedMs = 0;
  // The detail costs the server a reading of every sample. While a long mission is under way, it is
  // therefore loaded again only after the mission has grown, and the overview shows the rest.
  const loadDetailIfGrown = () => {
    const { start, end } = flights.spanWith(page.mission);
    const isLong = isUnderWay(page.mission) && end - start > LONG_MISSION_MS;
    if (!isLong || end - start > DETAIL_GROWTH * detailedMs) {
      detailedMs = end - start;
      page.loadDetail();
    }
  };
  const loadDetailOnceSettled = debounced(() => signal.aborted || loadDetailIfGrown(), SETTLED_MS);
  const loadDetailNowAndThen = throttled(
    () => signal.aborted || loadDetailIfGrown(),
    DETAIL_PERIOD_MS,
  );
  const refresh = throttled(() => signal.aborted || page.refresh(), REFRESH_MS);
  page.show();
  if (isPartial(mission) && !mission.watch) {
    refresh();
  }
  watchMission(
    mission.missionId,
    () => {
      refresh();
      loadDetailOnceSettled();
      loadDetailNowAndThen();
    },
    signal,
  );
  if (!isUnderWay(mission)) {
    page.loadDetail();
  }
}
