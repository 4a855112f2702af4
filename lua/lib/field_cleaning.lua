-- Leaves out single readings that a model should not believe: those at a steep tilt, and spikes.

local tracks = require("lib.field_tracks")

-- A multicopter leans 10 to 15 degrees as it cruises, and more as it brakes or turns.
local STEEP_TILT = 20 -- degrees
local LEVEL_LASTS = 60 -- seconds for which a level reading is better than any tilted one
-- Tilt matters to a sensor of light, which is known by a part of its magnitude's name or its unit.
local LIGHT_NAMES = { "irr", "radia", "sol", "sun", "light", "lum", "ghi", "poa", "uv", "^par$" }
local LIGHT_UNITS = { "w/c?m", "w.?m%-2", "lux", "^k?lx$", "mol/m" }

-- Only a reading this near in seconds and metres can show that another is a spike.
local NEAR_TIME, NEAR_DISTANCE = 30, 60

local cleaning = {}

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
  local is_light = matches(world.magnitude, LIGHT_NAMES) or matches(world.unit, LIGHT_UNITS)
  if not is_light then return readings, 0 end
  local steep, time = readings.tilt:above(STEEP_TILT):find():list(), readings.time
  local dropped, recent_tilts, first = {}, {}, 1
  for last, row in ipairs(steep) do
    if steep[last + 1] ~= row + 1 then -- the end of a run of steep readings
      local from = (time[steep[first] - 1] or -math.huge) + LEVEL_LASTS
      local to = (time[row + 1] or math.huge) - LEVEL_LASTS
      for at = steep[first], row do
        if time[at] <= from or time[at] >= to then
          dropped[at] = true
        elseif to == math.huge then
          recent_tilts[#recent_tilts + 1] = math.min(readings.tilt[at], 90)
        end
      end
      first = last + 1
    end
  end
  local tilt = #recent_tilts > 0 and matrix.mean(recent_tilts) or 0
  return tracks.without(readings, dropped), math.sin(math.rad(tilt)) / 2
end

---@param readings Readings
---@param sensors number[]
---@param row integer
---@param direction integer
---@return integer? # the row of the same sensor's next reading in that direction, if it is near
local function neighbour(readings, sensors, row, direction)
  for other = row + direction, row + 500 * direction, direction do
    if not sensors[other] then return nil end
    if sensors[other] == sensors[row] then
      local is_near = math.abs(readings.time[other] - readings.time[row]) <= NEAR_TIME
        and tracks.distance(readings, row, other) <= NEAR_DISTANCE
      return is_near and other or nil
    end
  end
end

---Drops the spikes on one side of the usual values.
---@param readings Readings
---@param excess Matrix how far each reading is beyond the usual values
---@param margin number an excess that needs no confirming
---@param absurd number an excess that nothing confirms
---@param dropped table<integer, boolean>
local function drop_spikes(readings, excess, margin, absurd, dropped)
  local suspects, confirmed = excess:above(margin):find():list(), 0
  local sensors = #suspects > 0 and readings.sensor:list() or {}
  for _, row in ipairs(suspects) do
    if excess[row] > confirmed and excess[row] <= absurd then
      local before = neighbour(readings, sensors, row, -1)
      local after = neighbour(readings, sensors, row, 1)
      local support = math.max(before and excess[before] or 0, after and excess[after] or 0)
      if support > excess[row] / 3 or not (before or after) then confirmed = excess[row] end
    end
  end
  for _, row in ipairs(suspects) do
    if excess[row] > 2 * confirmed then dropped[row] = true end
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

  -- Sun after a dark overcast may be 15 times as bright, but 65535 and -9999 are codes for faults.
  local usual = math.max(math.abs(high), math.abs(low))
  usual = usual > 0 and usual or math.huge
  local dropped = {}
  drop_spikes(readings, readings.value - high, margin, 20 * math.max(margin, usual), dropped)
  drop_spikes(readings, low - readings.value, margin, math.max(20 * margin, 5 * usual), dropped)
  return tracks.without(readings, dropped)
end

return cleaning
