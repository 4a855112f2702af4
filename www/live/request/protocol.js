// The request form's choice of a protocol, and the fields for its parameters.

import { get, messageOf } from "../../lib/api.js";
import { h, replace } from "../../lib/dom.js";
import { t } from "../../lib/language.js";
import { paramFields } from "../../lib/params.js";
import * as ui from "../../lib/widgets.js";
import { hasGround } from "../../state.js";

/** @import { Protocol } from "../../lib/params.js" */
/** @typedef {Protocol & { name: string, summary?: string, error?: { message: string } }} Offer */

/** What a request flies if it names no protocol. It is offered before the list has arrived. */
const USUAL = "measure";

/** @param {(protocol: Protocol) => void} onChosen called later, and never during this call */
export function protocolChooser(onChosen) {
  const names = ui.select([[USUAL, USUAL]]);
  const about = h("div", { className: "protocol" });
  /** @type {Offer[]} */
  let offers = [];
  /** @type {ReturnType<typeof paramFields> | undefined} */
  let params;
  const chosen = () => offers.find(({ name }) => name === names.value) ?? { name: names.value };

  function show() {
    const offer = chosen();
    const { summary, error, anyParams, params: declared = [] } = offer;
    params = paramFields(offer);
    const fields = h(
      "details",
      { open: offer.name !== USUAL || declared.some(({ required }) => required) },
      h("summary", {}, t("Parameters")),
      params.element,
    );
    // A browser cannot point at a wrong value in a closed section.
    fields.addEventListener("invalid", () => (fields.open = true), { capture: true });
    replace(
      about,
      summary && ui.hint(ui.serverText(summary)),
      error && h("p", { className: "problem" }, ui.serverText(error.message)),
      (anyParams || declared.length > 0) && fields,
    );
    onChosen(offer);
  }

  async function load() {
    try {
      offers = (await get("protocol")).protocols;
    } catch (failure) {
      replace(about, ui.hint(`${messageOf(failure)} `, ui.button(t("Try again"), load, "plain")));
      return;
    }
    replace(names, ...offers.map(({ name }) => h("option", { selected: name === USUAL }, name)));
    show();
  }

  names.oninput = show;
  if (hasGround()) {
    load();
  }
  return {
    element: h("div", { className: "protocol" }, ui.field(t("Protocol"), names), about),
    needs: () => chosen().needs ?? {},
    values: () => ({ protocol: names.value, params: params?.values() }),
  };
}
