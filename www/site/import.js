// Imports a file or a grid, and previews what it would add before anything is stored.

import { address, ApiError, send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { addAreas, extentOf, namesOfKinds } from "../map/areas.js";
import { frame } from "../map/map.js";
import { refreshPoints, refreshSite, state } from "../state.js";
import { isClearlyModel, MAX_SITE_FILE_BYTES, proposeModel } from "./terrain.js";
import { zip } from "./zip.js";

/** @import { ImportReport } from "../types.js" */

/** @param {ImportReport} report */
function describe({ points, areas, pads, added, changed, skipped, notes }) {
  const zones = areas.filter(({ kind }) => kind !== "area").length;
  const skips = skipped.map(({ line, reason }) =>
    h("li", {}, line && `${t("Line {line}", { line })}: `, ui.serverText(reason)),
  );
  return [
    h(
      "p",
      {},
      t("Points: {points}. Areas: {areas}. Pads: {pads}.", {
        points: points.length,
        areas: areas.length,
        pads: pads.length,
      }),
    ),
    h("p", {}, h("strong", {}, t("{added} to add, {changed} to change.", { added, changed }))),
    zones > 0 &&
      h(
        "p",
        { className: "worrying" },
        t("Fences and keep-out areas apply at once, to flights under way too."),
      ),
    state.underWay.length > 0 &&
      changed > 0 &&
      h(
        "p",
        { className: "worrying" },
        t("Missions under way still fly to the points as they were."),
      ),
    ...notes.map((note) => h("p", { className: "worrying" }, ui.serverText(note))),
    skips.length > 0 && h("h3", {}, t("Skipped")),
    skips.length > 0 &&
      h("ul", { className: "skipped hint", tabIndex: 0, "aria-label": t("Skipped") }, ...skips),
  ];
}

/** @param {unknown} failure */
function isFlightLog(failure) {
  return failure instanceof ApiError && failure.code === "is_flight_log";
}

/**
 * @param {unknown} failure is thrown again unless it says that the file is a flight log
 * @param {HTMLElement} problem
 */
function explainFlightLog(failure, problem) {
  if (!isFlightLog(failure)) {
    throw failure;
  }
  replace(
    problem,
    `${t("This is a flight log, not a site file.")} `,
    h("a", { href: "#/missions" }, t("Import it under Missions.")),
  );
  return undefined;
}

/**
 * The server would refuse a long flight log only for its size, so it is shown the file's start.
 * @param {File} file
 */
async function checkIsNoLongLog(file) {
  if (file.size > MAX_SITE_FILE_BYTES) {
    const route = address("point/import", { name: file.name, dryRun: true });
    await send("POST", route, file.slice(0, 2 ** 16)).catch((failure) => {
      if (isFlightLog(failure)) {
        throw failure;
      }
    });
  }
}

export class Proposal {
  /** @type {import("../map/points.js").ShownPoint[]} */
  points = [];
  isOpen = false;
  #generation = 0;

  /** Called so that any other user of the panel can close. */
  onOpen = () => {};

  /**
   * @param {L.Map} map
   * @param {HTMLElement} panel
   * @param {() => void} redrawPoints
   */
  constructor(map, panel, redrawPoints) {
    this.map = map;
    this.panel = panel;
    this.redrawPoints = redrawPoints;
    this.showAreas = addAreas(map, "draft");
  }

  /** @param {ImportReport} [report] */
  #draw(report) {
    const { points = [], areas = [], pads = [] } = report ?? {};
    this.points = points.map((point) => ({ ...point, isSelected: true }));
    this.showAreas({ areas, pads });
    this.redrawPoints();
    frame(this.map, [...points, ...areas.flatMap(extentOf), ...pads]);
  }

  close() {
    this.#generation++;
    this.isOpen = false;
    this.#draw();
    replace(this.panel);
  }

  /**
   * @param {string} title
   * @param {(dryRun: boolean) => Promise<ImportReport>} call
   * @param {...HTMLElement} choices controls that change what the call does
   */
  async open(title, call, ...choices) {
    const body = h("div", { role: "status" });
    const accept = h("button", { className: "primary", disabled: true }, t("Accept"));
    const store = async () => {
      const { added, changed } = await call(false);
      ui.notify(t("{added} added, {changed} changed.", { added, changed }));
      this.close();
      refreshPoints();
      refreshSite();
    };
    const form = ui.form(
      store,
      ...choices,
      body,
      ui.row(
        accept,
        ui.button(t("Cancel"), () => this.close()),
      ),
    );
    const preview = async () => {
      const asked = ++this.#generation;
      accept.disabled = true;
      replace(body, ui.loading());
      const problem = ui.problemLine();
      const report = await ui.attempt(problem, () =>
        call(true).catch((failure) => explainFlightLog(failure, problem)),
      );
      if (asked === this.#generation && form.isConnected) {
        replace(body, ...(report ? describe(report) : [problem]));
        accept.disabled = !report;
        this.#draw(report);
      }
    };

    form.onchange = preview;
    this.present(title, form);
    await preview();
  }

  /**
   * @param {string} title
   * @param {HTMLFormElement} form
   */
  present(title, form) {
    this.onOpen();
    this.isOpen = true;
    replace(this.panel, ui.section(title, form));
    this.panel.scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {Proposal} proposal
 * @param {File} file
 * @param {Blob} body the file, or an archive of it and its sidecars
 */
function proposeSite(proposal, file, body) {
  const { fence, "keep-out": keepOut } = namesOfKinds();
  const kinds = ui.select([
    ["", t("As the file says")],
    ["fence", fence],
    ["keep-out", keepOut],
  ]);
  const code = h("input", { placeholder: "EPSG:25830" });
  const projection = ui.field(t("The file names no projection. Its EPSG code is"), code);

  /** @param {boolean} dryRun */
  async function call(dryRun) {
    const crs = code.value.trim().replace(/^\d+$/, "EPSG:$&");
    const query = { name: file.name, as: kinds.value, crs, dryRun };
    await checkIsNoLongLog(file);
    try {
      return await send("POST", address("point/import", query), body);
    } catch (failure) {
      const cause = failure instanceof ApiError && failure.code;
      if (cause === "is_elevation_model") {
        proposeModel(proposal, file);
      } else if (cause === "crs_needed") {
        projection.hidden = false;
        code.focus();
      }
      throw failure;
    }
  }

  projection.hidden = true;
  proposal.open(file.name, call, ui.field(t("Its shapes are"), kinds), projection);
}

/**
 * @param {HTMLElement} dropZone
 * @param {Proposal} proposal
 */
export function importSection(dropZone, proposal) {
  /** @param {File[]} files one file, the files of a shapefile, or a model's tiles and sidecars */
  async function propose(...files) {
    const file = files.find(({ name }) => /\.shp$/i.test(name)) ?? files[0];
    const model = files.find(isClearlyModel);
    if (model) {
      proposeModel(proposal, files.length > 1 ? new File([await zip(files)], model.name) : model);
    } else if (files.length > 1 && !/\.shp$/i.test(file.name)) {
      ui.notify(t("Choose one file at a time, or all the files of a shapefile."));
    } else {
      proposeSite(proposal, file, files.length > 1 ? await zip(files) : file);
    }
  }

  return ui.section(
    t("Import"),
    ui.hint(
      t(
        "Drop a file on the map: CSV, .xlsx, GeoJSON, KML, KMZ, GPX, GeoPackage, a shapefile with its .dbf and .prj, .plan, waypoints, .poly or .fen. You will see it before anything is stored.",
      ),
    ),
    ui.hint(t("An elevation model may be a GeoTIFF, an SRTM .hgt or an ASCII grid.")),
    ui.filePicker(t("Choose a file"), dropZone, propose, true),
  );
}
