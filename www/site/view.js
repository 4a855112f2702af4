// The site view: importing a site from a file, and drawing it on the map.

import { send } from "../lib/api.js";
import { h, replace, update } from "../lib/dom.js";
import { formatPlace, nameOfPoint } from "../lib/format.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { droneMarkers } from "../live/map.js";
import { addAreas, describeArea, extentOf } from "../map/areas.js";
import { createMap, frame, keepFramed, mapElement, toLatLng } from "../map/map.js";
import { addPoints } from "../map/points.js";
import { addRelief } from "../map/relief.js";
import { addVehicles } from "../map/vehicles.js";
import { may, refreshSite, state, vehicles, watch } from "../state.js";
import { Editor } from "./editor.js";
import { importSection, Proposal } from "./import.js";
import { terrainSection } from "./terrain.js";

/** @import { Area, Pad, Place, Point } from "../types.js" */

const MAX_LISTED = 40;
const TOUCH_PX = 14;
const EXPORT_FORMATS = { geojson: "GeoJSON", kml: "KML", csv: "CSV", plan: "QGroundControl" };

/** @param {Editor} editor */
function drawingButtons(editor) {
  const nextPadId = () => Math.max(0, ...state.site.pads.map(({ padId }) => padId)) + 1;
  return ui.row(
    ui.button(t("Point"), () => editor.open("point", {})),
    ui.button(t("Pad"), () => editor.open("pad", {}, { padId: nextPadId() })),
    ui.button(t("Fence"), () => editor.open("area", {}, { kind: "fence", corners: [] })),
    ui.button(t("Keep-out area"), () => editor.open("area", {}, { kind: "keep-out", corners: [] })),
    ui.button(t("Keep-out circle"), () =>
      editor.open("area", {}, { kind: "keep-out", radius: 20 }),
    ),
  );
}

/**
 * @param {HTMLElement} list
 * @param {string} search
 * @param {(kind: import("./editor.js").Kind, part: Area | Pad | Point, places: Place[]) => void} choose
 */
function showParts(list, search, choose) {
  const { areas, pads } = state.site;
  const parts = [
    ...areas.map((area) => ({
      label: describeArea(area),
      pick: () => choose("area", area, extentOf(area)),
    })),
    ...pads.map((pad) => ({
      label: t("Pad {id}", { id: pad.padId }),
      pick: () => choose("pad", pad, [pad]),
    })),
    ...[...state.points.values()].map((point) => ({
      label: nameOfPoint(point),
      at: point,
      pick: () => choose("point", point, [point]),
    })),
  ].filter(({ label }) => label.toLowerCase().includes(search.toLowerCase()));
  const items = parts
    .slice(0, MAX_LISTED)
    .map((part) =>
      h(
        "li",
        { className: "spread" },
        ui.button(part.label, part.pick, "plain"),
        "at" in part && ui.hint(formatPlace(/** @type {Point} */ (part.at))),
      ),
    );
  update(
    list,
    Boolean(state.site.flownZones) &&
      ui.hint(
        t(
          "An autopilot cannot take these shapes as they are, so vehicles fly by the simpler thin outlines on the map.",
        ),
      ),
    h("ul", { className: "parts" }, ...items),
    parts.length === 0 &&
      ui.hint(
        search
          ? t("Nothing has that name.")
          : t("The site is empty. Import a file, or add a point."),
      ),
    parts.length > MAX_LISTED &&
      ui.hint(t("{count} more are not shown.", { count: parts.length - MAX_LISTED })),
  );
}

/** @param {AbortSignal} signal */
function elevationForm(signal) {
  const input = ui.numberInput("elevation");
  watch(["site"], () => (input.defaultValue = String(state.site.elevation ?? "")), signal);
  return ui.form(
    async (form) => {
      await send("PATCH", "site", { elevation: null, ...ui.valuesOf(form) });
      ui.notify(t("Saved."));
      input.defaultValue = input.value;
      form.reset(); // so that the form shows the server's value again
      refreshSite();
    },
    ui.row(
      ui.field(t("Elevation above sea level (m)"), input),
      h(
        "button",
        { "aria-label": `${t("Save")}: ${t("Elevation above sea level (m)")}` },
        t("Save"),
      ),
    ),
  );
}

function exportLinks() {
  const links = Object.entries(EXPORT_FORMATS).map(([format, name]) =>
    h("a", { className: "button", href: `site/export?format=${format}`, download: "" }, name),
  );
  return ui.section(t("Export"), ui.row(...links));
}

/**
 * The smallest area whose bounding box contains the place.
 * @param {L.LatLng} place
 */
function areaAt(place) {
  return state.site.areas
    .map((area) => ({ area, bounds: L.latLngBounds(extentOf(area).map(toLatLng)) }))
    .filter(({ bounds }) => bounds.contains(place))
    .map(({ area, bounds }) => ({
      area,
      size: bounds.getSouthWest().distanceTo(bounds.getNorthEast()),
    }))
    .sort((a, b) => a.size - b.size)[0]?.area;
}

/** @param {import("../main.js").ViewContext} context */
export default function show({ root, signal }) {
  const element = mapElement(t("Map of the site"));
  const [task, list] = [h("div", { className: "task" }), h("div", {})];
  const search = h("input", { type: "search" });
  const panel = h("div", { className: "panel" }, h("h1", { className: "unseen" }, t("Site")), task);

  root.classList.add("beside-map");
  replace(root, panel, element);

  const map = createMap(element, signal);
  const showAreas = addAreas(map);
  const showVehicles = addVehicles(map);
  const proposal = new Proposal(map, task, () => points.redraw());
  const editor = new Editor(map, task, proposal);
  const points = addPoints(map, () => ({
    points: [
      ...[...state.points.values()].map((point) => ({ ...point, last: undefined })),
      ...proposal.points,
    ],
  }));
  const reframe = keepFramed(map, () => [
    ...state.points.values(),
    ...state.site.areas.flatMap(extentOf),
    ...state.site.pads,
    ...vehicles().flatMap(({ pad }) => pad ?? []),
  ]);
  const listParts = () =>
    showParts(list, search.value, (kind, part, places) => {
      if (!map.getBounds().contains(L.latLngBounds(places.map(toLatLng)))) {
        frame(map, places);
      }
      editor.open(kind, part);
    });

  addRelief(map, signal);
  search.oninput = listParts;
  watch(["positions", "drones"], () => showVehicles(droneMarkers()), signal);
  panel.append(
    ...(may("operator")
      ? [importSection(root, proposal), ui.section(t("Add"), drawingButtons(editor))]
      : []),
    terrainSection(signal),
    ui.section(
      t("What it has"),
      ui.field(t("Find by name"), search),
      list,
      may("operator") && elevationForm(signal),
    ),
    exportLinks(),
  );
  map.on("click", (/** @type {L.LeafletMouseEvent} */ event) => {
    const point = state.points.get(points.pointAt(event)?.pointId ?? 0);
    const pad = state.site.pads.find(
      (each) =>
        map.latLngToContainerPoint(toLatLng(each)).distanceTo(event.containerPoint) < TOUCH_PX,
    );
    const area = areaAt(event.latlng);
    if (editor.takeClick(event.latlng) || proposal.isOpen) {
      return;
    }
    if (point) {
      editor.open("point", point);
    } else if (pad) {
      editor.open("pad", pad);
    } else if (area) {
      editor.open("area", area);
    }
  });
  watch(
    ["site", "points"],
    () => {
      showAreas(state.site);
      points.redraw();
      listParts();
      reframe();
    },
    signal,
  );
}
