-- A patrol that keeps the oldest reading young: the default for a request with `every`.
--
-- Always flying to the very oldest would waste the fleet on crossing the site. So whenever a
-- vehicle runs out of work, the fleet takes on the oldest quarter of the points, by good routes.

local SHARE = 0.25
local STEPS_A_POINT = 20
local MOST_STEPS = 5000
local TOLERANCES = { 8, 4, 2, 1, 0.5 } -- seconds; see Search:anneal

---@param a Point
---@param b Point
---@return boolean
local function is_older(a, b)
  if a.age == b.age then
    return a.id < b.id
  end
  return (a.age or math.huge) > (b.age or math.huge)
end

---Those that were never measured are all as old as each other, so all of them are taken.
---@param points Point[]
---@param least integer
---@return Point[]
local function oldest_of(points, least)
  local oldest = {} ---@type Point[]
  table.sort(points, is_older)
  for index, point in ipairs(points) do
    if index <= math.max(SHARE * #points, least) or not point.age then
      oldest[index] = point
    end
  end
  return oldest
end

---@type Policy
return function(vehicles, points, world)
  local routes_in_force = {} ---@type Routes
  local is_any_idle = false
  for _, vehicle in ipairs(vehicles) do
    routes_in_force[vehicle.id] = vehicle.route
    is_any_idle = is_any_idle or (vehicle.free and #vehicle.route == 0)
  end
  if not is_any_idle then
    return routes_in_force
  end

  local oldest = oldest_of(points, #vehicles)
  local search = world.search(vehicles, oldest)
  for _, tolerance in ipairs(TOLERANCES) do
    search:anneal(math.min(STEPS_A_POINT * #oldest, MOST_STEPS), tolerance, 16)
  end
  return search:routes()
end
