-- The sensor test of `bandada-vehicle check`: takes one reading on the ground. It runs once for
-- each of the vehicle's magnitudes, and `vehicle.sensor()` gives that magnitude.

---@type Protocol
return function()
  local sensor = vehicle.sensor()
  vehicle.report({ magnitude = sensor.magnitude, value = sensor.read(), unit = sensor.unit })
end
