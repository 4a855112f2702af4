// The site's points on the map, coloured by what was measured there.

import { element, span } from "./dom.js";
import { formatReading, formatTime, formatValue } from "./format.js";
import { LayerSet, toLatLng } from "./layer_set.js";

/** @typedef {import("./api.js").Point & { state?: string }} ShownPoint */

const FULL_SUN = 1000; // W/m2
const SHADE_TO_SUN = ["#2c3e70", "#3f6f9e", "#6aa7a5", "#d8cf6b", "#ffc933"];
const MAX_LABELS = 300;
const MAX_IDS = 80; // more would cover the site; a point's tooltip has its id too

/** @param {number} value */
function colourOf(value) {
  const step = Math.floor((value / FULL_SUN) * SHADE_TO_SUN.length);
  return SHADE_TO_SUN[Math.max(0, Math.min(step, SHADE_TO_SUN.length - 1))];
}

/**
 * @param {ShownPoint} point
 * @returns {L.CircleMarkerOptions}
 */
function styleOf(point) {
  const isWanted = point.state === "waiting" || point.state === "assigned";
  return {
    radius: point.last || isWanted ? 8 : 5,
    color: isWanted ? "#c2410c" : "#5b6773",
    weight: isWanted ? 3 : 1,
    dashArray: point.state === "waiting" ? "3 5" : "",
    fillColor: point.last ? colourOf(point.last.value) : "#ffffff",
    fillOpacity: 1,
  };
}

/** @param {ShownPoint} point */
function describe(point) {
  const { last } = point;
  const value = last ? `${formatReading(last)} at ${formatTime(last.time)}` : "not measured";
  return span("", `${point.pointId} · ${point.name}: ${value}`);
}

function legend() {
  const steps = SHADE_TO_SUN.map((colour, index) => {
    const step = span("", String((index * FULL_SUN) / SHADE_TO_SUN.length));
    step.style.borderColor = colour;
    return step;
  });
  const control = new L.Control({ position: "bottomright" });
  control.onAdd = () => element("div", { className: "legend" }, ...steps, "W/m²");
  return control;
}

/**
 * @param {L.Map} map
 * @param {(pointId: number) => void} onClick
 * @returns {(points: ShownPoint[]) => void}
 */
export function addPointLayer(map, onClick) {
  /** @type {LayerSet<ShownPoint, L.CircleMarker>} */
  const dots = new LayerSet(
    map,
    (point) => point.pointId,
    (point) =>
      L.circleMarker(toLatLng(point))
        .bindTooltip("")
        .on("click", () => onClick(point.pointId)),
    (dot, point) =>
      dot.setLatLng(toLatLng(point)).setStyle(styleOf(point)).setTooltipContent(describe(point)),
  );

  /** @type {LayerSet<ShownPoint, L.Marker>} */
  const labels = new LayerSet(
    map,
    (point) => point.pointId,
    (point) => L.marker(toLatLng(point), { interactive: false, keyboard: false }),
    (label, point) => {
      const html = span("", point.last ? formatValue(point.last.value) : "");
      label.setLatLng(toLatLng(point));
      label.setIcon(
        L.divIcon({ html, className: "value-label", iconSize: [48, 16], iconAnchor: [24, -9] }),
      );
    },
  );

  /** @type {LayerSet<ShownPoint, L.Marker>} */
  const ids = new LayerSet(
    map,
    (point) => point.pointId,
    (point) => {
      const icon = L.divIcon({
        html: span("", String(point.pointId)),
        className: "id-label",
        iconAnchor: [-10, 14],
      });
      return L.marker(toLatLng(point), { icon, interactive: false, keyboard: false });
    },
    (label, point) => label.setLatLng(toLatLng(point)),
  );

  legend().addTo(map);
  return (points) => {
    dots.show(points);
    ids.show(points.length <= MAX_IDS ? points : []);
    labels.show(points.filter((point) => point.last).slice(0, MAX_LABELS));
  };
}
