// The fields for a protocol's parameters.

import { h } from "./dom.js";
import { formatUnit } from "./format.js";
import { t } from "./language.js";
import * as ui from "./widgets.js";

/**
 * @typedef {object} Param
 * @property {string} name
 * @property {"number" | "integer" | "boolean" | "string"} type
 * @property {boolean} required
 * @property {number | boolean | string} [default]
 * @property {number} [min]
 * @property {number} [max]
 * @property {string} [unit]
 * @property {string} [summary]
 * @property {string[]} [choices]
 *
 * @typedef {{ sensor?: boolean, magnitudes?: string[], camera?: boolean, gimbal?: boolean }} Needs
 * @typedef {{ work?: string[], needs?: Needs, params?: Param[], anyParams?: boolean }} Protocol
 */

/** @param {Param} param */
function controlOf({ type, required, default: usual, min, max, choices }) {
  const offered = type === "boolean" ? ["true", "false"] : choices;
  const shared = { required };
  if (offered) {
    const values = usual === undefined ? ["", ...offered] : offered;
    const control = ui.select(
      values.map((value) => [value, value]),
      String(usual),
    );
    return Object.assign(control, shared);
  }
  const placeholder = String(usual ?? "");
  if (type === "string") {
    return h("input", { ...shared, placeholder });
  }
  const limits = { min: min?.toString(), max: max?.toString() };
  const step = type === "integer" ? "1" : "any";
  return ui.numberInput("", { ...shared, ...limits, step, placeholder });
}

function jsonField() {
  const box = h("input", { placeholder: '{"gain": 2}' });
  function values() {
    try {
      return box.value.trim() ? JSON.parse(box.value) : undefined;
    } catch (cause) {
      throw new Error(t("The parameters are not valid JSON."), { cause });
    }
  }
  return { element: ui.field(t("Parameters, as JSON"), box), values };
}

/**
 * @param {Protocol} protocol
 * @returns {{ element: HTMLElement, values: () => object | undefined }} an empty field is left out
 * of the values, so that its default applies
 */
export function paramFields({ params = [], anyParams }) {
  if (anyParams) {
    return jsonField();
  }
  const controls = params.map(controlOf);
  const fields = params.map(({ name, unit, summary }, index) =>
    h(
      "div",
      { className: "param" },
      ui.field(unit ? `${name} (${formatUnit(unit)})` : name, controls[index]),
      summary && ui.hint(ui.serverText(summary)),
    ),
  );
  const readers = { number: Number, integer: Number, boolean: JSON.parse, string: String };
  return {
    element: h("div", { className: "fields" }, ...fields),
    values: () =>
      Object.fromEntries(
        params.flatMap(({ name, type }, index) =>
          controls[index].value ? [[name, readers[type](controls[index].value)]] : [],
        ),
      ),
  };
}
