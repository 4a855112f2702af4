-- Simple kriging in space and time, with fixed settings. It is the reference for other models, and
-- a good file to copy. It believes every reading, and knows nothing of the clouds' motion.

local LENGTH = 700 -- metres
local DURATION = 100 -- seconds
local NOISE = 0.03 -- as a share of the readings' variance
local MAX_READINGS = 400
local BATCH = 500 -- targets at a time, to stay within the memory limit

---@param where Readings|Targets
---@return Matrix # a row for each, in which a distance of 1 is one LENGTH or one DURATION
local function scaled(where)
  return matrix.beside(where.east / LENGTH, where.north / LENGTH, where.time / DURATION)
end

---@param a Matrix
---@param b Matrix
---@return Matrix
local function correlation(a, b)
  return matrix.exp(-a:distances(b) ^ 1.3)
end

---@type Model
return function(readings, targets)
  local mean = readings.value:mean()
  local deviation = math.sqrt(((readings.value - mean) ^ 2):mean())

  -- Of too many readings, keep those that are recent and far apart.
  local all = scaled(readings)
  local kept = all:spread_out(MAX_READINGS, matrix.exp(readings.time / DURATION))
  local known = all:rows(kept)
  local factor = correlation(known, known):add_diagonal(NOISE):cholesky()
  local whitened = factor:solve_lower(readings.value:rows(kept) - mean):transpose()

  local wanted, count = scaled(targets), #targets.time
  local values, deviations = {}, {}
  for first = 1, count, BATCH do
    local batch = wanted:rows(matrix.range(first, math.min(first + BATCH - 1, count)))
    local weights = factor:solve_lower(correlation(known, batch))
    local value = mean + whitened:dot(weights)
    local unexplained = 1 + NOISE - (weights * weights):column_sums()
    table.move(value:list(), 1, #value, first, values)
    table.move((deviation * unexplained:sqrt()):list(), 1, #value, first, deviations)
  end
  return { values = values, deviations = deviations, prior_deviation = deviation }
end
