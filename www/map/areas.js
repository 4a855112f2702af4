// The site's areas and pads on the map.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { toLatLng, toPlace } from "./map.js";

/** @import { Area, Circle, Layout, Pad, Place, Polygon } from "../types.js" */

const MAX_NAMED = 20;

/** @returns {Record<Area["kind"], string>} */
export function namesOfKinds() {
  return { area: t("Area"), fence: t("Fence"), "keep-out": t("Keep-out area") };
}

/** @param {Area} area */
export function describeArea({ kind, name, top }) {
  const reach = top && kind === "keep-out" ? `, ${t("up to {top} m", { top })}` : "";
  return `${namesOfKinds()[kind]}: ${name}${reach}`;
}

/**
 * Places whose bounding box contains the whole area.
 * @param {Area} area
 * @returns {Place[]}
 */
export function extentOf(area) {
  if (area.corners) {
    return area.corners;
  }
  const bounds = L.latLng(toLatLng(area)).toBounds(2 * area.radius);
  return [bounds.getSouthWest(), bounds.getNorthEast()].map(toPlace);
}

/**
 * @param {Polygon | Circle} area
 * @param {L.PathOptions} options
 */
export function shapeOf(area, options) {
  if (area.corners) {
    return L.polygon(
      [area.corners, ...(area.holes ?? [])].map((ring) => ring.map(toLatLng)),
      options,
    );
  }
  return L.circle(toLatLng(area), { ...options, radius: area.radius });
}

/**
 * @param {Place} place
 * @param {string} className
 * @param {string} text
 */
function label(place, className, text) {
  const icon = L.divIcon({ html: h("span", {}, text), className, iconSize: [0, 0] });
  return L.marker(toLatLng(place), {
    icon,
    interactive: false,
    keyboard: false,
    zIndexOffset: -1000,
  });
}

/** @param {Area} area */
function nameOver(area) {
  const [northmost] = [...extentOf(area)].sort((a, b) => b.latitude - a.latitude);
  const place = area.corners ? northmost : { ...northmost, longitude: area.longitude };
  return label(place, `area-name ${area.kind}`, describeArea(area));
}

/**
 * @param {L.Map} map
 * @param {string} [className] marks areas that are only proposed
 * @returns {(layout: Layout) => void}
 */
export function addAreas(map, className = "") {
  const layers = L.layerGroup().addTo(map);
  let drawn = "";

  return ({ areas, pads, flownZones }) => {
    const wanted = JSON.stringify([areas, pads, flownZones]);
    const keepOutCount = areas.filter(({ kind }) => kind === "keep-out").length;
    const counts = { fence: 0, "keep-out": keepOutCount, area: areas.length };
    if (wanted === drawn) {
      return;
    }
    drawn = wanted;
    layers.clearLayers();
    for (const zone of flownZones?.filter(({ asDrawn }) => !asDrawn) ?? []) {
      layers.addLayer(shapeOf(zone, { className: `flown ${zone.kind}`, interactive: false }));
    }
    for (const area of areas) {
      layers.addLayer(
        shapeOf(area, { className: `area ${area.kind} ${className}`, interactive: false }),
      );
      if (counts[area.kind] <= MAX_NAMED) {
        layers.addLayer(nameOver(area));
      }
    }
    pads.forEach((/** @type {Pad} */ pad) => layers.addLayer(label(pad, "pad", `H${pad.padId}`)));
  };
}
