// A form's field for a height, which may be measured from the datum or from the ground beneath.

import { t } from "./language.js";
import { field, numberInput, select } from "./widgets.js";

/**
 * The input is named `height` or `heightAboveGround`, as the API wants it. On a site that has no
 * elevation model the two are the same, so there is nothing to choose.
 * @param {boolean} hasTerrain
 * @param {{ height?: number, heightAboveGround?: number }} [stored]
 */
export function heightFields(hasTerrain, { height, heightAboveGround } = {}) {
  const isFromGround = heightAboveGround !== undefined || (hasTerrain && height === undefined);
  const input = numberInput(isFromGround ? "heightAboveGround" : "height", {
    value: String(heightAboveGround ?? height ?? ""),
  });
  const reference = select(
    [
      ["heightAboveGround", t("the ground")],
      ["height", t("the datum")],
    ],
    input.name,
  );
  reference.onchange = () => (input.name = reference.value);
  return [
    field(t("Height (m)"), input),
    ...(hasTerrain || isFromGround ? [field(t("Measured from"), reference)] : []),
  ];
}
