// Adds or changes one point, pad or area. The form holds the draft. Clicks and drags on the map
// only fill in the form, so everything can also be typed.

import { send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { formatPlace } from "../lib/format.js";
import { heightFields } from "../lib/height-field.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { namesOfKinds, shapeOf } from "../map/areas.js";
import { toLatLng, toPlace } from "../map/map.js";
import { may, refreshPoints, refreshSite, state, vehicles } from "../state.js";

/** @import { Area, Place } from "../types.js" */
/** @typedef {"point" | "pad" | "area"} Kind */
/** @typedef {Record<string, any>} Part */

const MAX_HANDLES = 200;

/** @param {string} text one corner on each line */
function parseCorners(text) {
  return text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const [latitude, longitude, ...rest] = line
        .trim()
        .split(/[\s,;]+/)
        .map(Number);
      if (!(Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180) || rest.length > 0) {
        throw new Error(t("“{line}” is not a latitude and a longitude.", { line }));
      }
      return { latitude, longitude };
    });
}

/**
 * @param {Kind} kind
 * @param {Part} part
 * @param {boolean} isNew
 */
function fieldsFor(kind, part, isNew) {
  /** @type {(label: string, name: string, required?: boolean) => HTMLElement} */
  const number = (label, name, required) =>
    ui.field(label, ui.numberInput(name, { value: part[name] ?? "", required }));
  const kinds = Object.assign(ui.select(Object.entries(namesOfKinds()), part.kind), {
    name: "kind",
  });
  const corners = h("textarea", {
    name: "corners",
    rows: 5,
    required: true,
    value: part.corners?.map(formatPlace).join("\n"),
  });

  return h(
    "div",
    { className: "fields" },
    kind !== "pad" && ui.field(t("Name"), h("input", { name: "name", value: part.name })),
    kind === "pad" && isNew && number(t("For vehicle"), "padId", true),
    ...(kind === "point" ? heightFields(Boolean(state.site.terrain), part) : []),
    kind === "area" && ui.field(t("Kind"), kinds),
    !part.corners && number(t("Latitude"), "latitude", true),
    !part.corners && number(t("Longitude"), "longitude", true),
    part.corners && ui.field(t("Corners: latitude, longitude"), corners),
    part.radius && number(t("Radius (m)"), "radius", true),
    kind === "area" && number(t("Top (m), if vehicles may pass over"), "top"),
  );
}

/** @param {string} action */
async function mayChangeZones(action) {
  const isAnyFlying = vehicles().some(({ landed }) => landed === false);
  return (
    !isAnyFlying ||
    ui.confirmed(
      t("Vehicles are flying"),
      t("Fences and keep-out areas apply at once, to flights under way too."),
      action,
    )
  );
}

export class Editor {
  /** @type {HTMLFormElement | undefined} */
  #form;
  #isNew = false;
  #isEdited = false;

  /**
   * @param {L.Map} map
   * @param {HTMLElement} panel
   * @param {import("./import.js").Proposal} proposal shares the panel with the editor
   */
  constructor(map, panel, proposal) {
    this.map = map;
    this.panel = panel;
    this.proposal = proposal;
    this.layers = L.layerGroup().addTo(map);
    proposal.onOpen = () => this.close();
  }

  close() {
    if (this.panel.contains(document.activeElement)) {
      this.map.getContainer().focus({ preventScroll: true });
    }
    this.#form = undefined;
    this.layers.clearLayers();
    this.map.getContainer().classList.remove("drawing");
    replace(this.panel);
  }

