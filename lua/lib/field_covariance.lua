-- How alike two readings are, given their places and times. The field is the sum of three parts:
-- a pattern of clouds that drifts and changes, offsets that stay at one spot, and noise.

local covariance = {}

---Variances are shares of the variance of all the readings.
---@class Parameters
---@field length number metres over which the pattern stays alike
---@field lifetime number seconds over which it stays alike, for someone who drifts with it
---@field smoothness number the share of `length` below which the pattern is smooth
---@field offset number the variance of what belongs to one spot, such as a sensor's calibration
---@field noise number the variance of what belongs to one reading
---@field east number the pattern's motion, in m/s
---@field north number

local POWER = 1.3 -- of the powered exponential: 1 is rough, and 2 is smooth
local BROAD_SHARE, BROAD_SIZE = 0.3, 4 -- a share of the pattern is several times larger and slower
local OFFSET_LENGTH, OFFSET_LIFETIME = 30, 300 -- metres and seconds

-- Correlations are looked up in tables, which is quicker than `exp`.
local STEP = 0.005
local DISTANCES = matrix.range(0, 3000) * STEP
local OFFSET_CURVE = matrix.exp(-DISTANCES)
local OFFSET_SCALE = matrix.from({ { OFFSET_LENGTH, OFFSET_LENGTH, OFFSET_LIFETIME } })
local curves = {}

---@param smoothness number
---@return Matrix # the pattern's correlation at each of DISTANCES
local function pattern_curve(smoothness)
  if not curves[smoothness] then
    local decay = (DISTANCES ^ 2 + smoothness ^ 2) ^ (POWER / 2) - smoothness ^ POWER
    curves[smoothness] = (1 - BROAD_SHARE) * matrix.exp(-decay)
      + BROAD_SHARE * matrix.exp(-decay / BROAD_SIZE ^ POWER)
  end
  return curves[smoothness]
end

---The pattern's correlation between two sets of points, whose columns are east, north and time.
---@param parameters Parameters
---@param a Matrix
---@param b Matrix
---@return Matrix
function covariance.pattern(parameters, a, b)
  local length = parameters.length
  local drifting_frame = matrix.from({
    { 1 / length, 0, 0 },
    { 0, 1 / length, 0 },
    { -parameters.east / length, -parameters.north / length, 1 / parameters.lifetime },
  })
  local from = a:dot(drifting_frame)
  local to = a == b and from or b:dot(drifting_frame)
  return from:distances(to):interpolate(pattern_curve(parameters.smoothness), STEP)
end

---The correlation of the offsets between two sets of points.
---@param a Matrix
---@param b Matrix
---@return Matrix
function covariance.offsets(a, b)
  local from = a / OFFSET_SCALE
  return from:distances(a == b and from or b / OFFSET_SCALE):interpolate(OFFSET_CURVE, STEP)
end

---Some readings, ready to compute with.
---@class Sample
---@field points Matrix
---@field anomalies Matrix standard deviations from the mean
---@field sensors Matrix
---@field age number seconds before the newest reading, on average
---@field offsets Matrix the correlation of its offsets
---@field cached? {offset: number, noise: number, covariance: Matrix} of the offsets and the noise

---@param readings Readings
---@param anomalies Matrix one for each reading
---@param rows Matrix|integer[]
---@return Sample
function covariance.sample(readings, anomalies, rows)
  rows = matrix.from(rows)
  local time = readings.time:rows(rows)
  local points = matrix.beside(readings.east:rows(rows), readings.north:rows(rows), time)
  return {
    points = points,
    anomalies = anomalies:rows(rows),
    sensors = readings.sensor:rows(rows),
    age = readings.time[#readings.time] - time:mean(),
    offsets = covariance.offsets(points, points),
  }
end

---@param parameters Parameters
---@param sample Sample
---@return Matrix # the Cholesky factor of the sample's covariance
function covariance.factor(parameters, sample)
  local offset, noise, cached = parameters.offset, parameters.noise, sample.cached
  if not cached or cached.offset ~= offset or cached.noise ~= noise then
    local errors = (sample.offsets * offset):add_diagonal(noise)
    cached = { offset = offset, noise = noise, covariance = errors }
    sample.cached = cached
  end
  local pattern = covariance.pattern(parameters, sample.points, sample.points)
  return (pattern + cached.covariance):cholesky()
end

return covariance
