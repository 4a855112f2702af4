// The request form's choice of work: points, paths or areas. Only the kind on show is requested.

import { colour, h, replace, update } from "../../lib/dom.js";
import { t } from "../../lib/language.js";
import * as ui from "../../lib/widgets.js";
import { describeArea, shapeOf } from "../../map/areas.js";
import { addBoxTool } from "../../map/box.js";
import { addCanvas } from "../../map/canvas.js";
import { toLatLng, toPlace } from "../../map/map.js";
import { state, watch } from "../../state.js";
import { selection } from "../map.js";
import { listIds, parseIds, parsePaths } from "./places.js";

/** @typedef {ReturnType<typeof import("../map.js").createLiveMap>} LiveMap */

/**
 * @typedef {object} Picker
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => unknown} value the request's field; throws if the text cannot be read
 * @property {() => void} clear
 * @property {(isShown: boolean) => void} draw marks the choice on the map, or removes the marks
 * @property {(event: L.LeafletMouseEvent) => void} [click]
 */

/**
 * What a list means so far, or nothing while the user is in the middle of a word.
 * @template Entry
 * @param {() => Entry[]} parse
 */
function whileTyping(parse) {
  try {
    return parse();
  } catch {
    return [];
  }
}

/**
 * @param {LiveMap} liveMap
 * @param {() => void} onChange
 * @returns {Picker}
 */
function pointPicker({ map, points }, onChange) {
  const input = h("input", {
    required: true,
    autocomplete: "off",
    placeholder: "1 2 5-8",
    value: listIds(selection),
  });
  const isAll = () => input.value.trim().toLowerCase() === "all";
  const boxButton = h("button", { type: "button", "aria-pressed": false }, t("Select an area"));
  const setBoxing = addBoxTool(map, (bounds) => {
    const inside = [...state.points.values()].filter((point) => bounds.contains(toLatLng(point)));
    offerBox(false);
    type(listIds(new Set([...selection, ...inside.map(({ pointId }) => pointId)])));
  });

  /** @param {boolean} isOn */
  function offerBox(isOn) {
    boxButton.ariaPressed = String(isOn);
    setBoxing(isOn);
  }
  /** @param {string} text */
  function type(text) {
    input.value = text;
    onChange();
  }

  boxButton.onclick = () => offerBox(boxButton.ariaPressed !== "true");
  return {
    title: t("Points"),
    element: h(
      "div",
      {},
      ui.field(t("Point ids, or click the map"), input),
      ui.row(
        boxButton,
        ui.button(t("All points"), () => type("all")),
      ),
    ),
    value: () => (isAll() ? "all" : parseIds(input.value)),
    clear: () => (input.value = ""),
    draw(isShown) {
      const ids = isAll() ? [...state.points.keys()] : whileTyping(() => parseIds(input.value));
      selection.clear();
      if (isShown) {
        ids.forEach((id) => selection.add(id));
      } else {
        offerBox(false);
      }
      points.redraw();
    },
    click(event) {
      const id = points.pointAt(event)?.pointId ?? 0;
      if (state.points.has(id)) {
        selection[selection.has(id) ? "delete" : "add"](id);
        type(listIds(selection));
      }
    },
  };
}

/**
 * @param {LiveMap} liveMap
 * @param {() => void} onChange
 * @returns {Picker}
 */
function pathPicker({ map, points }, onChange) {
  const input = h("textarea", { required: true, rows: 2, placeholder: "1 6 37.0955,-2.3595" });
  let isDrawn = false;
  const repaint = addCanvas(map, 425, ({ context, at }) => {
    Object.assign(context, {
      strokeStyle: colour("--accent"),
      fillStyle: colour("--paper"),
      lineWidth: 2.5,
    });
    for (const path of isDrawn ? whileTyping(() => parsePaths(input.value)) : []) {
      const corners = path
        .flatMap((place) => (typeof place === "number" ? (state.points.get(place) ?? []) : place))
        .map(at);
      context.beginPath();
      corners.forEach(({ x, y }) => context.lineTo(x, y));
      context.stroke();
      for (const { x, y } of corners) {
        context.beginPath();
        context.arc(x, y, 4, 0, 2 * Math.PI);
        context.fill();
        context.stroke();
      }
    }
  });

  /** @param {string} text */
  function type(text) {
    input.value = text;
    input.scrollTop = input.scrollHeight;
    onChange();
  }

  return {
    title: t("Paths"),
    element: h(
      "div",
      {},
      ui.field(t("Places along the path, or click the map"), input),
      ui.row(
        ui.button(t("Undo"), () => type(input.value.replace(/\S*\s*$/, ""))),
        ui.button(t("Another path"), () => type(`${input.value.trim()}\n`.trimStart())),
      ),
    ),
    value: () => parsePaths(input.value),
    clear: () => (input.value = ""),
    draw(isShown) {
      isDrawn = isShown;
      map.getContainer().classList.toggle("drawing", isShown);
      repaint();
    },
    click(event) {
      const id = points.pointAt(event)?.pointId ?? 0;
      const { latitude, longitude } = toPlace(event.latlng);
      const word = state.points.has(id) ? id : `${latitude.toFixed(6)},${longitude.toFixed(6)}`;
      type(`${input.value.replace(/(\S)$/, "$1 ")}${word}`);
    },
  };
}

