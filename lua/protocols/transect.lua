-- Reads the sensors at a steady rate along a path, without stopping for the readings.

local flight = require("lib.flight")

local SECONDS_PER_TURN = 8

return {
  summary = "Reads the sensors along a path, or along lines over an area, without stopping.",
  work = { "points", "paths", "areas" },
  needs = flight.sensor_needs,
  params = {
    { name = "interval", type = "number", default = 1, min = 0.5, max = 60, unit = "s",
      summary = "The time between two readings." },
    { name = "speed", type = "number", default = 5, min = 0.5, max = 10, unit = "m/s",
      summary = "The speed along the path." },
    { name = "spacing", type = "number", default = 30, min = 5, max = 1000, unit = "m",
      summary = "The distance between the lines over an area." },
    flight.MAGNITUDE_PARAM,
  },
  spacing = function(params)
    return params.spacing
  end,
  seconds = function(params, item)
    return item.length / params.speed + SECONDS_PER_TURN * item.legs
  end,

  ---@param order Order
  fly = function(order)
    local read = flight.reader(order.params.magnitude)
    flight.go_to(order)
    flight.fly_along(order.path or { order.target }, {
      speed = order.params.speed,
      every = order.params.interval,
      each = function()
        vehicle.report(read())
      end,
    })
  end,
}
