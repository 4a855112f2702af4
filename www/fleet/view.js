// The health of the server's programs, the registry, and the rejected messages.

import { h, replace, update } from "../lib/dom.js";
import { formatNumber } from "../lib/format.js";
import { t } from "../lib/language.js";
import { hint, serverText, section } from "../lib/widgets.js";
import { state, watch } from "../state.js";
import { fixedSensorSection } from "./fixed-sensors.js";
import { registrySections } from "./registry.js";
import { rejectSection } from "./rejects.js";
import { vehicleSection } from "./vehicles.js";

/** @import { Part } from "../types.js" */

/**
 * @param {string} title
 * @param {Part} part
 * @param {[label: string, count: number | undefined][]} counts since the program started
 */
function partCard(title, { ready, problem }, counts) {
  const verdict = h(
    "span",
    { className: `badge ${ready ? "done" : "failed"}` },
    ready ? t("working") : t("not working"),
  );
  const facts = counts.flatMap(([label, count]) =>
    count === undefined ? [] : [h("div", {}, h("dt", {}, label), h("dd", {}, formatNumber(count)))],
  );
  return h(
    "li",
    { className: "card" },
    h("div", { className: "spread" }, h("h3", {}, title), verdict),
    facts.length > 0 && h("dl", {}, ...facts),
    problem && h("p", { className: "problem" }, serverText(problem)),
  );
}

function healthCards() {
  const { version = "", parts = {} } = state.health ?? {};
  const { ingest, field, ground, ...others } = state.isConnected ? parts : {};
  const radio = ground?.radio ?? {};
  return [
    h(
      "ul",
      { className: "cards" },
      partCard(
        `${t("Web server")} ${version}`,
        { ready: state.isConnected, problem: state.problem },
        [],
      ),
      ingest &&
        partCard(t("Telemetry"), ingest, [
          [t("Stored"), ingest.stored],
          [t("Repeated"), ingest.duplicates],
          [t("Rejected"), ingest.rejected],
        ]),
      field && partCard(t("Estimator of the field"), field, []),
      ground &&
        partCard(t("Ground and radio"), ground, [
          [t("Heard"), radio.accepted],
          [t("Unreadable"), radio.garbage],
          [t("Late"), radio.stale],
        ]),
      ...Object.entries(others)
        .filter(([name, { ready }]) => name === "broker" || !ready)
        .map(([name, part]) => partCard(name === "broker" ? t("Broker") : name, part, [])),
    ),
    ingest && !ground
      ? hint(t("This server has no ground runtime: it records flights, and commands none."))
      : undefined,
  ];
}

/** @param {import("../main.js").ViewContext} context */
export default function show({ root, signal }) {
  const health = h("div", {});

  root.classList.add("page");
  replace(
    root,
    h("h1", {}, t("Fleet")),
    section(t("Health"), health),
    vehicleSection(signal),
    fixedSensorSection(signal),
    rejectSection(signal),
    h("div", { className: "registry" }, ...registrySections(signal)),
  );
  watch(["server"], () => update(health, ...healthCards()), signal);
}
