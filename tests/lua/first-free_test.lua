local test = dofile("tests/lua/tap.lua")
local policy = dofile("lua/assign/first-free.lua")

local world = {
  flight_time = function(vehicle, _, point)
    return point.id == vehicle.cannot_reach and math.huge or 10
  end,
}

local function with_ids(ids)
  local points = {}
  for index, id in ipairs(ids) do
    points[index] = { id = id }
  end
  return points
end

test("points go to the free vehicles in request order", function()
  local vehicles = { { id = 1, free = true }, { id = 2, free = false }, { id = 3, free = true } }
  local routes = policy(vehicles, with_ids({ 9, 4, 7 }), world)
  assert(#routes[1] == 1 and routes[1][1] == 9)
  assert(routes[2] == nil)
  assert(#routes[3] == 1 and routes[3][1] == 4)
end)

test("vehicles beyond the last point get nothing", function()
  local vehicles = { { id = 1, free = true }, { id = 2, free = true } }
  local routes = policy(vehicles, with_ids({ 5 }), world)
  assert(routes[1][1] == 5)
  assert(routes[2] == nil)
end)

test("a point that a vehicle cannot reach is left for the next vehicle", function()
  local vehicles = { { id = 1, free = true, cannot_reach = 9 }, { id = 2, free = true } }
  local routes = policy(vehicles, with_ids({ 9, 4 }), world)
  assert(routes[1][1] == 4 and routes[2][1] == 9)
end)
