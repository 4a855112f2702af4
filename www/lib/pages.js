// Shows one of the API's lists, a page at a time.

import { address, get } from "./api.js";
import { h, update } from "./dom.js";
import { t } from "./language.js";
import { failed, loading, row } from "./widgets.js";

const PAGE = 10;

/**
 * @param {string} name such as "drone"
 * @param {(entries: any[]) => import("./dom.js").Child} describe
 * @param {{ filter?: Record<string, string>, isWhole?: boolean }} [options] a whole list is not paged
 */
export function pagedList(name, describe, { filter, isWhole } = {}) {
  const element = h("div", {}, loading());
  /** @type {string[]} */
  let cursors = [];

  /** @param {string[]} [path] the cursors that lead to the page that is wanted */
  async function load(path = cursors) {
    cursors = path;
    try {
      const { next, [`${name}s`]: entries } = await get(
        address(name, { ...filter, limit: isWhole ? undefined : PAGE, cursor: path.at(-1) }),
      );
      const pager = row(
        h(
          "button",
          { disabled: path.length === 0, onclick: () => load(path.slice(0, -1)) },
          t("Previous"),
        ),
        h("button", { disabled: !next, onclick: () => load([...path, next]) }, t("Next")),
      );
      if (cursors === path) {
        update(element, describe(entries), (next || path.length > 0) && pager);
      }
    } catch (failure) {
      update(
        element,
        failed(failure, () => load(path)),
      );
    }
  }

  load();
  return { element, reload: () => load(), rewind: () => load([]) };
}
