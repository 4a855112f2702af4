local test = dofile("tests/lua/tap.lua")
local policy = dofile("lua/assign/first-free.lua")

local function with_ids(ids)
  local points = {}
  for index, id in ipairs(ids) do
    points[index] = { id = id }
  end
  return points
end

test("points go to the free vehicles in request order", function()
  local vehicles = { { id = 1, free = true }, { id = 2, free = false }, { id = 3, free = true } }
  local routes = policy(vehicles, with_ids({ 9, 4, 7 }))
  assert(#routes[1] == 1 and routes[1][1] == 9)
  assert(routes[2] == nil)
  assert(#routes[3] == 1 and routes[3][1] == 4)
end)

test("vehicles beyond the last point get nothing", function()
  local routes = policy({ { id = 1, free = true }, { id = 2, free = true } }, with_ids({ 5 }))
  assert(routes[1][1] == 5)
  assert(routes[2] == nil)
end)
