// The texts with which a new script begins.

import { get } from "../lib/api.js";

const PROTOCOL = `-- Hovers over the point, and reads every sensor a few times.

local flight = require("lib.flight")

return {
  summary = "Reads every sensor a few times.",
  needs = { sensor = true },
  params = {
    { name = "count", type = "integer", default = 5, min = 1, max = 100 },
    { name = "interval", type = "number", default = 2, min = 1, max = 60, unit = "s" },
  },
  -- To move at the point, ask for room: space = { radius = 10, low = 20, high = 40 },
  seconds = function(params)
    return params.count * params.interval
  end,
  fly = function(order)
    flight.go_to(order)
    for _ = 1, order.params.count do
      vehicle.report(vehicle.read())
      vehicle.sleep(order.params.interval)
    end
  end,
}
`;

/** The shipped script that a new script of each kind is copied from. */
const EXAMPLES = new Map([
  ["sensors", "sensors/serial"],
  ["models", "models/fixed-kriging"],
]);

/**
 * @param {string} kind
 * @returns {Promise<string>}
 */
export async function templateOf(kind) {
  if (kind === "protocols") {
    return PROTOCOL;
  }
  if (kind === "lib") {
    return "local library = {}\n\nreturn library\n";
  }
  return (await get(`script/${EXAMPLES.get(kind) ?? "assign/nearest"}/version`)).shipped;
}
