// Messages that were not stored, and why.

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { formatDateAndTime } from "../lib/format.js";
import { t } from "../lib/language.js";
import { pagedList } from "../lib/pages.js";
import * as ui from "../lib/widgets.js";
import { state, watch } from "../state.js";

/** @typedef {{ rejectId: number, time: number, topic: string, payload: string, reason: string }} Reject */

const SHOWN_PAYLOAD = 240;

/** @param {AbortSignal} signal */
export function rejectSection(signal) {
  const problem = ui.problemLine();

  /** @param {string} route */
  async function replay(route) {
    await ui.attempt(problem, async () => {
      const { stored, duplicates, rejected } = await send("POST", `${route}/replay`);
      ui.notify(
        t("{stored} stored, {rejected} rejected again.", { stored: stored + duplicates, rejected }),
      );
    });
    list.reload();
  }
  async function deleteAll() {
    if (
      await ui.confirmed(
        t("Delete all rejected messages?"),
        t("They can no longer be replayed."),
        t("Delete"),
      )
    ) {
      await ui.attempt(problem, () => send("DELETE", "reject?all"));
      list.reload();
    }
  }
  /** @param {Reject} reject */
  function cellsOf({ rejectId, time, topic, payload, reason }) {
    const cut = payload.length > SHOWN_PAYLOAD ? `${payload.slice(0, SHOWN_PAYLOAD)}…` : payload;
    return [
      formatDateAndTime(time),
      ui.serverText(reason),
      h("div", {}, h("code", {}, topic), h("code", { className: "hint" }, cut)),
      h(
        "button",
        { id: `reject-${rejectId}`, onclick: () => replay(`reject/${rejectId}`) },
        t("Replay it"),
      ),
    ];
  }

  const list = pagedList("reject", (rejects) =>
    rejects.length === 0
      ? ui.hint(t("None. A message that cannot be stored appears here with its reason."))
      : h(
          "div",
          {},
          ui.hint(
            t(
              "Fix the cause, for example by registering the task below, and then replay the messages.",
            ),
          ),
          ui.table(
            t("Rejected messages"),
            [t("Time"), t("Reason"), t("Message"), t("Action")],
            rejects.map(cellsOf),
          ),
          ui.row(
            ui.button(t("Replay all"), () => replay("reject"), "primary"),
            ui.button(t("Delete all"), deleteAll),
          ),
        ),
  );
  let seen = state.health?.parts.ingest.rejected;
  watch(
    ["server"],
    () => {
      if (seen !== state.health?.parts.ingest.rejected) {
        seen = state.health?.parts.ingest.rejected;
        list.reload();
      }
    },
    signal,
  );
  return ui.section(t("Rejected messages"), problem, list.element);
}
