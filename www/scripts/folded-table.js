// A table of a run's results that can be folded away.

import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";

const MAX_ROWS = 500;

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {string[][]} rows
 * @param {boolean} [open]
 */
export function foldedTable(title, headings, rows, open = false) {
  return (
    rows.length > 0 &&
    h(
      "details",
      { open },
      h("summary", {}, `${title} (${rows.length})`),
      ui.table(title, headings, rows.slice(0, MAX_ROWS)),
      rows.length > MAX_ROWS && ui.hint(t("The first {count} are shown.", { count: MAX_ROWS })),
    )
  );
}
