-- Sends each free vehicle on the leg that tells the most about the field for each second of flight.
-- It is the default policy for a request with `watch`.
--
-- The points are gathered into square cells. A cell's doubt is the variance that the estimate
-- expects there, summed over its points. A leg takes away some of the doubt of the cells near it.
-- The legs that other vehicles are flying take their share first, which keeps the fleet spread.

local stagger = require("lib.stagger")

local AHEAD_SECONDS = 30 -- about when a leg ends
local UPWIND_SECONDS = 15 -- the clouds that will reach a cell are looked for this far upwind
local REACH = 0.6 -- how far a leg informs, as a share of the width of one vehicle's part of the site
local TURN_SECONDS = 20 -- added to each leg's time, so that very short legs do not win
local MOST_CELLS_ACROSS = 20
local MOST_CANDIDATES = 60
local METRES_PER_DEGREE = 111195

---@alias Spot { x: number, y: number } metres east and north
---@alias Cell { x: number, y: number, doubt: number, points: Point[] }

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

---Returns how much doubt a leg would take away. With `is_flown`, it also takes that doubt away.
---@param cells Cell[]
---@param from Spot
---@param to Spot
---@param reach number
---@param is_flown? boolean
---@return number
local function sweep(cells, from, to, reach, is_flown)
  local dx, dy, gain = to.x - from.x, to.y - from.y, 0.0
  local length_squared = dx * dx + dy * dy + 1e-9
  for _, cell in ipairs(cells) do
    local x, y = cell.x - from.x, cell.y - from.y
    local along = math.min(math.max((x * dx + y * dy) / length_squared, 0), 1)
    local taken = cell.doubt * math.exp(-((x - along * dx) ^ 2 + (y - along * dy) ^ 2) / reach ^ 2)
    gain = gain + taken
    cell.doubt = is_flown and cell.doubt - taken or cell.doubt
  end
  return gain
end

---@type Policy
return function(vehicles, points, world)
  local routes = stagger.routes(vehicles, world)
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
    sweep(cells, spot_of(origin, vehicle), spot_of(origin, vehicle.point), reach, true)
  end

  for _, vehicle in ipairs(free) do
    local here, best, best_score = spot_of(origin, vehicle), nil, -math.huge
    for _, cell in ipairs(cells) do
      if #cell.points > 0 and math.random(#cells) <= MOST_CANDIDATES then
        local index = math.random(#cell.points)
        local point = cell.points[index]
        local seconds = world.flight_time(vehicle, vehicle, point)
        local score = sweep(cells, here, spot_of(origin, point), reach) / (seconds + TURN_SECONDS)
        if score > best_score and seconds < math.huge then
          if vehicle.battery < world.energy(vehicle, vehicle, point) + world.reserve(vehicle, point) then
            score = -1 -- the ground would send it home instead
          elseif not world.is_clear(vehicle, point) then
            score = -2
          end
          if score > best_score then
            best, best_score = { cell = cell, index = index }, score
          end
        end
      end
    end
    if best and (best_score > -2 or #busy == 0) then
      local point = table.remove(best.cell.points, best.index)
      routes[vehicle.id] = { point.id }
      table.insert(busy, vehicle)
      sweep(cells, here, spot_of(origin, point), reach, true)
    end
  end
  return routes
end
