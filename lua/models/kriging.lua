-- Kriging in space and time, under clouds that drift and change. docs/models.md explains it.
--
-- The readings are taken as their mean plus a Gaussian process. A "sky" is one guess at that
-- process's settings. Skies are judged by how well they predict each reading from those next to it,
-- and the estimate is an average over the best few.

local cleaning = require("lib.field_cleaning")
local samples = require("lib.field_samples")
local search = require("lib.field_search")
local tracks = require("lib.field_tracks")

---@class Sky
---@field length number metres over which the pattern stays alike
---@field life number seconds over which it stays alike, for someone who drifts with it
---@field blur number the share of `length` below which the pattern is smooth
---@field patchy number the variance of what belongs to one spot, such as a sensor's calibration
---@field noise number the variance of what belongs to one reading
---@field east number the pattern's motion, in m/s
---@field north number
---@field score number the logarithm of how probable the sky is, given the readings so far
---@field misfits number[] for each block judged, the variance of its errors over that expected

-- Variances are shares of the readings' variance. LEEWAY is the standard deviation of a setting's
-- logarithm: it keeps the fit near USUAL until the readings clearly say otherwise.
local USUAL = { length = 700, life = 120, blur = 1 / 32, patchy = 0.015, noise = 0.01 }
local LEEWAY = { length = 0.7, life = 0.7, blur = 1.5, patchy = 1.2, noise = 1.2 }
local LEAST_NOISE = 0.001
local DRIFTING_LIFE = 2.5 -- how much longer a pattern usually lives when it is followed
local POWER = 1.3 -- the roughness of the pattern: 1 is rough, and 2 is smooth
local BROAD_SHARE = 0.3 -- of the variance, which is in a larger and slower pattern
local BROAD_SIZE = 4
local SPOT_LENGTH = 30 -- metres
local SPOT_LIFE = 300 -- seconds

local TRUST = 0.5 -- evidence is discounted, since clouds are not really Gaussian
local MEMORY = 2000 -- seconds over which evidence fades
local MOTION_COST = 2 -- the score by which a motion starts behind a still sky
local MOTION_PROOF = 3 -- the score by which it must lead to be reported
local CALM = 0.3 -- a block counts for less below this share of the blocks' mean variance
local STEADY = 10 -- Student's degrees of freedom; with more, all blocks are equally wild
local SOFTEN = 2 -- divides the scores when skies are averaged

local WIDEN = 1.1 -- the next clouds may be darker than any so far
local RECENT = 400 -- seconds over which errors are remembered, to scale the deviations
local CROSS = 0.7 -- the weight there of the errors in predicting one sensor from the others
local OUTDATED = 300 -- seconds without readings after which even their mean is doubted
local DOUBT = 0.15 -- the share of what a forecast explains that is not relied on

local KNOWN_READINGS = 200 -- to estimate from
local BLOCKS = 12 -- to learn from
local BATCH = 300 -- targets at a time, to stay within the memory limit

-- The covariance

local CURVE_STEP = 0.005
local curves = {}

---The correlation at each distance. It is a table, since looking up is quicker than `exp`.
---@param blur number
---@return Matrix
local function curve_of(blur)
  if not curves[blur] then
    local distance = matrix.range(0, 3000) * CURVE_STEP
    local decay = (distance ^ 2 + blur ^ 2) ^ (POWER / 2) - blur ^ POWER
    curves[blur] = (1 - BROAD_SHARE) * matrix.exp(-decay)
      + BROAD_SHARE * matrix.exp(-decay / BROAD_SIZE ^ POWER)
  end
  return curves[blur]
end

---The correlation of the drifting pattern. Points have the columns east, north and time.
---@param sky Sky
---@param a Matrix
---@param b Matrix
---@return Matrix
local function pattern(sky, a, b)
  local drifting_frame = matrix.from({
    { 1 / sky.length, 0, 0 },
    { 0, 1 / sky.length, 0 },
    { -sky.east / sky.length, -sky.north / sky.length, 1 / sky.life },
  })
  local from = a:dot(drifting_frame)
  local to = a == b and from or b:dot(drifting_frame)
  return from:distances(to):interpolate(curve_of(sky.blur), CURVE_STEP)
end

local SPOT_SCALE = matrix.from({ { SPOT_LENGTH, SPOT_LENGTH, SPOT_LIFE } })
local SPOT_CURVE = matrix.exp(-matrix.range(0, 1500) * 0.01)

---The correlation of what stays at one spot while the clouds pass.
---@param a Matrix
---@param b Matrix
---@return Matrix
local function spots(a, b)
  return (a / SPOT_SCALE):distances(b / SPOT_SCALE):interpolate(SPOT_CURVE, 0.01)
