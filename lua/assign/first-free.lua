-- In request order, each point goes to the first vehicle that is free.
--
-- The ground calls this again whenever a vehicle runs out of work, and offers the points that
-- are left, so one point for each free vehicle is the whole plan.

---@type Policy
return function(vehicles, points)
  local routes = {} ---@type Routes
  local next_point = 1

  for _, vehicle in ipairs(vehicles) do
    local point = points[next_point]
    if vehicle.free and point then
      routes[vehicle.id] = { point.id }
      next_point = next_point + 1
    end
  end

  return routes
end