  async #mayLeave() {
    return (
      !this.#form ||
      !this.#isEdited ||
      ui.confirmed(
        t("Discard changes"),
        t("What you have drawn or typed is not saved."),
        t("Discard changes"),
      )
    );
  }

  /** @returns {Part} */
  #draft() {
    const values = ui.valuesOf(/** @type {HTMLFormElement} */ (this.#form));
    return this.#form?.corners
      ? { ...values, corners: parseCorners(values.corners ?? "") }
      : values;
  }

  /** @returns {Place[]} empty while the coordinates are incomplete */
  #places() {
    try {
      const { corners, latitude, longitude } = this.#draft();
      return corners ?? (Number.isFinite(latitude + longitude) ? [{ latitude, longitude }] : []);
    } catch {
      return [];
    }
  }

  /** @param {Place[]} places */
  #setPlaces(places) {
    const form = /** @type {HTMLFormElement} */ (this.#form);
    if (form.corners) {
      form.corners.value = places.map(formatPlace).join("\n");
    } else {
      form.latitude.value = places[0].latitude;
      form.longitude.value = places[0].longitude;
    }
    this.#isEdited = true;
    this.#draw();
  }

  #draw() {
    const places = this.#places();
    const icon = L.divIcon({ className: "handle", iconSize: [18, 18] });

    this.layers.clearLayers();
    if (places.length > 0 && (this.#form?.corners || this.#draft().radius > 0)) {
      this.layers.addLayer(
        shapeOf(/** @type {Area} */ (this.#draft()), {
          className: "area draft",
          interactive: false,
        }),
      );
    }
    places.slice(0, MAX_HANDLES).forEach((place, index) => {
      const handle = L.marker(toLatLng(place), { icon, draggable: true, keyboard: false });
      handle.on("dragend", () =>
        this.#setPlaces(
          places.map((each, at) => (at === index ? toPlace(handle.getLatLng()) : each)),
        ),
      );
      this.layers.addLayer(handle);
    });
  }

  /**
   * @param {L.LatLng} latLng
   * @returns {boolean} whether the editor used the click, which must then select nothing else
   */
  takeClick(latLng) {
    if (this.#form && this.#isNew) {
      this.#setPlaces(
        this.#form.corners ? [...this.#places(), toPlace(latLng)] : [toPlace(latLng)],
      );
    }
    return Boolean(this.#form) && (this.#isNew || this.#isEdited);
  }

  /**
   * @param {HTMLFormElement} form may have been closed meanwhile
   * @param {{ notes?: string[] }} [stored] nothing, for a deletion
   */
  #finish(form, stored) {
    ui.notify(
      stored ? t("Saved.") : t("Deleted."),
      ...(stored?.notes ?? []).map((note) =>
        ui.serverText(` ${note[0].toUpperCase()}${note.slice(1)}.`),
      ),
    );
    if (form === this.#form) {
      this.close();
    }
    refreshSite();
    refreshPoints();
  }

  /** @param {number} areaId */
  #gridForm(areaId) {
    return ui.form(
      async (form) => {
        if (!(await this.#mayLeave())) {
          return;
        }
        const grid = { ...ui.valuesOf(form), areaId };
        await this.proposal.open(t("A grid of points"), (dryRun) =>
          send("POST", `point/grid?dryRun=${dryRun}`, grid),
        );
      },
      ui.row(
        ui.field(t("Grid spacing (m)"), ui.numberInput("spacing", { required: true, value: "50" })),
        h("button", {}, t("Fill with points")),
      ),
    );
  }

  /**
   * @param {Kind} kind
   * @param {Part} stored empty for a new part
   * @param {Part} [start] a new part's initial values
   */
  async open(kind, stored, start) {
    if (!may("operator") || !(await this.#mayLeave())) {
      return;
    }
    const id = stored[`${kind}Id`];
    const route = id ? `${kind}/${id}` : kind;
    const part = { ...start, ...stored };
    /** @param {Part} draft */
    const mayGoOn = async (draft, action = t("Save")) =>
      kind !== "area" || (draft.kind === "area" && part.kind === "area") || mayChangeZones(action);
    const save = async () => {
      const cleared = {
        point: { height: null, heightAboveGround: null },
        area: { top: null },
        pad: {},
      }[kind];
      const draft = { ...cleared, ...this.#draft() };
      if (await mayGoOn(draft)) {
        this.#finish(form, await send(id ? "PATCH" : "POST", route, draft));
      }
    };
    const remove = async () => {
      const risk =
        kind === "area" && part.kind !== "area"
          ? t("Vehicles will no longer keep to it.")
          : t("Past missions keep their own copy.");
      if (
        await ui.confirmed(
          t("Delete {name}?", { name: part.name ?? t("Pad {id}", { id }) }),
          risk,
          t("Delete"),
        )
      ) {
        await send("DELETE", route).then(() => this.#finish(form), ui.alarm);
      }
    };
    const advice = part.corners
      ? t("Click the map for each corner, and drag one to move it.")
      : t("Click the map to place it.");
    const titles = { point: t("Point"), pad: t("Pad"), area: t("Area") };

    this.proposal.close();
    this.#isNew = !id;
    this.#isEdited = false;
    /** @type {HTMLFormElement} */
    const form = ui.form(
      save,
      ui.hint(id ? t("Drag it on the map, or type.") : advice),
      fieldsFor(kind, part, !id),
      ui.row(
        h("button", { className: "primary" }, t("Save")),
        ui.button(t("Cancel"), () => this.close()),
        id && ui.button(t("Delete"), remove, "danger"),
      ),
    );
    this.#form = form;
    form.oninput = () => {
      this.#isEdited = true;
      this.#draw();
    };
    this.map.getContainer().classList.toggle("drawing", !id);
    replace(
      this.panel,
      ui.section(
        `${titles[kind]} ${id ?? ""}`,
        this.#form,
        kind === "area" && id && this.#gridForm(id),
      ),
    );
    this.#form.querySelector("input")?.focus({ preventScroll: true });
    this.panel.parentElement?.scrollTo(0, 0);
    this.#draw();
  }
}