end

---Some readings, ready to compute with.
---@class Sample
---@field points Matrix
---@field anomalies Matrix standard deviations from the mean
---@field age number seconds before the newest reading, on average
---@field weight? number how much a block's evidence counts
---@field sensors Matrix
---@field spots Matrix
---@field errors? {patchy: number, noise: number, covariance: Matrix} as last computed

---@param sky Sky
---@param sample Sample
---@return Matrix # the Cholesky factor of the sample's covariance
local function factor_of(sky, sample)
  local errors = sample.errors
  if not errors or errors.patchy ~= sky.patchy or errors.noise ~= sky.noise then
    local covariance = (sample.spots * sky.patchy):add_diagonal(sky.noise)
    errors = { patchy = sky.patchy, noise = sky.noise, covariance = covariance }
    sample.errors = errors
  end
  return (pattern(sky, sample.points, sample.points) + errors.covariance):cholesky()
end

-- Learning the sky

---The logarithm of how probable a sky is before any reading.
---@param sky Sky
---@param wind? Drift
---@return number
local function plausibility(sky, wind)
  local speed = math.sqrt(sky.east ^ 2 + sky.north ^ 2)
  local score = 0
  for name, usual in pairs(USUAL) do
    if name == "life" and speed > 0 then usual = usual * DRIFTING_LIFE end
    score = score - (math.log(sky[name] / usual) / LEEWAY[name]) ^ 2 / 2
  end
  if speed == 0 then return score end
  if wind then
    -- Clouds often go the way of the wind near the ground, and faster.
    local miss = (sky.east - 1.5 * wind.east) ^ 2 + (sky.north - 1.5 * wind.north) ^ 2
    score = score + MOTION_COST * math.exp(-miss / (9 + wind.east ^ 2 + wind.north ^ 2))
  end
  return score - MOTION_COST - (speed / 20) ^ 2 / 2
end

---@param from table
---@param changes table
---@param wind? Drift
---@return Sky
local function new_sky(from, changes, wind)
  local sky = { misfits = {} }
  for _, name in ipairs({ "length", "life", "blur", "patchy", "noise", "east", "north" }) do
    sky[name] = changes[name] or from[name]
  end
  sky.noise = math.max(sky.noise, LEAST_NOISE)
  sky.blur = 2 ^ math.min(math.floor(math.log(sky.blur, 2) + 0.5), -1) -- few curves to compute
  sky.score = plausibility(sky, wind)
  return sky
end

---Old blocks count for less. So do calm ones, which say little about the clouds that follow.
---@param blocks Sample[]
local function weigh(blocks)
  local variances = {}
  for i, block in ipairs(blocks) do
    variances[i] = ((block.anomalies - block.anomalies:mean()) ^ 2):mean() + 1e-9
  end
  for i, block in ipairs(blocks) do
    local liveliness = math.min(1, variances[i] / (CALM * matrix.mean(variances)))
    block.weight = TRUST * liveliness * math.exp(-block.age / MEMORY)
  end
end

---Adds the evidence of the first `count` blocks to a sky's score. The likelihood is Student's,
---which lets each block be calmer or wilder than the others.
---@param sky Sky
---@param blocks Sample[]
---@param count integer
---@return Sky
local function judge(sky, blocks, count)
  for i = #sky.misfits + 1, math.min(count, #blocks) do
    local block = blocks[i]
    local factor = factor_of(sky, block)
    local errors = factor:solve_lower(block.anomalies)
    local squares, n = (errors * errors):sum(), #errors
    local likelihood = -factor:diagonal():log():sum()
      - (n + STEADY) / 2 * math.log((squares + STEADY) / (n + STEADY))
    sky.misfits[i] = squares / n
    sky.score = sky.score + block.weight * likelihood
  end
  return sky
end

