-- A pyranometer and a thermometer under the simulated sky.

---@type Sensor[]
return {
  { magnitude = "irradiance", unit = "W/m2", read = simulator.irradiance },
  { magnitude = "temperature", unit = "degC", read = simulator.temperature },
}
