-- Fits the covariance's parameters, and with them the clouds' motion, to blocks of readings.

local covariance = require("lib.field_covariance")
local search = require("lib.field_search")

local learning = {}

---@class Fit: Parameters
---@field score number the log prior, plus the weighted log likelihood of the blocks scored so far
---@field error_ratios number[] for each of those blocks, its errors' variance over that expected

-- Each parameter has a log-normal prior, which holds it until the readings clearly say otherwise.
local PRIORS = {
  { name = "length", median = 700, log_deviation = 0.7 },
  { name = "lifetime", median = 120, median_if_moving = 300, log_deviation = 0.7 },
  { name = "smoothness", median = 1 / 32, log_deviation = 1.5 },
  { name = "offset", median = 0.015, log_deviation = 1.2 },
  { name = "noise", median = 0.01, log_deviation = 1.2 },
}
local LEAST_NOISE = 0.001
local SPEEDS = { 2.5, 5, 9, 15, 24 } -- m/s, from which the search for a motion starts
local MOTION_PENALTY = 2 -- the score by which a motion starts behind still clouds
local CLEAR_LEAD = 3 -- a difference of scores that is not taken for chance

local BLOCK_WEIGHT = 0.4 -- blocks overlap, and clouds are not really Gaussian
local CALM = 0.3 -- a block weighs less below this share of the blocks' mean variance
local FREEDOM = 10 -- Student's degrees of freedom, which let each block have a variance of its own

---@param fit Fit
---@param wind? Drift
---@return number
local function log_prior(fit, wind)
  local speed = math.sqrt(fit.east ^ 2 + fit.north ^ 2)
  local score = 0
  for _, prior in ipairs(PRIORS) do
    local median = speed > 0 and prior.median_if_moving or prior.median
    score = score - (math.log(fit[prior.name] / median) / prior.log_deviation) ^ 2 / 2
  end
  if speed == 0 then return score end
  if wind then
    -- Clouds often go the way of the wind near the ground, and faster.
    local miss = (fit.east - 1.5 * wind.east) ^ 2 + (fit.north - 1.5 * wind.north) ^ 2
    score = score + MOTION_PENALTY * math.exp(-miss / (9 + wind.east ^ 2 + wind.north ^ 2))
  end
  return score - MOTION_PENALTY - (speed / 20) ^ 2 / 2
end

---What a fit is scored against.
---@class Evidence
---@field blocks Sample[] newest first
---@field weights number[] one for each block
---@field wind? Drift

---Calm blocks weigh less, since they say little about the clouds that follow.
---@param blocks Sample[]
---@return number[]
local function weights_of(blocks)
  local variances, weights = {}, {}
  for i, block in ipairs(blocks) do
    variances[i] = ((block.anomalies - block.anomalies:mean()) ^ 2):mean() + 1e-9
  end
  for i, variance in ipairs(variances) do
    weights[i] = BLOCK_WEIGHT * math.min(1, variance / (CALM * matrix.mean(variances)))
  end
  return weights
end

---A changed copy of a fit, scored on no block yet. What neither gives is the prior's median.
---@param evidence Evidence
---@param from table
---@param changes table
---@return Fit
local function changed(evidence, from, changes)
  local fit = { east = changes.east or from.east, north = changes.north or from.north }
  for _, prior in ipairs(PRIORS) do
    fit[prior.name] = changes[prior.name] or from[prior.name] or prior.median
  end
  fit.noise = math.max(fit.noise, LEAST_NOISE)
  -- Powers of two leave few curves to compute.
  fit.smoothness = 2 ^ math.min(math.floor(math.log(fit.smoothness, 2) + 0.5), -1)
  fit.score, fit.error_ratios = log_prior(fit, evidence.wind), {}
  return fit
end

---Brings a fit's score up to the first `count` blocks.
---@param evidence Evidence
---@param fit Fit
---@param count number
---@return Fit
local function score(evidence, fit, count)
  for i = #fit.error_ratios + 1, math.min(count, #evidence.blocks) do
    local factor = covariance.factor(fit, evidence.blocks[i])
    local errors = factor:solve_lower(evidence.blocks[i].anomalies)
    local squares, n = (errors * errors):sum(), #errors
    local likelihood = -factor:diagonal():log():sum()
      - (n + FREEDOM) / 2 * math.log((squares + FREEDOM) / (n + FREEDOM))
    fit.error_ratios[i] = squares / n
    fit.score = fit.score + evidence.weights[i] * likelihood
  end
  return fit
