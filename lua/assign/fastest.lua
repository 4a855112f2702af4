-- Plans routes for the whole fleet, so that the last point is measured as early as possible. If
-- points have deadlines, it first misses as few of those as it can.
--
-- world.search does the steps of a simulated annealing. This script decides how much work each
-- battery allows, how many steps to take, and how fast to cool.

local STEPS_PER_POINT_SQUARED = 12
local MAX_STEPS = 45000 -- about half a second
local STAGES = 30
local REFINING_STEPS_PER_POINT_SQUARED = 240
local MAX_REFINING_WORK = 10000000 -- in instructions; about a tenth of a second
local REFINING_TOLERANCE = 0.5 -- a multiple of the mean time for a point
local PACK_SWAP_SECONDS = 30 -- on the pad, to change the battery

-- Each value moves from `first` to `last` over the stages. The tolerance is a multiple of the mean
-- leg's time. Search:anneal in api/assign.lua explains both values.
local TOLERANCE = { first = 1, last = 0.02 }
local SHARPNESS = { first = 8, last = 64 }

---The place of the point that is nearest to the points' centre. The centre itself is not used,
---because it may lie in a keep-out area.
---@param points Point[]
---@param world World
---@return Place
local function central_place(points, world)
  local centre = { latitude = 0, longitude = 0 }
  for _, point in ipairs(points) do
    centre.latitude = centre.latitude + point.latitude / #points
    centre.longitude = centre.longitude + point.longitude / #points
  end

  local nearest = points[1]
  for _, point in ipairs(points) do
    if world.distance(point, centre) < world.distance(nearest, centre) then
      nearest = point
    end
  end
  return { latitude = nearest.latitude, longitude = nearest.longitude }
end

---The ground sends a vehicle home when its battery runs low, so the plan must allow for that.
---@param vehicle FleetVehicle
---@param work_area Place
---@param world World
---@return Battery?
local function battery_of(vehicle, work_area, world)
  if vehicle.drain == 0 then
    return nil
  end
  if world.flight_time(vehicle, vehicle.pad, work_area) == math.huge then
    work_area = vehicle.pad
  end
  local reserve = world.reserve(vehicle, work_area)
  local outbound = world.flight_time(vehicle, vehicle.pad, work_area)
  return {
    range = (vehicle.battery - reserve) / vehicle.drain - vehicle.free_in,
    pack = (100 - reserve) / vehicle.drain - outbound,
    swap = world.flight_time(vehicle, work_area, vehicle.pad) + PACK_SWAP_SECONDS + outbound,
  }
end

---@param range {first: number, last: number}
---@param progress number from 0 to 1
---@return number
local function interpolate(range, progress)
  return range.first * (range.last / range.first) ^ progress
end

---@type Policy
return function(vehicles, points, world)
  local work_area = central_place(points, world)
  local batteries = {} ---@type Battery[]
  local planned = 0
  for index, vehicle in ipairs(vehicles) do
    batteries[index] = battery_of(vehicle, work_area, world)
    planned = planned + #vehicle.route
  end

  -- The search starts from the current routes, and never returns worse routes.
  local search = world.search(vehicles, points, batteries)
  local steps = math.min(STEPS_PER_POINT_SQUARED * #points * #points, MAX_STEPS) / STAGES
  -- If a large mission is nearly all planned already, only the last, cool stages are needed.
  local first_stage = planned >= 0.9 * #points and #points > 20 and STAGES * 3 // 4 or 1

  for stage = first_stage, STAGES do
    local progress = stage / STAGES
    local mean_leg = search:seconds() * math.min(#vehicles / #points, 1) - points[1].dwell
    local tolerance = math.max(mean_leg, 0) * interpolate(TOLERANCE, progress)
    search:anneal(math.ceil(steps), tolerance, interpolate(SHARPNESS, progress))
  end

  -- The stages above ignore deadlines, and only estimate what a change of pack costs.
  local refining_steps = math.min(
    REFINING_STEPS_PER_POINT_SQUARED * #points * #points,
    MAX_REFINING_WORK // (#points + #vehicles + 40)
  )
  local mean_visit = search:seconds() * math.min(#vehicles / #points, 1)
  search:refine(refining_steps, REFINING_TOLERANCE * mean_visit, PACK_SWAP_SECONDS)

  return search:routes()
end
