-- Chooses a bounded number of readings to compute with, however many there are.

local tracks = require("lib.field_tracks")

local samples = {}

local BLOCK_READINGS = 48
local NEIGHBOUR_RANKS = { 1, 2, 3, 5, 9, 17 } -- near and far, so that a block shows every scale
local STEP_SPEED = 10 -- m/s; a block's readings are as far apart as such a cloud takes to cross it
local SHORTEST_STEP, LONGEST_STEP = 4, 20 -- seconds
local LONGEST_MOVING_STEP = 10 -- a sensor that moves has more to show
local SILENCE = 90 -- seconds after which a sensor is not chosen for a block

---Whether a reading is far from its sensor's last, yet hardly later. That happens when someone
---enters readings of many places at once, and none of those repeats another.
---@param readings Readings
---@param track Track
---@param at integer
---@return boolean
local function jumps_to(readings, track, at)
  return track.times[at] - track.times[at - 1] < 0.5
    and tracks.distance(readings, track.rows[at], track.rows[at - 1]) > 20
end

---The readings to estimate from: dense where they are recent, and ever sparser further back.
---@param readings Readings
---@param all Track[]
---@param count integer
---@return Matrix rows
function samples.recent(readings, all, count)
  local newest = readings.time[#readings.time]
  local gap_per_age = math.max(0.05, #all / 150)
  local rows = {}
  for _, track in ipairs(all) do
    local at = #track.times
    while at > 0 do
      rows[#rows + 1] = track.rows[at]
      local time = track.times[at]
      local earlier = tracks.find(track, time - (newest - time + 5) * gap_per_age)
      at = earlier < at - 1 and not jumps_to(readings, track, at) and earlier or at - 1
    end
  end
  local time = readings.time:rows(rows)
  local points = matrix.beside(readings.east:rows(rows), readings.north:rows(rows), 5 * time)
  return matrix.rows(rows, points:spread_out(count, 1 / (newest - time + 20)))
end

---@class BlockMember
---@field track Track
---@field at integer the position of its last reading before the block's end
---@field east number
---@field north number

---The sensors that were reading shortly before a time.
---@param readings Readings
---@param all Track[]
---@param time number
---@return BlockMember[]
---@return number # the time of the last of their readings
local function active_at(readings, all, time)
  local positions, latest, active = {}, -math.huge, {}
  for i, track in ipairs(all) do
    positions[i] = tracks.find(track, time)
    latest = math.max(latest, track.times[positions[i]] or latest)
  end
  for i, track in ipairs(all) do
    local at = positions[i]
    if at > 0 and track.times[at] > latest - SILENCE then
      local east, north = readings.east[track.rows[at]], readings.north[track.rows[at]]
      active[#active + 1] = { track = track, at = at, east = east, north = north }
    end
  end
  return active, latest
end

---One sensor and some of its neighbours.
---@param active BlockMember[]
---@param turn integer chooses the sensor
---@return BlockMember[]
---@return number # the median distance to the neighbours
local function group_of(active, turn)
  local centre = active[math.floor(turn * 0.618034 % 1 * #active) + 1]
  local distances = {}
  for i, other in ipairs(active) do
    distances[i] = math.sqrt((other.east - centre.east) ^ 2 + (other.north - centre.north) ^ 2)
  end
  local ordered, group, taken = matrix.sorted(distances), {}, {}
  local size = math.min(#active, #NEIGHBOUR_RANKS)
  for i = 1, size do
    local distance = ordered[math.min(NEIGHBOUR_RANKS[i], #active - size + i)]
    local at = 1
    while distances[at] ~= distance or taken[at] do
      at = at + 1
    end
    group[i], taken[at] = active[at], true
  end
  return group, size > 1 and ordered[math.min(4, #active // 2 + 1)] or math.huge
end

---The seconds between one sensor's readings in a block.
---@param readings Readings
---@param group BlockMember[]
---@param spacing number
---@return number
local function step_of(readings, group, spacing)
  local intervals, longest = {}, LONGEST_STEP
  for i, member in ipairs(group) do
    local track, first = member.track, math.max(1, member.at - 4)
    local row = track.rows[first]
    intervals[i] = (track.times[member.at] - track.times[first]) / math.max(1, member.at - first)
    local east, north = readings.east[row] - member.east, readings.north[row] - member.north
    if math.sqrt(east ^ 2 + north ^ 2) > 10 then longest = LONGEST_MOVING_STEP end
  end
  local step = math.min(math.max(spacing / STEP_SPEED, SHORTEST_STEP), longest)
  return math.max(step, matrix.sorted(intervals)[(#group + 1) // 2])
end

---The readings to learn from, in small blocks, newest first. Each has a few neighbouring sensors
---over a few minutes. Many small blocks cost far less than one large block.
---@param readings Readings
---@param all Track[]
---@param count integer
---@return integer[][] # the rows of each block
function samples.blocks(readings, all, count)
  local blocks, finish = {}, 0
  -- Where a block cannot hold every sensor, the first is a snapshot of the whole site.
  if #all > #NEIGHBOUR_RANKS then
    blocks[1] = samples.recent(readings, all, BLOCK_READINGS):list()
  end
  for turn = #blocks + 1, count do
    local active, latest = active_at(readings, all, finish)
    if #active == 0 then break end
    local group, spacing = group_of(active, turn)
    local each = BLOCK_READINGS // #group
    local duration = each * step_of(readings, group, spacing)

    local rows = {}
    for i, member in ipairs(group) do
      local previous
      for k = 0, each - 1 do
        -- The sensors take turns, so that the block has readings at many different lags.
        local at = tracks.find(member.track, latest - (k + (i - 1) / #group) * duration / each)
        if at > 0 and at ~= previous and member.track.times[at] > latest - 1.2 * duration then
          rows[#rows + 1], previous = member.track.rows[at], at
        end
      end
    end
    blocks[#blocks + 1] = #rows > 1 and rows or nil
    finish = latest - duration * math.max(#group / #active, 0.4)
  end
  return blocks
end

return samples
