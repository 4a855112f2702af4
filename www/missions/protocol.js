// What flew a mission: its protocol, the parameters, and the text of every script.

import { get } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { formatTime, formatWhole } from "../lib/format.js";
import { t } from "../lib/language.js";
import { attempt, problemLine, section } from "../lib/widgets.js";

/** @import { FlownScript, Mission } from "../types.js" */

/** @param {Mission} mission */
function termsOf({ protocol, params = {}, height, heightAboveGround, space = {} }) {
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
    [t("Height above the ground"), heightAboveGround && formatWhole(heightAboveGround, "m")],
    [t("Cleared radius"), space.radius && formatWhole(space.radius, "m")],
    [t("Cleared heights"), (space.low || space.high) && heights.join(" – ")],
  ];
  return terms.flatMap(([name, value]) =>
    value ? h("div", {}, h("dt", {}, name), h("dd", {}, value)) : [],
  );
}

/**
 * A report has the text of its policies, but that of the vehicles' scripts only on request.
 * @param {number} missionId
 * @param {FlownScript} wanted
 */
async function filesOf(missionId, { files, hash }) {
  if (files) {
    return files;
  }
  /** @type {Mission} */
  const { vehicleScripts = [] } = await get(`mission/${missionId}?latest=1&texts`);
  return vehicleScripts.find((each) => each.hash === hash)?.files ?? {};
}

/**
 * @param {number} missionId
 * @param {FlownScript} flown
 */
function scriptEntry(missionId, flown) {
  const { time, policy, script, droneIds, fallback } = flown;
  const where = droneIds ? `${t("Vehicles")}: ${droneIds.join(", ")}` : t("On the ground");
  const texts = h("div", {});
  const problem = problemLine();

  async function showTexts() {
    const files = Object.entries(await filesOf(missionId, flown));
    replace(
      texts,
      ...files.flatMap(([path, text]) => [
        h("h4", {}, path),
        h("pre", { tabIndex: 0, role: "group", "aria-label": path }, text),
      ]),
    );
  }
  return h(
    "details",
    { ontoggle: () => texts.hasChildNodes() || attempt(problem, showTexts) },
    h(
      "summary",
      {},
      script ?? t("policy {policy}", { policy: policy ?? "" }),
      h("span", { className: "hint" }, ` · ${where} · ${formatTime(time)} `),
      fallback && h("span", { className: "badge waiting" }, t("fallback")),
    ),
    texts,
    problem,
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
      const wanted = [...mission.scripts, ...(mission.vehicleScripts ?? [])].map((script) => {
        const key = JSON.stringify(script);
        const entry = entries.get(key) ?? scriptEntry(mission.missionId, script);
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
