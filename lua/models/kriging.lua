-- Kriging in space and time, under clouds that drift and change. docs/models.md explains it.
--
-- The readings are taken as their mean plus a Gaussian process, whose covariance is fitted anew at
-- each call. Each step is a library, lua/lib/field_*.lua, with its settings at the top.

local cleaning = require("lib.field_cleaning")
local covariance = require("lib.field_covariance")
local learning = require("lib.field_learning")
local prediction = require("lib.field_prediction")
local samples = require("lib.field_samples")
local stuck = require("lib.field_stuck")
local tracks = require("lib.field_tracks")

local BLOCKS = 12 -- of readings, to learn from
local KNOWN_READINGS = 200 -- to estimate from
local WIDEN = 1.1 -- the next clouds may be darker than any so far
local OUTDATED = 300 -- seconds without readings after which even their mean is doubted

---The variance of the field round the mean. A few readings, or identical ones, show no spread, so
---their size is the only guide.
---@param times Matrix
---@param sensor_count integer
---@param mean number
---@param spread number
---@return number
local function field_variance(times, sensor_count, mean, spread)
  local newest = times[#times]
  local independent = math.min(#times, (newest - times[1]) / 30 + sensor_count)
  local unseen_share = math.max(math.exp(1 - independent) / 4, spread == 0 and 0.01 or 0)
  local unseen = unseen_share * (mean == 0 and 1 or math.abs(mean))
  return ((WIDEN * spread) ^ 2 + unseen ^ 2) * math.min(math.max(-newest / OUTDATED, 1), 4)
end

---@type Model
return function(readings, targets, world)
  -- 1. Leave out bad readings.
  local tilt_error, stuck_sensors
  readings, tilt_error = cleaning.without_tilted(readings, world)
  readings, stuck_sensors = stuck.leave_out(readings)
  readings = cleaning.without_spikes(readings)

  -- 2. Standardise. Dividing by the greatest size first keeps squares from overflowing.
  local size = math.min(readings.value:abs():max(), 1e300)
  size = size > 0 and size or 1
  local value = (readings.value / size):at_least(-1):at_most(1)
  local low, high, mean = value:min(), value:max(), value:mean()
  local spread = low < high and math.sqrt(((value - mean) ^ 2):mean()) or 0
  local anomalies = (value - mean) / (spread > 0 and spread or math.huge)

  -- 3. Learn the covariance and the motion.
  local sensors, blocks = tracks.by_sensor(readings), {}
  for i, rows in ipairs(spread > 0 and samples.blocks(readings, sensors, BLOCKS) or {}) do
    blocks[i] = covariance.sample(readings, anomalies, rows)
  end
  local fits, motion = learning.fit(blocks, world.wind)

  -- 4. Predict.
  local rows = samples.recent(readings, sensors, KNOWN_READINGS)
  local known = covariance.sample(readings, anomalies, rows)
  local predicted, variances, prior_variance = prediction.at(fits, blocks, known, targets)

  -- 5. Go back to the readings' unit. Kriging overshoots beside a sharp edge, so limit the values.
  local margin = (high - low) / 20
  local least = low >= 0 and math.max(low - margin, 0) or low - margin
  local values = (mean + spread * predicted):at_least(least):at_most(high + margin)
  local variance = field_variance(readings.time, #sensors, mean, spread)
  return {
    values = size * values,
    deviations = size * (variance * variances + (tilt_error * values) ^ 2):sqrt(),
    prior_deviation = size * math.sqrt(variance * prior_variance + (tilt_error * mean) ^ 2),
    motion = motion,
    sensors_left_out = stuck_sensors,
  }
end
