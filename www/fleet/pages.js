// One of the API's lists, a page at a time.

import { address, get } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { failed, loading, row } from "../lib/widgets.js";

const PAGE = 10;

/**
 * @param {string} name such as "drone"
 * @param {(entries: any[]) => import("../lib/dom.js").Child} describe
 * @param {Record<string, string>} [filter]
 */
export function pagedList(name, describe, filter) {
  const element = h("div", {}, loading());
  /** @type {string[]} */
  let cursors = [];

  /** @param {string[]} [path] the cursors that lead to the page that is wanted */
  async function load(path = cursors) {
    try {
      const { next, [`${name}s`]: entries } = await get(
        address(name, { ...filter, limit: PAGE, cursor: path.at(-1) }),
      );
      const pager = row(
        h(
          "button",
          { disabled: path.length === 0, onclick: () => load(path.slice(0, -1)) },
          t("Previous"),
        ),
        h("button", { disabled: !next, onclick: () => load([...path, next]) }, t("Next")),
      );
      cursors = path;
      update(element, describe(entries), (next || path.length > 0) && pager);
    } catch (failure) {
      update(
        element,
        failed(failure, () => load(path)),
      );
    }
  }

  load();
  return { element, reload: () => load() };
}
