-- In request order, each point goes to the first vehicle that is free.
--
-- The ground calls this again whenever a vehicle runs out of work, and offers the points that
-- are left, so one point for each free vehicle is the whole plan.

---@type Policy
return function(vehicles, points, world)
  local routes = {} ---@type Routes

  for _, vehicle in ipairs(vehicles) do
    for index, point in ipairs(points) do
      -- A point can be too high for it, or in an area that only higher vehicles clear.
      if vehicle.free and world.flight_time(vehicle, vehicle, point) < math.huge then
        routes[vehicle.id] = { table.remove(points, index).id }
        break
      end
    end
  end

  return routes
end
