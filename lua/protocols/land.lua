-- Return to the pad, or to where an operator wants it down, at its own height, and land.

local flight = require("lib.flight")

local OVER_THE_PAD_METRES = 2

---@param order Order
local function head_home(order)
  -- Already over the pad, climbing back to its height would only cost battery.
  local is_home = vehicle.distance_to(order.target) < OVER_THE_PAD_METRES
  local items = is_home and {} or flight.items_along(order.route)
  table.insert(items, flight.item("land", order.target))
  flight.change_course_to(items)
end

---@type Protocol
return function(order)
  if not vehicle.state().on_ground then
    head_home(order)
  elseif vehicle.state().armed then
    autopilot.set_mode("LAND") -- calls off a take-off that is spinning up
  end

  flight.wait_until("land", flight.time_limit(order.route), function()
    local state = vehicle.state()
    return state.on_ground and not state.armed
  end)
end
