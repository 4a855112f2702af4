-- A pyranometer and a thermometer under the simulated sky. A recorded sky may hold another
-- magnitude in place of the irradiance.

local magnitude, unit = simulator.sky_magnitude()

---@type Sensor[]
local sensors = { { magnitude = magnitude, unit = unit, read = simulator.irradiance } }
if magnitude ~= "temperature" then
  sensors[2] = { magnitude = "temperature", unit = "degC", read = simulator.temperature }
end
return sensors