end

---Tries every direction at every speed on the newest blocks, and the better ones on more blocks.
---@param evidence Evidence
---@param still Fit
---@return Fit[] # best first
local function scan_motions(evidence, still)
  local fits = {}
  for ring, speed in ipairs(SPEEDS) do
    local directions = math.min(4 + 2 * ring, 12)
    for i = 1, directions do
      local angle = 2 * math.pi * (i + ring / 2) / directions
      fits[#fits + 1] = changed(evidence, still, {
        east = speed * math.cos(angle),
        north = speed * math.sin(angle),
        lifetime = 2 * still.lifetime,
      })
    end
  end
  for _, round in ipairs({ { 2, 16 }, { 5, 5 }, { math.huge, 3 } }) do
    local block_count, survivors = table.unpack(round)
    for _, fit in ipairs(fits) do
      score(evidence, fit, block_count)
    end
    fits = search.best(fits, survivors)
  end
  return fits
end

local scale, turn = search.scale, search.turn
local STILL_MOVES = {
  scale(3, "noise"),
  scale(4, "smoothness"),
  scale(1.7, "lifetime"),
  scale(1.7, "length"),
  scale(3, "offset"),
}
local COARSE_MOVES = {
  turn(0.2),
  scale(1.25, "east", "north"),
  scale(1.7, "lifetime"),
  scale(1.5, "length"),
}
local FINE_MOVES = {
  scale(2, "smoothness"),
  scale(3, "noise", "offset"),
  turn(0.08),
  scale(1.15, "east", "north"),
  scale(1.4, "lifetime", "length"),
  scale(1.5, "lifetime"),
}

---Fine moves are costly, so each round needs a greater gain from the round before.
---@param moving Fit
---@param still Fit
---@param try fun(from: Fit, changes: table): Fit
---@return Fit
local function refine(moving, still, try)
  local before, best = still, search.climb(moving, COARSE_MOVES, try)
  for round = 1, 3 do
    if best.score < before.score + CLEAR_LEAD * round ^ 2 then break end
    before, best = best, search.climb(best, FINE_MOVES, try)
  end
  return best
end

---Whether a motion is worth reporting. One fixed sensor, for example, shows how fast the clouds
---change but not which way they go. So the motion must also beat itself turned to either side.
---@param moving Fit
---@param rivals Fit[]
---@param try fun(from: Fit, changes: table): Fit
---@return boolean
local function is_clear(moving, rivals, try)
  local east, north, to_beat = moving.east, moving.north, moving.score - CLEAR_LEAD
  local lengths_travelled = math.sqrt(east ^ 2 + north ^ 2) * moving.lifetime / moving.length
  return lengths_travelled > 0.7
    and search.best(rivals, 1)[1].score < to_beat
    and try(moving, { east = north, north = -east }).score < to_beat
    and try(moving, { east = -north, north = east }).score < to_beat
end

---@param blocks Sample[] newest first; with none, the priors decide
---@param wind? Drift
---@return Fit[] # the fits that the readings leave open, best first
---@return Drift? # the clouds' motion, if it is clear
function learning.fit(blocks, wind)
  local evidence = { blocks = blocks, weights = weights_of(blocks), wind = wind }
  local function try(from, changes)
    return score(evidence, changed(evidence, from, changes), #blocks)
  end
  local still = search.climb(try({}, { east = 0, north = 0 }), STILL_MOVES, try)
  local fits = scan_motions(evidence, still)
  local moving = refine(fits[1], still, try)
  local reversed = try(moving, { east = -moving.east, north = -moving.north })

  fits = search.best({ moving, fits[2], fits[3], reversed, still }, 5)
  while fits[#fits].score < fits[1].score - CLEAR_LEAD do
    table.remove(fits)
  end
  if not is_clear(moving, { still, reversed }, try) then return fits end
  return fits, { east = moving.east, north = moving.north }
end

return learning
