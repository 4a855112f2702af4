// Imports a flight log as a mission, from a file that is chosen or dropped on the list of missions.

import { address, ApiError, upload } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";

/** @import { MissionImport } from "../types.js" */

/** The server's limit. A browser reports no refusal until it has sent the whole file. */
const MAX_BYTES = 2 ** 30;

/** @param {MissionImport} report */
function announce({ missionId, stored, skippedBytes }) {
  ui.notify(
    stored > 0
      ? t("Samples imported: {count}.", { count: stored })
      : t("This log has been imported before, so nothing was added."),
    skippedBytes > 0 &&
      ` ${t("Damaged bytes that were skipped: {count}.", { count: skippedBytes })}`,
  );
  if (missionId) {
    location.hash = `#/missions/${missionId}`;
  }
}

/**
 * @param {File} file
 * @param {AbortSignal} signal ends the upload
 * @param {() => void} close
 */
function importForm(file, signal, close) {
  const drone = ui.numberInput("droneId", { min: "1", step: "1" });
  const start = h("input", { name: "start", type: "datetime-local", step: "1", required: true });
  const fields = ui.row(ui.field(t("Drone id"), drone));
  const status = h("p", { role: "status" });

  async function store() {
    if (file.size > MAX_BYTES) {
      throw new Error(t("The file is larger than 1 GB. Import it with bandada import."));
    }
    const query = {
      name: file.name,
      droneId: drone.value,
      start: start.value && new Date(start.value).toISOString(),
    };
    replace(status, t("Importing…"));
    try {
      announce(await upload(address("mission/import", query), file, signal));
      close();
    } catch (failure) {
      if (!(failure instanceof ApiError && failure.code === "no_true_time")) {
        throw failure;
      }
      fields.append(ui.field(t("Start, in your local time"), start));
      start.focus();
      throw new Error(t("This log does not state its date and time. Say when it starts."), {
        cause: failure,
      });
    } finally {
      replace(status);
    }
  }

  return ui.form(
    store,
    fields,
    ui.hint(
      t("Without an id, the flight belongs to the drone that the log names, or to drone 1001."),
    ),
    ui.row(h("button", { className: "primary" }, t("Import")), ui.button(t("Cancel"), close)),
    status,
  );
}

/**
 * @param {HTMLElement} dropZone
 * @param {AbortSignal} signal aborted when the view closes
 */
export function importControls(dropZone, signal) {
  const panel = h("div", { className: "log-import" });
  let current = new AbortController();

  function close() {
    current.abort();
    replace(panel, h("div", { className: "row" }, picker, hint));
  }

  /** @param {File} file */
  function open(file) {
    current.abort();
    current = new AbortController();
    replace(panel, ui.section(file.name, importForm(file, current.signal, close)));
    panel.querySelector("input")?.focus();
  }

  const picker = ui.filePicker(t("Import a flight log"), dropZone, open);
  const hint = ui.hint(
    t("Or drop it here: ArduPilot .bin, PX4 .ulg, .tlog, CSV from Airdata or Litchi, or GPX."),
  );
  signal.addEventListener("abort", () => current.abort());
  close();
  return panel;
}
