-- Reads at a steady rate all the way to the point, and once more on arriving. It is the default
-- protocol for a request with `watch`.

local flight = require("lib.flight")

local SHORTEST_SECONDS = 10 -- so that orders to stay in place do not follow each other in a rush

return {
  summary = "Reads the sensors at a steady rate all the way to each point.",
  needs = flight.sensor_needs,
  params = {
    { name = "interval", type = "number", default = 2, min = 0.5, max = 60, unit = "s",
      summary = "The time between two readings." },
    flight.MAGNITUDE_PARAM,
  },

  ---@param order Order
  fly = function(order)
    local read = flight.reader(order.params.magnitude)
    local earliest_end = vehicle.time() + SHORTEST_SECONDS

    local function report()
      if not vehicle.state().landed then
        vehicle.report(read())
      end
    end

    vehicle.allow_reports_en_route()
    report()
    flight.meanwhile(order.params.interval, report)
    flight.go_to(order)
    flight.sleep(math.max(order.dwell, earliest_end - vehicle.time()))
    report()
  end,
}
