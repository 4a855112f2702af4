-- Finds the sensors that are stuck, and leaves out their readings. A sensor is stuck only if it
-- stays the same while others change. A difference alone proves nothing: it may be a shadow.

local tracks = require("lib.field_tracks")

local MIN_STUCK_READINGS = 5
local MIN_FROZEN_TIME = 10 -- seconds of exactly the same value
local FLAT_TIME = 180 -- seconds of nearly the same value
local CALIBRATION = 0.1 -- the share by which sound sensors may disagree
local DEAD = 0.02 -- a share of what the others read that is darker than any shadow
local WITNESSES = 8 -- how many other sensors a suspect is compared with

local stuck = {}

---@param list number[]
---@return number
local function median(list)
  return matrix.sorted(list)[#list // 2 + 1]
end

---A stretch of one track, by the positions of its first and last readings.
---@class Stretch
---@field first integer
---@field last integer
---@field duration number

---@param track Track
---@param first integer
---@param last integer
---@return Stretch
local function stretch_of(track, first, last)
  return { first = first, last = last, duration = track.times[last] - track.times[first] }
end

---@class Repeats
---@field runs Stretch[] the runs of one value that are long enough to be suspect
---@field longest number the duration of the longest of the runs
---@field changes integer how often the value changed
---@field step number the smallest change, which shows the sensor's resolution

---@param track Track
---@return Repeats
local function find_repeats(track)
  local values, runs, longest, changes, step, first = track.values, {}, 0, 0, math.huge, 1
  for at = 1, #values do
    local value, following = values[at], values[at + 1]
    if following ~= value then
      if at - first + 1 >= MIN_STUCK_READINGS then
        runs[#runs + 1] = stretch_of(track, first, at)
        longest = math.max(longest, runs[#runs].duration)
      end
      if following then
        local change = following > value and following - value or value - following
        if change < step then step = change end
        changes = changes + 1
      end
      first = at + 1
    end
  end
  return { runs = runs, longest = longest, changes = changes, step = step }
end

---What some other sensors read between two times.
---@param all Track[]
---@param suspect integer a position in `all`
---@param from number
---@param to number
---@return Matrix[] values a column for each sensor
---@return number range the median of their ranges
local function witnesses(all, suspect, from, to)
  local found, ranges = {}, {}
  for offset = 1, math.min(#all - 1, 4 * WITNESSES) do
    local track = all[(suspect + offset - 1) % #all + 1]
    local first, last = tracks.find(track, from - 0.001) + 1, tracks.find(track, to)
    if last > first then
      local values = matrix.from(table.move(track.values, first, last, 1, {}))
      found[#found + 1], ranges[#ranges + 1] = values, values:max() - values:min()
      if #found == WITNESSES then break end
    end
  end
  return found, #found > 0 and median(ranges) or 0
end

---Whether a value is far from all that the other sensors read, while those agree and are alive.
---@param value number
---@param others Matrix[]
---@param range number
---@param step number
---@return boolean
local function is_far_off(value, others, range, step)
  if #others < 2 or range == 0 then return false end
  local means, offsets = {}, {}
  for i, values in ipairs(others) do
    means[i] = values:mean()
  end
  local middle = median(means)
  for i, mean in ipairs(means) do
    offsets[i] = math.abs(mean - middle)
  end
  local gap = math.abs(value - middle)
  return gap > 10 * math.max(median(offsets), range / 2, step)
    and gap > CALIBRATION * math.abs(middle)
end

---Whether most other sensors also rest at a value, as they do at the level of a clear sky.
---@param all Track[]
---@param suspect integer
---@param value number
---@param tolerance number
---@return boolean
local function is_plateau(all, suspect, value, tolerance)
  local shares = {}
  for i, values in ipairs((witnesses(all, suspect, -math.huge, math.huge))) do
    shares[i] = (values - value):abs():below(tolerance):mean()
  end
  return median(shares) > 0.15
end

---The runs in which a sensor repeated one value for much longer than it or the others usually do.
---@param all Track[]
---@param suspect integer
---@param repeats Repeats
---@param usual {longest: number, step: number}
---@return Stretch[]
local function frozen_stretches(all, suspect, repeats, usual)
  local track, found = all[suspect], {}
  local between_changes = (track.times[#track.times] - track.times[1]) / (repeats.changes + 1)
  for _, run in ipairs(repeats.runs) do
    local is_long = run.duration >= math.max(MIN_FROZEN_TIME, 3 * usual.longest)
      and (run.duration == repeats.longest or run.last == #track.times)
    if is_long then
      local others, range = witnesses(all, suspect, track.times[run.first], track.times[run.last])
      local is_slow_sensor = repeats.changes > 4 and run.duration < 3 * between_changes
      local value = track.values[run.last]
      local is_frozen = not is_slow_sensor
        and (range > 8 * usual.step or is_far_off(value, others, range, usual.step))
        and not is_plateau(all, suspect, value, range / 10000)
      if is_frozen then found[#found + 1] = run end
    end
  end
  return found
end

---The end of a track, if it only jitters round a value that the other sensors do not bear out.
---@param all Track[]
---@param suspect integer
---@param usual {range: number, step: number, level: number}
---@return Stretch?
local function flat_stretch(all, suspect, usual)
  local track = all[suspect]
  local values, last = track.values, #track.values
  local value, first = values[last], last
  local tolerance = math.max(usual.range, math.abs(value - usual.level)) / 50
  while first > 1 and math.abs(values[first - 1] - value) <= tolerance do
    first = first - 1
  end
  local stretch = stretch_of(track, first, last)
  if last - first + 1 < MIN_STUCK_READINGS then return nil end
  if stretch.duration < FLAT_TIME and first > 1 then return nil end
  local others, range = witnesses(all, suspect, track.times[first], track.times[last])
  local is_dead = math.abs(value) < DEAD * math.abs(usual.level)
  if is_dead and is_far_off(value, others, range, usual.step) then return stretch end
  if stretch.duration < FLAT_TIME or range <= math.max(25 * tolerance, 8 * usual.step) then
    return nil
  end
  return not is_plateau(all, suspect, value, 2 * tolerance) and stretch or nil
end

---@param readings Readings
---@return Readings
---@return integer[] # the sensors that are still stuck
function stuck.leave_out(readings)
  local all = tracks.by_sensor(readings)
  if #all < 2 then return readings, {} end
  local repeats, longest, steps, ranges, levels = {}, {}, {}, {}, {}
  for i, track in ipairs(all) do
    local values = matrix.from(track.values)
    repeats[i] = find_repeats(track)
    longest[i], levels[i] = repeats[i].longest, values:mean()
    ranges[i] = values:max() - values:min()
    steps[#steps + 1] = repeats[i].changes > 1 and repeats[i].step or nil
  end
  local usual = {
    longest = matrix.sorted(longest)[(#all + 1) // 2],
    step = #steps > 0 and matrix.sorted(steps)[(#steps + 1) // 2] or 0,
    range = median(ranges),
    level = median(levels),
  }

  local dropped, still_stuck = {}, {}
  for i, track in ipairs(all) do
    local stretches, is_stuck = frozen_stretches(all, i, repeats[i], usual), false
    stretches[#stretches + 1] = flat_stretch(all, i, usual)
    for _, stretch in ipairs(stretches) do
      for at = stretch.first, stretch.last do
        dropped[track.rows[at]] = true
      end
      is_stuck = is_stuck or stretch.last == #track.rows
    end
    still_stuck[#still_stuck + 1] = is_stuck and track.sensor or nil
  end
  return tracks.without(readings, dropped), still_stuck
end

return stuck
