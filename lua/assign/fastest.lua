-- Routes for the whole fleet that measure the last point soonest.
--
-- world.search takes the small steps of a simulated annealing. This file decides what a battery is
-- worth, how long to search, and how to cool.

local STEPS_A_POINT_SQUARED = 12
local MOST_STEPS = 45000 -- about half a second
local STAGES = 30
local PACK_SWAP_SECONDS = 60 -- to land and change it

-- From the first stage to the last. Tolerance is in mean legs; see Search:anneal.
local TOLERANCE = { first = 1, last = 0.02 }
local SHARPNESS = { first = 8, last = 64 }

---The point nearest to their middle, since that itself may be out of bounds.
---@param points Point[]
---@param world World
---@return Place
local function middle_of(points, world)
  local middle = { latitude = 0, longitude = 0 }
  for _, point in ipairs(points) do
    middle.latitude = middle.latitude + point.latitude / #points
    middle.longitude = middle.longitude + point.longitude / #points
  end

  local nearest = points[1]
  for _, point in ipairs(points) do
    if world.distance(point, middle) < world.distance(nearest, middle) then
      nearest = point
    end
  end
  return { latitude = nearest.latitude, longitude = nearest.longitude }
end

---The ground sends a vehicle home when its battery says so, and the plan should expect that.
---@param vehicle FleetVehicle
---@param field Place
---@param world World
---@return Battery?
local function battery_of(vehicle, field, world)
  if vehicle.drain == 0 then
    return nil
  end
  if world.flight_time(vehicle, vehicle.pad, field) == math.huge then
    field = vehicle.pad
  end
  local reserve = world.reserve(vehicle, field)
  local way_out = world.flight_time(vehicle, vehicle.pad, field)
  return {
    range = (vehicle.battery - reserve) / vehicle.drain - vehicle.free_in,
    pack = (100 - reserve) / vehicle.drain - way_out,
    swap = world.flight_time(vehicle, field, vehicle.pad) + PACK_SWAP_SECONDS + way_out,
  }
end

---@param range {first: number, last: number}
---@param progress number from 0 to 1
---@return number
local function on_the_way(range, progress)
  return range.first * (range.last / range.first) ^ progress
end

---@type Policy
return function(vehicles, points, world)
  local field = middle_of(points, world)
  local batteries = {} ---@type Battery[]
  local planned = 0
  for index, vehicle in ipairs(vehicles) do
    batteries[index] = battery_of(vehicle, field, world)
    planned = planned + #vehicle.route
  end

  -- It begins from the routes in force, and never answers with worse.
  local search = world.search(vehicles, points, batteries)
  local steps = math.min(STEPS_A_POINT_SQUARED * #points * #points, MOST_STEPS) / STAGES
  local first_stage = planned >= 0.9 * #points and #points > 20 and STAGES * 3 // 4 or 1

  for stage = first_stage, STAGES do
    local progress = stage / STAGES
    local mean_leg = search:seconds() * math.min(#vehicles / #points, 1) - points[1].dwell
    local tolerance = math.max(mean_leg, 0) * on_the_way(TOLERANCE, progress)
    search:anneal(math.ceil(steps), tolerance, on_the_way(SHARPNESS, progress))
  end

  return search:routes()
end
