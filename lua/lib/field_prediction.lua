-- Simple kriging of anomalies, averaged over several fits, with variances that are calibrated by
-- the recent errors.

local covariance = require("lib.field_covariance")

local prediction = {}

local ERROR_MEMORY = 400 -- seconds over which errors are remembered
local FORECAST_DOUBT = 0.15 -- the share of what a forecast explains that is not relied on
local BATCH = 300 -- targets at a time, to stay within the memory limit

---@param factor Matrix
---@return Matrix # the inverse of the matrix whose Cholesky factor this is
local function inverse(factor)
  local size = factor:shape()
  local root = factor:solve_lower(matrix.filled(size, size, 0):add_diagonal(1))
  return root:transpose():dot(root)
end

---Predicts each sensor of a block from the others.
---@param fit Fit
---@param block Sample
---@return number # the variance of the errors over that expected
local function cross_validate(fit, block)
  local precision = inverse(covariance.factor(fit, block))
  local weighted = precision:dot(block.anomalies)
  local ratios, done = {}, {}
  for _, sensor in ipairs(block.sensors:list()) do
    if not done[sensor] then
      done[sensor] = true
      local rows = (block.sensors - sensor):abs():below(0.5):find()
      local expected = inverse(precision:rows(rows):transpose():rows(rows):cholesky())
      ratios[#ratios + 1] = (expected:dot(weighted:rows(rows)) ^ 2 / expected:diagonal()):mean()
    end
  end
  return matrix.mean(ratios)
end

---How many different spots some readings come from. A sensor that flies visits many.
---@param sample Sample
---@return number
local function count_spots(sample)
  local places = sample.points * { { 1, 1, 0 } }
  return (1 / covariance.offsets(places, places):column_sums()):sum()
end

---The variance of the recent errors over what a fit expects. With few blocks, it is near 1.
---@param fit Fit
---@param blocks Sample[]
---@param spots number
---@return number at_sensors in predicting each reading from the readings next to it
---@return number between_sensors in predicting each sensor from the others
local function recent_error_ratios(fit, blocks, spots)
  -- A few spots are a small sample of the site, so widen as Student's distribution does.
  local small_sample = 1 + 2 / spots
  local own, crossed, weights = 0.2, 0.2, 0.2
  for i, block in ipairs(blocks) do
    local weight = math.exp(-block.age / ERROR_MEMORY)
    own = own + weight * fit.error_ratios[i]
    crossed = crossed + weight * small_sample * cross_validate(fit, block)
    weights = weights + weight
  end
  return own / weights, crossed / weights
end

---Scales a small variance by the ratio of the recent errors. They say less about places far from
---any reading, so a larger variance is scaled less, but it never becomes the smaller of the two.
---@param unexplained Matrix the share of the variance that kriging leaves
---@param ratio Matrix
---@return Matrix
local function calibrated(unexplained, ratio)
  local top_of_curve = (ratio / (3 * (ratio - 1)):at_least(0)):sqrt()
  unexplained = unexplained:at_most(top_of_curve)
  return unexplained * (ratio + (1 - ratio) * unexplained ^ 2)
end

---@param fit Fit
---@param known Sample
---@return fun(points: Matrix, offsets: Matrix, ratio: Matrix): Matrix, Matrix # means and variances
local function predictor(fit, known)
  local factor = covariance.factor(fit, known)
  local whitened = factor:solve_lower(known.anomalies):transpose()
  local newest, total = known.points:column(3):max(), 1 + fit.offset + fit.noise
  return function(points, offsets, ratio)
    local to_known = covariance.pattern(fit, known.points, points) + offsets * fit.offset
    local weights = factor:solve_lower(to_known)
    local explained = ((weights * weights):column_sums() / total):at_most(1)
    -- The parameters themselves may change, so a forecast is less sure than kriging says.
    local doubt = FORECAST_DOUBT * (1 - matrix.exp((newest - points:column(3):transpose()) / 100))
    return whitened:dot(weights), total * calibrated(1 - explained * (1 - doubt), ratio)
  end
end

---@param fits Fit[] best first
---@param blocks Sample[] those that the fits were scored on
---@param known Sample the readings to estimate from
---@param targets Targets
---@return Matrix anomalies
---@return Matrix variances
---@return number prior_variance far from any reading
function prediction.at(fits, blocks, known, targets)
  local at_sensors, between_sensors = recent_error_ratios(fits[1], blocks, count_spots(known))
  local excess = math.max(between_sensors - math.max(at_sensors, 1), 0)
  local predictors, weights = {}, {}
  for i, fit in ipairs(fits) do
    predictors[i], weights[i] = predictor(fit, known), math.exp(fit.score - fits[1].score)
  end
  local shares = matrix.from(weights) / matrix.sum(weights)

  local wanted, count = matrix.beside(targets.east, targets.north, targets.time), #targets.time
  local anomalies, variances = {}, {}
  for first = 1, count, BATCH do
    local points = wanted:rows(matrix.range(first, math.min(first + BATCH - 1, count)))
    local offsets = covariance.offsets(known.points, points)
    -- Sensors that disagree leave doubt between them, and not at them.
    local ratio = matrix.from(between_sensors)
    if excess > 0 then ratio = ratio - excess * (offsets * offsets):column_sums():at_most(1) end
    local mean, square = matrix.from(0), matrix.from(0)
    for i, predict in ipairs(predictors) do
      local anomaly, variance = predict(points, offsets, ratio)
      mean, square = mean + shares[i] * anomaly, square + shares[i] * (anomaly ^ 2 + variance)
    end
    table.move(mean:list(), 1, #mean, first, anomalies)
    table.move((square - mean ^ 2):at_least(0):list(), 1, #mean, first, variances)
  end
  local far = calibrated(matrix.from(1), matrix.from(between_sensors))[1]
  return matrix.from(anomalies), matrix.from(variances), far * (1 + fits[1].offset + fits[1].noise)
end

return prediction
