// A map with its tiles, if there are any, and its scale.

import { get, messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";

/** @import { Place, Tiles } from "../types.js" */

const MAX_MARGIN_PX = 45;

/** @type {Promise<{ tiles: Tiles | null }> | undefined} */
let settings;

/**
 * @param {Place} place
 * @returns {L.LatLngTuple}
 */
export function toLatLng({ latitude, longitude }) {
  return [latitude, longitude];
}

/**
 * @param {L.LatLng} latLng
 * @returns {Place} to the centimetre
 */
export function toPlace(latLng) {
  const { lat, lng } = latLng.wrap();
  return { latitude: Number(lat.toFixed(7)), longitude: Number(lng.toFixed(7)) };
}

/**
 * @param {L.Map} map
 * @param {L.ControlPosition} position
 * @param {HTMLElement} element
 */
export function addControl(map, position, element) {
  const control = new L.Control({ position });
  control.onAdd = () => element;
  control.addTo(map);
  L.DomEvent.disableClickPropagation(element);
  return element;
}

/**
 * @param {L.Map} map
 * @param {Tiles} tiles
 */
function addTiles(map, { url, minZoom, maxZoom, attribution }) {
  L.tileLayer(url, {
    minZoom: Math.max(minZoom - 2, 0), // further out, a screen would need hundreds of tiles
    minNativeZoom: minZoom,
    maxNativeZoom: maxZoom,
    maxZoom: map.getMaxZoom(),
  }).addTo(map);
  if (attribution) {
    // A tile file's attribution often contains links. Parsing it gives the plain text safely,
    // because a parsed document runs nothing.
    const credit = new DOMParser().parseFromString(attribution, "text/html").body.textContent;
    addControl(map, "bottomleft", h("div", { className: "map-note" }, credit));
  }
}

/**
 * @param {L.Map} map
 * @param {AbortSignal} signal
 */
async function addBackground(map, signal) {
  try {
    const { tiles } = await (settings ??= get("map"));
    if (tiles && !signal.aborted) {
      addTiles(map, tiles);
    }
  } catch (failure) {
    settings = undefined;
    if (!signal.aborted) {
      const note = t("No map: {problem}", { problem: messageOf(failure) });
      addControl(map, "bottomleft", h("div", { className: "map-note" }, note));
    }
  }
}

/** @param {string} label */
export function mapElement(label) {
  return h("div", { className: "map", role: "region", "aria-label": label });
}

/**
 * @param {HTMLElement} element must already be in the page
 * @param {AbortSignal} signal
 */
export function createMap(element, signal) {
  const map = L.map(element, {
    attributionControl: false,
    zoomControl: false,
    maxZoom: 21,
    zoomSnap: 0.1,
    zoomAnimation: false, // our canvases are repainted, not stretched
    inertia: false,
  }).fitWorld();
  const sizes = new ResizeObserver(() => map.invalidateSize());

  L.control.zoom({ zoomInTitle: t("Zoom in"), zoomOutTitle: t("Zoom out") }).addTo(map);
  L.control.scale({ imperial: false }).addTo(map);
  sizes.observe(element);
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    map.remove();
  });
  addBackground(map, signal);
  return map;
}

/**
 * @param {L.Map} map
 * @param {Place[]} places
 */
export function frame(map, places) {
  const { x, y } = map.getSize();
  const margin = Math.min(Math.min(x, y) / 14, MAX_MARGIN_PX);
  if (places.length > 0) {
    map.fitBounds(places.map(toLatLng), {
      paddingTopLeft: [margin, 1.5 * margin], // the notes are at the top
      paddingBottomRight: [margin, margin],
      maxZoom: 19,
      animate: false,
    });
  }
}

/**
 * Keeps everything in view as more things appear, until the user moves the map. Also adds a button
 * that restores this behaviour.
 * @param {L.Map} map
 * @param {() => Place[]} placesOf
 * @returns {() => void} call this when there may be new things to show
 */
export function keepFramed(map, placesOf) {
  let isTouched = false;
  let framedCount = 0;

  function showAll() {
    const places = placesOf();
    isTouched = false;
    framedCount = places.length;
    frame(map, places);
  }
  for (const type of ["pointerdown", "wheel", "keydown"]) {
    map
      .getContainer()
      .addEventListener(type, () => (isTouched = true), { capture: true, passive: true });
  }
  map.on("resize", () => isTouched || showAll());
  addControl(map, "topleft", h("button", { type: "button", onclick: showAll }, t("Show all")));
  return () => {
    if ((!isTouched || framedCount === 0) && placesOf().length !== framedCount) {
      showAll();
    }
  };
}
