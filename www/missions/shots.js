// A mission's shots, and the form that downloads their geotags.

import { address, download } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { formatPlace, formatWhole } from "../lib/format.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { rowsOf, timeButton } from "./details.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Listing } from "./details.js" */
/** @import { Mission, Shot } from "../types.js" */

/** @param {number} missionId */
function geotagForm(missionId) {
  /** @type {Map<number, HTMLInputElement>} the name of each drone's first file */
  const firstFiles = new Map();
  const fields = ui.row();
  const problem = ui.problemLine();

  /** @param {string} format */
  function save(format) {
    const first = [...firstFiles]
      .filter(([, input]) => input.value.trim())
      .map(([droneId, input]) => `${droneId}:${input.value.trim()}`)
      .join(",");
    return ui.attempt(problem, () =>
      download(address(`mission/${missionId}/shots`, { format, first })),
    );
  }

  return {
    element: h(
      "div",
      { className: "geotags", role: "group", "aria-label": t("Geotags") },
      h("h3", {}, t("Geotags")),
      ui.hint(
        t("If the camera does not name its files, give the name of the mission's first picture."),
      ),
      fields,
      ui.row(
        ui.button("OpenDroneMap (geo.txt)", () => save("odm")),
        ui.button("Pix4D, Metashape (CSV)", () => save("csv")),
      ),
      problem,
    ),
    /** @param {Shot[]} shots */
    offerFieldsFor(shots) {
      for (const droneId of [...new Set(shots.map((shot) => shot.droneId))].sort((a, b) => a - b)) {
        if (!firstFiles.has(droneId)) {
          const input = h("input", { placeholder: "DSC00042.JPG", autocomplete: "off" });
          firstFiles.set(droneId, input);
          fields.append(ui.field(t("First file of vehicle {id}", { id: droneId }), input));
        }
      }
    },
  };
}

/**
 * @param {number} missionId
 * @param {Cursor} cursor
 */
export function shotSection(missionId, cursor) {
  const list = h("div", {});
  const geotags = geotagForm(missionId);
  const element = ui.section(t("Shots"), list, geotags.element);
  const headings = [
    t("Image"),
    t("Drone"),
    t("Place"),
    t("Height"),
    t("Pitch"),
    t("Yaw"),
    t("Time"),
  ];

  /** @param {Shot} shot */
  const cellsOf = ({ file, imageIndex, droneId, position, attitude, time }) => [
    file ?? imageIndex,
    droneId,
    formatPlace(position),
    formatWhole(position.height, "m"),
    `${Math.round(attitude.pitch)}°`,
    `${Math.round(attitude.yaw) % 360}°`,
    timeButton(cursor, time),
  ];
  return {
    element,
    /**
     * @param {Mission} mission
     * @param {Listing} listing
     */
    show({ shots }, listing) {
      element.hidden = shots.length === 0;
      geotags.offerFieldsFor(shots);
      update(list, ...rowsOf(t("Shots"), headings, shots, cellsOf, listing));
    },
  };
}
