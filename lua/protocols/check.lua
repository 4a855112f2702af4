-- The sensor test of `bandada-vehicle check`: takes one reading on the ground.

---@type Protocol
return function()
  local sensor = vehicle.sensor()
  vehicle.report({ magnitude = sensor.magnitude, value = sensor.read(), unit = sensor.unit })
end