/**
 * @param {LiveMap} liveMap
 * @param {AbortSignal} signal
 * @returns {Picker}
 */
function areaPicker({ map }, signal) {
  const element = h("div", { className: "choices", role: "group", "aria-label": t("Areas") });
  const shapes = L.layerGroup().addTo(map);
  /** @type {Set<number>} */
  const ticked = new Set();
  const offered = () => state.site.areas.filter(({ kind }) => kind !== "keep-out");
  const chosen = () => offered().filter(({ areaId }) => ticked.has(areaId));

  function list() {
    const boxes = offered().map((area) => {
      const box = h("input", { type: "checkbox", checked: ticked.has(area.areaId) });
      box.oninput = () => ticked[box.checked ? "add" : "delete"](area.areaId);
      return h("label", {}, box, describeArea(area));
    });
    const link = h("a", { href: "#/site" }, t("Draw one under Site."));
    replace(
      element,
      ...boxes,
      boxes.length === 0 && ui.hint(`${t("The site has no areas.")} `, link),
    );
  }

  watch(["site"], list, signal);
  return {
    title: t("Areas"),
    element,
    value() {
      if (chosen().length === 0) {
        throw new Error(t("Choose at least one area."));
      }
      return chosen().map(({ areaId }) => areaId);
    },
    clear() {
      ticked.clear();
      list();
    },
    draw(isShown) {
      shapes.clearLayers();
      for (const area of isShown ? chosen() : []) {
        shapes.addLayer(shapeOf(area, { className: "area draft", interactive: false }));
      }
    },
  };
}

/**
 * @param {LiveMap} liveMap
 * @param {() => void} onChange called when a button or the map has changed the work
 * @param {AbortSignal} signal
 */
export function workChooser(liveMap, onChange, signal) {
  /** @type {Record<string, Picker>} by the request's field */
  const pickers = {
    points: pointPicker(liveMap, onChange),
    paths: pathPicker(liveMap, onChange),
    areas: areaPicker(liveMap, signal),
  };
  const tabs = h("div", {
    className: "tabs",
    role: "group",
    "aria-label": t("Work"),
    hidden: true,
  });
  const body = h("div", {}, pickers.points.element);
  let kind = "points";

  /**
   * @param {string[]} kinds
   * @param {string} wanted
   */
  function show(kinds, wanted) {
    const buttons = kinds.map((each) =>
      h(
        "button",
        { type: "button", "aria-pressed": each === wanted, onclick: () => show(kinds, each) },
        pickers[each].title,
      ),
    );
    update(tabs, ...buttons);
    tabs.hidden = kinds.length < 2;
    if (wanted !== kind) {
      kind = wanted;
      replace(body, pickers[kind].element);
      onChange();
    }
  }

  liveMap.map.on("click", (event) => body.offsetParent && pickers[kind].click?.(event));
  return {
    element: h("div", { className: "work" }, tabs, body),
    values: () => ({ [kind]: pickers[kind].value() }),
    /** @param {string[]} kinds the kinds of work that the protocol takes */
    offer: (kinds) => show(kinds, kinds.includes(kind) ? kind : kinds[0]),
    clear() {
      Object.values(pickers).forEach((picker) => picker.clear());
      onChange();
    },
    /** @param {boolean} [isPreviewed] a preview's lines take the place of a drawn path */
    draw(isPreviewed) {
      for (const [each, picker] of Object.entries(pickers)) {
        picker.draw(each === kind && !(isPreviewed && kind === "paths"));
      }
    },
  };
}
