// What lies under the points: the map's tiles, if there are any, and the site's areas and pads.

import { element, span } from "./dom.js";
import { toLatLng } from "./layer_set.js";

/** @import { Area, Pad, Place, Site, Tiles } from "./api.js" */

/** @type {Record<Area["kind"], L.PathOptions & { label: string }>} */
const STYLES = {
  area: { label: "Area", color: "#5b6773", weight: 1, fillOpacity: 0.08 },
  fence: { label: "Fence", color: "#17456e", weight: 3, dashArray: "10 6", fill: false },
  "keep-out": { label: "Keep out", color: "#b42318", weight: 2, fillOpacity: 0.22 },
};

/** @param {Area} area */
function shapeOf(area) {
  const style = { ...STYLES[area.kind], pane: "site" };
  if (area.corners) {
    const rings = [area.corners, ...(area.holes ?? [])];
    return L.polygon(
      rings.map((ring) => ring.map(toLatLng)),
      style,
    );
  }
  return L.circle(toLatLng(area), { ...style, radius: area.radius });
}

/** @param {Area} area */
function drawArea(area) {
  const top = area.top && area.kind === "keep-out" ? `, up to ${area.top} m` : "";
  const label = span("", `${STYLES[area.kind].label}: ${area.name}${top}`);
  return shapeOf(area).bindTooltip(label, { sticky: true });
}

/** @param {Pad} pad */
function drawPad(pad) {
  const style = { radius: 14, color: "#17456e", weight: 1, dashArray: "3 3", pane: "site" };
  return L.circleMarker(toLatLng(pad), style).bindTooltip(span("", `Pad ${pad.padId}`));
}

/**
 * Places that take in the whole of an area.
 * @param {Area} area
 * @returns {Place[]}
 */
export function extentOf(area) {
  if (area.corners) {
    return area.corners;
  }
  const bounds = L.latLng(toLatLng(area)).toBounds(2 * area.radius);
  return [bounds.getSouthWest(), bounds.getNorthEast()].map(({ lat, lng }) => ({
    latitude: lat,
    longitude: lng,
  }));
}

/**
 * @param {L.Map} map
 * @returns {(site: Site) => void}
 */
export function addSiteLayer(map) {
  const layers = L.layerGroup().addTo(map);
  let drawn = "";

  map.createPane("site").style.zIndex = "350"; // between tiles and points
  return ({ areas, pads }) => {
    const wanted = JSON.stringify([areas, pads]);
    if (wanted !== drawn) {
      drawn = wanted;
      layers.clearLayers();
      [...areas.map(drawArea), ...pads.map(drawPad)].forEach((layer) => layers.addLayer(layer));
    }
  };
}

/**
 * @param {L.Map} map
 * @param {string} text
 */
export function showMapNote(map, text) {
  const control = new L.Control({ position: "topright" });
  control.onAdd = () => element("div", { className: "map-note" }, text);
  control.addTo(map);
}

/**
 * @param {L.Map} map
 * @param {Tiles} tiles
 */
export function addTiles(map, { url, minZoom, maxZoom, attribution }) {
  // Further out than this, a screen would need hundreds of the smallest-scale tiles.
  const farthest = Math.max(minZoom - 2, 0);
  L.tileLayer(url, {
    minZoom: farthest,
    minNativeZoom: minZoom,
    maxNativeZoom: maxZoom,
    maxZoom: map.getMaxZoom(),
  }).addTo(map);
  if (attribution) {
    // A file's credit often has links. A parsed document is inert, and gives their words.
    const credit = new DOMParser().parseFromString(attribution, "text/html");
    showMapNote(map, credit.body.textContent ?? "");
  }
}
