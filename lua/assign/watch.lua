-- Sends each free vehicle on the leg that tells the most about the field for each second of flight.
-- It is the default policy for a request with `watch`.
--
-- The points are gathered into square cells. A cell's doubt is the variance that the estimate
-- expects there, summed over its points, so it is already low near a fixed sensor. The legs that
-- other vehicles are flying take away the doubt near them, which keeps the fleet spread. A free
-- vehicle then heads for the most doubt that is left.

local stagger = require("lib.stagger")

local AHEAD_SECONDS = 30 -- about when a leg ends
local UPWIND_SECONDS = 15 -- the clouds that will reach a cell are looked for this far upwind
local REACH = 0.7 -- how far a vehicle sees, as a share of the width of its own part of the site
local TURN_SECONDS = 25 -- added to each leg's time; a higher figure gives longer legs
local MOST_CELLS_ACROSS = 20
local MOST_LEGS = 60 -- that are compared for each vehicle
local METRES_PER_DEGREE = 111195

---@alias Spot { x: number, y: number } metres east and north
---@alias Cell { x: number, y: number, doubt: number, points: Point[] }
---@alias Leg { point: Point, cell: Cell, index: integer, score: number }

---@param origin Place
---@param place Place
---@return Spot
local function spot_of(origin, place)
  local east = (place.longitude - origin.longitude + 180) % 360 - 180
  return {
    x = east * METRES_PER_DEGREE * math.cos(math.rad(origin.latitude)),
    y = (place.latitude - origin.latitude) * METRES_PER_DEGREE,
  }
end

---The mean of the width and the height of the box round the points.
---@param points Point[]
---@return number metres
local function width_of(points)
  local west, east, south, north = 0.0, 0.0, 0.0, 0.0
  for _, point in ipairs(points) do
    local spot = spot_of(points[1], point)
    west, east = math.min(west, spot.x), math.max(east, spot.x)
    south, north = math.min(south, spot.y), math.max(north, spot.y)
  end
  return math.max((east - west + north - south) / 2, 1)
end

---Without an estimate, the doubt at a point grows with the time since a vehicle was there.
---@param points Point[]
---@param field Field
---@param size number
---@return Cell[]
local function cells_of(points, field, size)
  local cells, by_square = {}, {}
  local motion = field.motion or { east = 0, north = 0 }
  for _, point in ipairs(points) do
    local spot, estimate = spot_of(points[1], point), field.by_id[point.id]
    local square = spot.x // size * 4096 + spot.y // size
    local cell = by_square[square] or { x = 0, y = 0, doubt = 0, points = {} }
    if not by_square[square] then
      by_square[square], cells[#cells + 1] = cell, cell
    end
    table.insert(cell.points, point)
    cell.x = cell.x + (spot.x - motion.east * UPWIND_SECONDS - cell.x) / #cell.points
    cell.y = cell.y + (spot.y - motion.north * UPWIND_SECONDS - cell.y) / #cell.points
    cell.doubt = cell.doubt + (estimate and estimate.sd ^ 2 or math.min(point.age or 300, 300))
  end
  return cells
end

---Takes away the doubt that a leg will clear up.
---@param cells Cell[]
---@param from Spot
---@param to Spot
---@param reach number
local function sweep(cells, from, to, reach)
  local dx, dy = to.x - from.x, to.y - from.y
  for _, cell in ipairs(cells) do
    local x, y = cell.x - from.x, cell.y - from.y
    local along = math.min(math.max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-9), 0), 1)
    local squared = (x - along * dx) ^ 2 + (y - along * dy) ^ 2
    cell.doubt = cell.doubt * (1 - math.exp(-squared / reach ^ 2))
  end
end

---@param cells Cell[]
---@param spot Spot
---@param reach number
---@return number
local function doubt_near(cells, spot, reach)
  local sum = 0.0
  for _, cell in ipairs(cells) do
    local squared = (cell.x - spot.x) ^ 2 + (cell.y - spot.y) ^ 2
    sum = sum + cell.doubt * math.exp(-squared / reach ^ 2)
  end
  return sum
end

---Picks a point from each cell, or from some of them, and returns the legs there, the best first.
---A longer leg sees more of the sky, but less for each further metre: hence the square root.
---@param vehicle FleetVehicle
---@param cells Cell[]
---@param origin Place
---@param reach number
---@param world World
---@return Leg[]
local function legs_for(vehicle, cells, origin, reach, world)
  local legs = {} ---@type Leg[]
  for _, cell in ipairs(cells) do
    if #cell.points > 0 and math.random(#cells) <= MOST_LEGS then
      local index = math.random(#cell.points)
      local point = cell.points[index]
      local seconds = world.flight_time(vehicle, vehicle, point) + point.dwell
      local gain = doubt_near(cells, spot_of(origin, point), reach)
        * math.sqrt(world.distance(vehicle, point))
      if seconds < math.huge then
        local score = gain / (seconds + TURN_SECONDS)
        table.insert(legs, { point = point, cell = cell, index = index, score = score })
      end
    end
  end
  table.sort(legs, function(a, b)
    return a.score > b.score or (a.score == b.score and a.point.id < b.point.id)
  end)
  return legs
end

---If the battery allows no leg, any leg will do, because the ground then sends the vehicle home.
---A vehicle with no clear leg waits, unless it is `alone`, when the ground must make way for it.
---@param vehicle FleetVehicle
---@param legs Leg[]
---@param alone boolean
---@param world World
---@return Leg?
local function choose(vehicle, legs, alone, world)
  local blocked ---@type Leg?
  for _, leg in ipairs(legs) do
    local needed = world.energy(vehicle, vehicle, leg.point) + world.reserve(vehicle, leg.point)
    if vehicle.battery >= needed then
      if world.is_clear(vehicle, leg.point) then
        return leg
      end
      blocked = blocked or leg
    end
  end
  if blocked then
    return alone and blocked or nil
  end
  return legs[1]
end

---@type Policy
return function(vehicles, points, world)
  local routes = stagger.routes(vehicles, world, points[1] and points[1].deadline)
  local free, busy = {}, {} ---@type FleetVehicle[], FleetVehicle[]
  for _, vehicle in ipairs(vehicles) do
    if not routes[vehicle.id] then
      table.insert(vehicle.free and free or busy, vehicle)
    end
  end
  if #free == 0 then
    return routes
  end

  local origin, width = points[1], width_of(points)
  local reach = REACH * width / math.sqrt(#free + #busy)
  local field = world.field(world.watch or world.params.magnitude or "irradiance", AHEAD_SECONDS)
  local cells = cells_of(points, field, math.max(reach / 2, width / MOST_CELLS_ACROSS))
  for _, vehicle in ipairs(busy) do
    sweep(cells, spot_of(origin, vehicle), spot_of(origin, vehicle.point), reach)
  end

  for _, vehicle in ipairs(free) do
    local leg = choose(vehicle, legs_for(vehicle, cells, origin, reach, world), #busy == 0, world)
    if leg then
      routes[vehicle.id] = { leg.point.id }
      table.remove(leg.cell.points, leg.index)
      table.insert(busy, vehicle)
      sweep(cells, spot_of(origin, vehicle), spot_of(origin, leg.point), reach)
    end
  end
  return routes
end
