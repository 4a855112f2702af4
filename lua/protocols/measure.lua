-- Follows the order's route to the point, hovers there, measures, and reports.

local flight = require("lib.flight")

local ARRIVED_METRES = 1.5
local DISPLACED_METRES = 2.5 -- further off than this, the vehicle has moved aside for traffic
local STILL_SPEED = 0.5

---The autopilot does not report arriving at a hover item, so the script checks for itself.
---@param target Waypoint
---@return boolean
local function is_hovering_at(target)
  local state = vehicle.state()
  return vehicle.distance_to(target) < ARRIVED_METRES
    and math.abs(state.height - target.height) < ARRIVED_METRES
    and state.speed < STILL_SPEED
end

---@param order Order
local function wait_to_arrive(order)
  vehicle.set_mode("ONROUTE")
  flight.wait_until("reach the point", flight.time_limit(order.route), function()
    assert(vehicle.state().armed, "the autopilot has disarmed")
    return is_hovering_at(order.target)
  end)
end

---@type Protocol
return function(order)
  local sensor = vehicle.sensor()
  if vehicle.state().landed then
    sensor.read() -- so that a dead sensor fails the order before take-off
  end

  local function is_still_in_place()
    return not traffic.is_shared() or vehicle.distance_to(order.target) < DISPLACED_METRES
  end

  flight.set_off(order)
  while true do
    wait_to_arrive(order)
    vehicle.set_mode("MEASURING")
    local measurement = flight.measure(sensor, order.dwell, is_still_in_place)
    if measurement then
      return vehicle.report(measurement)
    end
  end
end
