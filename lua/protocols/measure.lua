-- Hovers over the point, and reports the mean of the sensor's readings during the dwell.
--
-- This script does not call flight.go_to, so that it also runs with a copy of lib/flight.lua from
-- Bandada 0.1.0. A protocol of your own can be shorter: see docs/protocols.md.

local flight = require("lib.flight")

local DISPLACED_METRES = 2.5 -- further off than this, the vehicle has moved aside for traffic

---@param order Order
---@param sensor Sensor
---@param seconds number
---@return Measurement
local function measure_at_target(order, sensor, seconds)
  while true do
    vehicle.set_mode(vehicle.is_hovering_at(order.target) and "MEASURING" or "ONROUTE")
    flight.wait_until("reach the point", flight.time_limit(order.route), function()
      assert(vehicle.state().armed, "the autopilot has disarmed")
      return vehicle.is_hovering_at(order.target)
    end)
    vehicle.set_mode("MEASURING")
    local measurement = flight.measure(sensor, seconds, function()
      return not traffic.is_shared() or vehicle.distance_to(order.target) < DISPLACED_METRES
    end)
    if measurement then
      return measurement
    end
  end
end

return {
  summary = "Hovers over each point, and reports the mean of the sensor's readings.",
  params = {
    { name = "magnitude", type = "string", optional = true,
      summary = "What to read, or all, which share the dwell. By default, the main magnitude." },
  },
  needs = function(params)
    return { sensor = true, magnitudes = { params.magnitude ~= "all" and params.magnitude or nil } }
  end,

  ---@param order Order
  fly = function(order)
    local magnitude = order.params.magnitude
    local wanted = magnitude == "all" and vehicle.magnitudes() or { { magnitude = magnitude } }
    local sensors, measurements = {}, {}
    for i, each in ipairs(wanted) do
      sensors[i] = vehicle.sensor(each.magnitude)
      if vehicle.state().landed then
        sensors[i].read() -- so that a dead sensor fails the order before take-off
      end
    end
    flight.set_off(order)
    for i, sensor in ipairs(sensors) do
      measurements[i] = measure_at_target(order, sensor, order.dwell / #sensors)
    end
    vehicle.report(#measurements == 1 and measurements[1] or measurements)
  end,
}
