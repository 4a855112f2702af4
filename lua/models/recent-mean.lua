-- A baseline: the mean of the last four readings, at every place and time.
--
-- A sensor that reads every second would supply all four from one spot. So a reading counts only if
-- its sensor has no newer reading, or if it is a full visit older than the last one that counted.

local COUNT = 4
local VISIT = 10 -- seconds

---@type Model
return function(readings, targets)
  local recent, counted_at = {}, {}
  for i = #readings.value, 1, -1 do
    local sensor, time = readings.sensor[i], readings.time[i]
    if time <= (counted_at[sensor] or math.huge) - VISIT then
      counted_at[sensor] = time
      recent[#recent + 1] = readings.value[i]
      if #recent == COUNT then break end
    end
  end
  local deviation = math.sqrt(((readings.value - readings.value:mean()) ^ 2):mean())
  return {
    values = matrix.filled(#targets.time, 1, matrix.mean(recent)),
    deviations = matrix.filled(#targets.time, 1, deviation),
  }
end