---Tries every direction at every speed on the newest blocks, and the better ones on more blocks.
---@param still Sky
---@param blocks Sample[]
---@param wind? Drift
---@return Sky[] # best first
local function scan_motions(still, blocks, wind)
  local skies = {}
  for ring, speed in ipairs({ 2.5, 5, 9, 15, 24 }) do
    local directions = math.min(4 + 2 * ring, 12)
    for i = 1, directions do
      local angle = 2 * math.pi * (i + ring / 2) / directions
      local east, north, life = speed * math.cos(angle), speed * math.sin(angle), 2 * still.life
      skies[#skies + 1] = new_sky(still, { east = east, north = north, life = life }, wind)
    end
  end
  for _, round in ipairs({ { 2, 16 }, { 5, 5 }, { BLOCKS, 3 } }) do
    local block_count, survivors = table.unpack(round)
    for _, sky in ipairs(skies) do
      judge(sky, blocks, block_count)
    end
    skies = search.best(skies, survivors)
  end
  return skies
end

---@param blocks Sample[]
---@param wind? Drift
---@return Sky[] # the skies to average over, best first
---@return Drift?
local function learn(blocks, wind)
  weigh(blocks)
  local scale, turn = search.scale, search.turn
  local function try(from, changes)
    return judge(new_sky(from, changes, wind), blocks, BLOCKS)
  end
  local still = search.climb(try(USUAL, { east = 0, north = 0 }), {
    scale(3, "noise"),
    scale(4, "blur"),
    scale(1.7, "life"),
    scale(1.7, "length"),
    scale(3, "patchy"),
  }, try)

  local skies = scan_motions(still, blocks, wind)
  skies[1] = search.climb(skies[1], {
    turn(0.2),
    scale(1.25, "east", "north"),
    scale(1.7, "life"),
    scale(1.5, "length"),
  }, try)
  -- Polishing is costly, so each round needs a greater gain from the round before.
  local before = still
  for round = 1, 3 do
    if skies[1].score < before.score + MOTION_PROOF * round ^ 2 then break end
    before = skies[1]
    skies[1] = search.climb(skies[1], {
      scale(2, "blur"),
      scale(3, "noise", "patchy"),
      turn(0.08),
      scale(1.15, "east", "north"),
      scale(1.4, "life", "length"),
      scale(1.5, "life"),
    }, try)
  end
  -- One fixed sensor, for example, shows how fast the sky changes but not which way it goes.
  local best = skies[1]
  local reversed = try(best, { east = -best.east, north = -best.north })
  skies[#skies + 1] = reversed
  -- A pattern that changes faster than it travels has no motion worth reporting.
  local travel = math.sqrt(best.east ^ 2 + best.north ^ 2) * best.life / best.length
  local lead = best.score - math.max(still.score, reversed.score)
  local motion = lead > MOTION_PROOF and travel > 0.7 and { east = best.east, north = best.north }

  skies[#skies + 1] = still
  skies = search.best(skies, #skies)
  while skies[#skies].score < skies[1].score - 3 * SOFTEN do
    table.remove(skies)
  end
  return skies, motion or nil
end

-- Estimating

---Predicts each sensor of a block from the others.
---@param sky Sky
---@param block Sample
---@return number[] # for each sensor, the variance of the errors over what the sky expects
local function cross_validate(sky, block)
  local function inverse(factor)
    local size = factor:shape()
    return factor:solve_lower(matrix.filled(size, size, 0):add_diagonal(1))
  end
  local root = inverse(factor_of(sky, block))
  local precision = root:transpose():dot(root)
  local pulls = precision:dot(block.anomalies)
  local ratios, done = {}, {}
  for _, sensor in ipairs(block.sensors:list()) do
    if not done[sensor] then
      done[sensor] = true
      local rows = (block.sensors - sensor):abs():below(0.5):find()
      local own_root = inverse(precision:rows(rows):transpose():rows(rows):cholesky())
      local covariance = own_root:transpose():dot(own_root)
      ratios[#ratios + 1] = (covariance:dot(pulls:rows(rows)) ^ 2 / covariance:diagonal()):mean()
    end
  end
  return ratios
end

---How much larger than a sky expects its errors have been of late, as a ratio of variances.
---@param sky Sky
---@param blocks Sample[]
---@return number
local function recent_misfit(sky, blocks)
  local total, weights = 0.2, 0.2
  for i, block in ipairs(blocks) do
    local weight = math.exp(-block.age / RECENT)
    local misfit = CROSS * matrix.mean(cross_validate(sky, block)) + (1 - CROSS) * sky.misfits[i]
    total, weights = total + weight * misfit, weights + weight
  end
  return total / weights
end

---@param sky Sky
---@param known Sample
---@param misfit number
---@return fun(points: Matrix, near: Matrix): Matrix, Matrix # gives anomalies and their variances
local function predictor(sky, known, misfit)
  local factor = factor_of(sky, known)
  local whitened = factor:solve_lower(known.anomalies):transpose()
  local newest = known.points:column(3):max()
  return function(points, near)
    local weights = factor:solve_lower(pattern(sky, known.points, points) + near * sky.patchy)
    local whole = 1 + sky.patchy + sky.noise
    local unexplained = (1 - (weights * weights):column_sums() / whole):at_least(0)
    -- The sky itself may change, so a forecast is less sure than kriging says.
    local doubt = DOUBT * (1 - matrix.exp((newest - points:column(3):transpose()) / 100))
    unexplained = unexplained + doubt * (1 - unexplained)
    -- Recent errors tell how good the estimate is near readings, and nothing about far from them.
    local scale = misfit + (1 - misfit) * unexplained ^ 2
    return whitened:dot(weights), whole * unexplained * scale
  end
end

---The mean and the variance of the skies' predictions, each weighed by its score.
---@param skies Sky[]
---@param blocks Sample[]
---@param known Sample
---@param targets Targets
---@return Matrix anomalies
---@return Matrix variances
local function predict(skies, blocks, known, targets)
  local predictors, weights, misfit = {}, {}, recent_misfit(skies[1], blocks)
  for i, sky in ipairs(skies) do
    predictors[i] = predictor(sky, known, misfit)
    weights[i] = math.exp((sky.score - skies[1].score) / SOFTEN)
  end
  local shares = matrix.from(weights) / matrix.sum(weights)
  local wanted, count = matrix.beside(targets.east, targets.north, targets.time), #targets.time
  local anomalies, variances = {}, {}
  for first = 1, count, BATCH do
    local points = wanted:rows(matrix.range(first, math.min(first + BATCH - 1, count)))
    local near = spots(known.points, points)
    local mean, square = matrix.from(0), matrix.from(0)
    for i, predict_at in ipairs(predictors) do
      local anomaly, variance = predict_at(points, near)
      mean, square = mean + shares[i] * anomaly, square + shares[i] * (anomaly ^ 2 + variance)
    end
    table.move(mean:list(), 1, #mean, first, anomalies)
    table.move((square - mean ^ 2):at_least(0):list(), 1, #mean, first, variances)
  end
  return matrix.from(anomalies), matrix.from(variances)
end

---How far the field may be from the mean, besides what the readings' own spread shows. A few
---readings, or identical ones, show no spread, so their size is the only guide.
---@param readings Readings
---@param sensor_count integer
---@param mean number
---@param spread number
---@return number
local function unseen_spread(readings, sensor_count, mean, spread)
  local count = #readings.time
  local span = readings.time[count] - readings.time[1]
  local evidence = math.min(count - 1, span / 30 + sensor_count - 1)
  local share = math.max(math.exp(-evidence) / 4, spread == 0 and 0.01 or 0)
  return share * (mean == 0 and 1 or math.abs(mean))
end

---@type Model
return function(readings, targets, world)
  local tilt_error, stuck
  readings, tilt_error = cleaning.without_tilted(readings, world)
  readings, stuck = cleaning.without_stuck(readings)
  readings = cleaning.without_spikes(readings)

  local low, high, mean = readings.value:min(), readings.value:max(), readings.value:mean()
  local spread = low < high and math.sqrt(((readings.value - mean) ^ 2):mean()) or 0
  local newest = readings.time[#readings.time]

  ---@return Sample
  local function sample_of(rows)
    local chosen = tracks.select(readings, rows)
    local points = matrix.beside(chosen.east, chosen.north, chosen.time)
    return {
      points = points,
      anomalies = (chosen.value - mean) / (spread > 0 and spread or math.huge),
      age = newest - chosen.time:mean(),
      sensors = chosen.sensor,
      spots = spots(points, points),
    }
  end

  local all, blocks = tracks.by_sensor(readings), {}
  for i, rows in ipairs(spread > 0 and samples.blocks(readings, all, BLOCKS) or {}) do
    blocks[i] = sample_of(rows)
  end
  local skies, motion = learn(blocks, world.wind)
  local known = sample_of(samples.recent(readings, all, KNOWN_READINGS))
  local anomalies, variances = predict(skies, blocks, known, targets)

  -- Kriging overshoots beside a sharp edge.
  local margin = (high - low) / 20
  local least = low >= 0 and math.max(low - margin, 0) or low - margin
  local values = (mean + spread * anomalies):at_least(least):at_most(high + margin)
  local whole = (WIDEN * spread) ^ 2 + unseen_spread(readings, #all, mean, spread) ^ 2
  whole = whole * math.min(math.max(-newest / OUTDATED, 1), 4)
  return {
    values = values,
    deviations = (whole * variances + (tilt_error * values) ^ 2):sqrt(),
    prior_deviation = math.sqrt(
      whole * (1 + skies[1].patchy + skies[1].noise) + (tilt_error * mean) ^ 2
    ),
    motion = motion,
    sensors_left_out = stuck,
  }
end
