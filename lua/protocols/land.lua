-- Flies to the pad, or to a place that an operator has chosen, and lands there.

local flight = require("lib.flight")

local OVER_THE_PAD_METRES = 2

---@param order Order
local function head_home(order)
  -- If the vehicle is already over the pad, climbing to the route's height would waste battery.
  local is_home = vehicle.distance_to(order.target) < OVER_THE_PAD_METRES
  local items = is_home and {} or flight.items_along(order.route)
  table.insert(items, flight.item("land", order.target))
  flight.change_course_to(items)
end

---@param order Order
local function steer_home(order)
  traffic.steer()
  flight.wait_until("reach the pad", flight.time_limit(order.route), function()
    return traffic.is_clear() or not vehicle.state().armed
  end)
  if vehicle.state().armed then
    autopilot.set_mode("LAND")
  end
end

---@type Protocol
return function(order)
  if not vehicle.state().landed and traffic.is_shared() then
    steer_home(order)
  elseif not vehicle.state().landed then
    head_home(order)
  elseif vehicle.state().armed then
    autopilot.set_mode("LAND") -- cancels a take-off whose motors are spinning up
  end

  flight.wait_until("land", flight.time_limit(order.route), function()
    local state = vehicle.state()
    return state.landed and not state.armed
  end)
end
