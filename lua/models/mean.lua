-- A baseline: the mean of all the readings, at every place and time.

---@type Model
return function(readings, targets)
  local mean = readings.value:mean()
  local deviation = math.sqrt(((readings.value - mean) ^ 2):mean())
  return {
    values = matrix.filled(#targets.time, 1, mean),
    deviations = matrix.filled(#targets.time, 1, deviation),
  }
end
