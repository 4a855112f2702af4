-- Follow the order's route to the point, hold still there, measure, and report.

local flight = require("lib.flight")

local ARRIVED_METRES = 1.5
local MADE_WAY_METRES = 2.5
local STILL_SPEED = 0.5

---The autopilot does not announce its arrival at a hover, so we judge it.
---@param target Waypoint
---@return boolean
local function is_still_over(target)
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
    return is_still_over(order.target)
  end)
end

---@type Protocol
return function(order)
  local sensor = vehicle.sensor()
  if vehicle.state().landed then
    sensor.read() -- so that a dead one fails before the flight
  end

  local function has_kept_its_place()
    return not traffic.is_shared() or vehicle.distance_to(order.target) < MADE_WAY_METRES
  end

  flight.set_off(order)
  while true do
    wait_to_arrive(order)
    vehicle.set_mode("MEASURING")
    local measurement = flight.measure(sensor, order.dwell, has_kept_its_place)
    if measurement then
      return vehicle.report(measurement)
    end
  end
end
