-- Each free vehicle takes the point that it can reach soonest.

---@type Policy
return function(vehicles, points, world)
  local routes = {} ---@type Routes

  for _, vehicle in ipairs(vehicles) do
    if vehicle.free then
      local nearest, soonest = nil, math.huge
      for index, point in ipairs(points) do
        local seconds = world.flight_time(vehicle, vehicle, point)
        if seconds < soonest then
          nearest, soonest = index, seconds
        end
      end
      routes[vehicle.id] = nearest and { table.remove(points, nearest).id }
    end
  end

  return routes
end
