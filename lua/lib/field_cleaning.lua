-- Leaves out the readings that a model should not believe: those taken at a steep tilt, those of a
-- stuck sensor, and spikes.

local tracks = require("lib.field_tracks")

-- A multicopter leans 10 to 15 degrees as it cruises, and more as it brakes or turns.
local STEEP_TILT = 20 -- degrees
local LEVEL_LASTS = 300 -- seconds for which a level reading is better than any tilted one
-- Tilt matters to a sensor of light, which is known by a part of its magnitude's name or its unit.
local LIGHT_NAMES = { "irr", "radia", "sol", "sun", "light", "lum", "ghi", "poa", "uv", "^par$" }
local LIGHT_UNITS = { "w/c?m", "w.?m%-2", "lux", "^k?lx$", "mol/m" }

local MIN_STUCK_READINGS = 5
local MIN_FROZEN_TIME = 10 -- seconds of exactly the same value
local FLAT_TIME = 180 -- seconds of nearly the same value
local CALIBRATION = 0.1 -- the share by which sound sensors may disagree
local WITNESSES = 8 -- how many other sensors a suspect is compared with

local cleaning = {}

---@param list number[]
---@return number
local function median(list)
  return matrix.sorted(list)[#list // 2 + 1]
end

---@param text string
---@param patterns string[]
---@return boolean
local function matches(text, patterns)
  for _, pattern in ipairs(patterns) do
    if text:lower():find(pattern) then return true end
  end
  return false
end

---In a strong wind every reading is tilted. Those are then kept, and the estimate is less sure.
---@param readings Readings
---@param world ModelWorld
---@return Readings
---@return number # the error that the tilt of the kept readings may cause, as a share of the value
function cleaning.without_tilted(readings, world)
  local steep = readings.tilt:above(STEEP_TILT)
  local is_light = matches(world.magnitude, LIGHT_NAMES) or matches(world.unit, LIGHT_UNITS)
  if not is_light or steep:sum() == 0 then return readings, 0 end
  local level = (1 - steep):find()
  if #level > 0 and readings.time[level[#level]] > readings.time[#steep] - LEVEL_LASTS then
    return tracks.select(readings, level), 0
  end
  local tilt = readings.tilt:rows(steep:find()):mean()
  return readings, math.sin(math.rad(math.min(tilt, 90))) / 2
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

---Whether a value is far from all that the other sensors read, while those agree with each other.
---@param value number
---@param others Matrix[]
---@param range number
---@param step number
---@return boolean
local function is_far_off(value, others, range, step)
  if #others < 2 then return false end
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

---Whether other sensors also rest at a value, as they do at the level of a clear sky.
---@param value number
---@param tolerance number
---@param others Matrix[]
---@return boolean
local function is_plateau(value, tolerance, others)
  local shares = {}
  for i, values in ipairs(others) do
    shares[i] = (values - value):abs():below(tolerance):mean()
  end
  return matrix.mean(shares) > 0.15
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
      local is_off = is_far_off(track.values[run.last], others, range, usual.step)
      if not is_slow_sensor and (range > 8 * usual.step or is_off) then found[#found + 1] = run end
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
  if is_far_off(value, others, range, usual.step) then return stretch end
  if stretch.duration < FLAT_TIME or range <= math.max(25 * tolerance, 8 * usual.step) then
    return nil
  end
  others = witnesses(all, suspect, -math.huge, math.huge)
  return not is_plateau(value, 2 * tolerance, others) and stretch or nil
end

---@param readings Readings
---@param dropped table<integer, boolean> by row
---@return Readings
local function without(readings, dropped)
  if not next(dropped) then return readings end
  local kept = {}
  for row = 1, #readings.time do
    if not dropped[row] then kept[#kept + 1] = row end
  end
  return #kept > 0 and tracks.select(readings, kept) or readings
end

---A sensor is only ever stuck by comparison with others, so a steady sky has no stuck sensors.
---@param readings Readings
---@return Readings
---@return integer[] # the sensors that are still stuck
function cleaning.without_stuck(readings)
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

  local dropped, stuck = {}, {}
  for i, track in ipairs(all) do
    local stretches, is_stuck = frozen_stretches(all, i, repeats[i], usual), false
    stretches[#stretches + 1] = flat_stretch(all, i, usual)
    for _, stretch in ipairs(stretches) do
      for at = stretch.first, stretch.last do
        dropped[track.rows[at]] = true
      end
      is_stuck = is_stuck or stretch.last == #track.rows
    end
    stuck[#stuck + 1] = is_stuck and track.sensor or nil
  end
  return without(readings, dropped), stuck
end

---@param sensors number[]
---@param row integer
---@param direction integer
---@return integer? # the row of the same sensor's next reading in that direction, if it is near
local function neighbour(sensors, row, direction)
  for other = row + direction, row + 500 * direction, direction do
    if not sensors[other] then return nil end
    if sensors[other] == sensors[row] then return other end
  end
end

---A spike is far outside the usual values, and its sensor's neighbouring readings do not follow it.
---So the edge of a first cloud is believed from its second reading.
---@param readings Readings
---@return Readings
function cleaning.without_spikes(readings)
  local count = #readings.value
  if count < 5 then return readings end
  local size = math.min(count, 997)
  local sample = readings.value:rows((matrix.range(1, size) * count / size):floor()):sorted()
  local low, high = sample[size // 20 + 2], sample[size - size // 20 - 1]
  local margin = (high - low) * (0.5 + 20 / count)

  -- No number of readings confirms a value such as 65535.
  local absurd = high > low and math.max(20 * margin, 5 * math.abs(high), 5 * math.abs(low))

  local dropped = {}
  for _, excess in ipairs({ readings.value - high, low - readings.value }) do
    local suspects, confirmed = excess:above(margin):find(), 0
    local sensors = #suspects > 0 and readings.sensor:list() or {}
    for _, row in ipairs(suspects:list()) do
      local value = excess[row]
      if value > confirmed and not (absurd and value > absurd) then
        local before, after = neighbour(sensors, row, -1), neighbour(sensors, row, 1)
        local support = math.max(before and excess[before] or 0, after and excess[after] or 0)
        if support > value / 3 then confirmed = value end
      end
    end
    for _, row in ipairs(excess:above(math.max(margin, 2 * confirmed)):find():list()) do
      dropped[row] = true
    end
  end
  return without(readings, dropped)
end

return cleaning
