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
  const example = kind === "sensors" ? "sensors/serial" : "assign/nearest";
  return (await get(`script/${example}/version`)).shipped;
}
