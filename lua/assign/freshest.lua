-- A patrol that keeps the oldest reading as recent as possible. It is the default policy for a
-- request with `every`.
--
-- Always flying to the single oldest point would waste time in crossing the site. Instead, whenever
-- a vehicle runs out of work, the fleet gets short routes through the oldest quarter of the points.

local OLDEST_FRACTION = 0.25
local STEPS_PER_POINT = 20
local MAX_STEPS = 5000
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

---Points that have never been measured count as equally old, so all of them are included.
---@param points Point[]
---@param min_count integer
---@return Point[]
local function oldest_of(points, min_count)
  local oldest = {} ---@type Point[]
  table.sort(points, is_older)
  for index, point in ipairs(points) do
    if index <= math.max(OLDEST_FRACTION * #points, min_count) or not point.age then
      oldest[index] = point
    end
  end
  return oldest
end

---@type Policy
return function(vehicles, points, world)
  local current_routes = {} ---@type Routes
  local is_any_idle = false
  for _, vehicle in ipairs(vehicles) do
    current_routes[vehicle.id] = vehicle.route
    is_any_idle = is_any_idle or (vehicle.free and #vehicle.route == 0)
  end
  if not is_any_idle then
    return current_routes
  end

  local oldest = oldest_of(points, #vehicles)
  local search = world.search(vehicles, oldest)
  for _, tolerance in ipairs(TOLERANCES) do
    search:anneal(math.min(STEPS_PER_POINT * #oldest, MAX_STEPS), tolerance, 16)
  end
  return search:routes()
end
