-- Gives each point, in the order requested, to the first vehicle that is free.
--
-- The ground calls the policy again with the remaining points whenever a vehicle runs out of work.
-- The plan therefore needs only one point for each free vehicle.

---@type Policy
return function(vehicles, points, world)
  local routes = {} ---@type Routes

  for _, vehicle in ipairs(vehicles) do
    for index, point in ipairs(points) do
      -- A point may be too high for this vehicle, or in a keep-out area that it cannot fly over.
      if vehicle.free and world.flight_time(vehicle, vehicle, point) < math.huge then
        routes[vehicle.id] = { table.remove(points, index).id }
        break
      end
    end
  end

  return routes
end
