-- Sorts a model's readings by sensor, and picks some of them.

local tracks = {}

---One sensor's readings, oldest first.
---@class Track
---@field sensor integer
---@field rows integer[] where each reading is in the Readings
---@field times number[]
---@field values number[]

---@param readings Readings
---@return Track[]
function tracks.by_sensor(readings)
  local sensors, times, values = readings.sensor:list(), readings.time:list(), readings.value:list()
  local list, by_id = {}, {}
  for row = 1, #sensors do
    local track = by_id[sensors[row]]
    if not track then
      track = { sensor = sensors[row], rows = {}, times = {}, values = {} }
      by_id[sensors[row]], list[#list + 1] = track, track
    end
    local at = #track.rows + 1
    track.rows[at], track.times[at], track.values[at] = row, times[row], values[row]
  end
  return list
end

---@param track Track
---@param time number
---@return integer # the position of the last reading that is no later than `time`, or 0
function tracks.find(track, time)
  local times = track.times
  local low, high = 0, #times
  while low < high do
    local middle = (low + high + 1) // 2
    if times[middle] <= time then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---@param readings Readings
---@param rows Matrix|integer[]
---@return Readings
function tracks.select(readings, rows)
  local chosen, positions = {}, matrix.from(rows)
  for name, column in pairs(readings) do
    chosen[name] = column:rows(positions)
  end
  return chosen
end

return tracks
