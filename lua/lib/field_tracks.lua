-- Sorts a model's readings by sensor, and picks some of them.

local tracks = {}

---One sensor's readings, oldest first.
---@class Track
---@field sensor integer
---@field rows integer[] where each reading is in the Readings
---@field times number[]
---@field values number[]

-- Several steps sort the same readings, which is slow when there are many.
local sorted = {}

---@param readings Readings
---@return Track[]
function tracks.by_sensor(readings)
  if sorted.readings == readings then return sorted.tracks end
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
  sorted = { readings = readings, tracks = list }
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
---@param a integer a row
---@param b integer
---@return number metres
function tracks.distance(readings, a, b)
  local east, north = readings.east, readings.north
  return math.sqrt((east[a] - east[b]) ^ 2 + (north[a] - north[b]) ^ 2)
end

---@param readings Readings
---@param dropped table<integer, boolean> by row
---@return Readings # all of them, if none would be left
function tracks.without(readings, dropped)
  if not next(dropped) then return readings end
  local kept, count = {}, 0
  for row = 1, #readings.time do
    if not dropped[row] then
      count = count + 1
      kept[count] = row
    end
  end
  if count == 0 then return readings end
  local chosen, rows = {}, matrix.from(kept)
  for name, column in pairs(readings) do
    chosen[name] = column:rows(rows)
  end
  return chosen
end

return tracks
