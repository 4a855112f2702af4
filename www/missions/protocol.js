// What flew a mission: its protocol, the parameters, and the text of every script.

import { h, replace } from "../lib/dom.js";
import { formatTime, formatWhole } from "../lib/format.js";
import { t } from "../lib/language.js";
import { section } from "../lib/widgets.js";

/** @import { FlownScript, Mission } from "../types.js" */

/** @param {Mission} mission */
function termsOf({ protocol, params = {}, height, space = {} }) {
  const heights = [space.low, space.high].map((each) =>
    each ? formatWhole(each, "m") : t("working height"),
  );
  const terms = [
    [t("Protocol"), protocol],
    ...Object.entries(params).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
    [t("Height"), height && formatWhole(height, "m")],
    [t("Cleared radius"), space.radius && formatWhole(space.radius, "m")],
    [t("Cleared heights"), (space.low || space.high) && heights.join(" – ")],
  ];
  return terms.flatMap(([name, value]) =>
    value ? h("div", {}, h("dt", {}, name), h("dd", {}, value)) : [],
  );
}

/** @param {FlownScript} script */
function scriptEntry({ time, policy, script, droneIds, fallback, files = {} }) {
  const where = droneIds ? `${t("Vehicles")}: ${droneIds.join(", ")}` : t("On the ground");
  const texts = Object.entries(files).flatMap(([path, text]) => [
    h("h4", {}, path),
    h("pre", { tabIndex: 0, role: "group", "aria-label": path }, text),
  ]);
  return h(
    "details",
    {},
    h(
      "summary",
      {},
      script ?? t("policy {policy}", { policy: policy ?? "" }),
      h("span", { className: "hint" }, ` · ${where} · ${formatTime(time)} `),
      fallback && h("span", { className: "badge waiting" }, t("fallback")),
    ),
    ...texts,
  );
}

export function protocolSection() {
  const terms = h("dl", { className: "terms" });
  const scripts = h("div", { className: "flown-scripts" });
  const element = section(t("Protocol and scripts"), terms, scripts);
  /** @type {Map<string, HTMLElement>} kept, so that an open script stays open while the mission flies */
  const entries = new Map();

  return {
    element,
    /** @param {Mission} mission */
    show(mission) {
      const wanted = mission.scripts.map((script) => {
        const key = JSON.stringify(script);
        const entry = entries.get(key) ?? scriptEntry(script);
        entries.set(key, entry);
        return entry;
      });
      element.hidden = !mission.protocol && wanted.length === 0;
      replace(terms, ...termsOf(mission));
      if (wanted.some((entry, index) => entry !== scripts.children[index])) {
        replace(scripts, ...wanted);
      }
    },
  };
}
