-- Each free vehicle takes the point that is nearest to it.

---@type Policy
return function(vehicles, points, world)
  local routes = {} ---@type Routes

  for _, vehicle in ipairs(vehicles) do
    if vehicle.free and #points > 0 then
      local nearest, shortest = 1, math.huge
      for index, point in ipairs(points) do
        local distance = world.distance(vehicle, point)
        if distance < shortest then
          nearest, shortest = index, distance
        end
      end
      routes[vehicle.id] = { table.remove(points, nearest).id }
    end
  end

  return routes
end
