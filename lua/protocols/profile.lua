-- Climbs through a vertical column over the point, and reads the sensor at each level.

local flight = require("lib.flight")

local CLIMB_SPEED = 2
local SETTLING_SECONDS = 1
local SECONDS_PER_LEVEL = 6

---The levels are evenly spaced, and at most `step` apart.
---@param params table
---@return integer
local function count_steps(params)
  return math.ceil((params.high - params.low) / params.step)
end

return {
  summary = "Reads the sensor at several heights over each point.",
  needs = flight.sensor_needs,
  params = {
    { name = "low", type = "number", default = 20, min = 1, max = 500, unit = "m",
      summary = "The height of the lowest reading." },
    { name = "high", type = "number", default = 40, min = 1, max = 500, unit = "m",
      summary = "The height of the highest reading." },
    { name = "step", type = "number", default = 5, min = 1, max = 100, unit = "m",
      summary = "The greatest distance between two readings." },
    flight.MAGNITUDE_PARAM,
  },
  height = function(params)
    return params.low
  end,
  space = function(params)
    if params.high <= params.low then
      return nil, ("high (%g m) must be above low (%g m)"):format(params.high, params.low)
    end
    return { low = params.low, high = params.high }
  end,
  seconds = function(params)
    return (params.high - params.low) / CLIMB_SPEED + SECONDS_PER_LEVEL * (count_steps(params) + 1)
  end,

  ---@param order Order
  fly = function(order)
    local params, steps = order.params, count_steps(order.params)
    local read = flight.reader(params.magnitude)
    flight.go_to(order)
    for level = 0, steps do
      local height = params.low + (params.high - params.low) * level / steps
      flight.fly_to(flight.offset(order.target, 0, 0, height), { speed = CLIMB_SPEED })
      vehicle.sleep(SETTLING_SECONDS)
      vehicle.report(read())
    end
  end,
}
