-- A pyranometer under the simulated sky.

---@type Sensor
return {
  magnitude = "irradiance",
  unit = "W/m2",
  read = simulator.irradiance,
}
