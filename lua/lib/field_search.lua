-- Looks for the settings that score best, with as few tries as it can.

local search = {}

---Settings by name. `score` is among them once they have been judged.
---@alias Guess table<string, any>

---Gives the settings that change in a move of `step`, which is about 1 or -1.
---@alias Move fun(settings: Guess, step: number): Guess

---Multiplies the named settings by `factor` for each step.
---@param factor number
---@param ... string
---@return Move
function search.scale(factor, ...)
  local names = { ... }
  return function(settings, step)
    local changes = {}
    for _, name in ipairs(names) do
      changes[name] = settings[name] * factor ^ step
    end
    return changes
  end
end

---Turns the vector `east`, `north` by `angle` radians for each step.
---@param angle number
---@return Move
function search.turn(angle)
  return function(settings, step)
    local cos, sin = math.cos(angle * step), math.sin(angle * step)
    local east, north = settings.east, settings.north
    return { east = east * cos - north * sin, north = east * sin + north * cos }
  end
end

---Makes each move in turn: a step each way, and then to the top of the parabola through the scores.
---@param start Guess
---@param moves Move[]
---@param try fun(settings: Guess, changes: Guess): Guess makes and judges a changed copy
---@return Guess
function search.climb(start, moves, try)
  local best = start
  for _, move in ipairs(moves) do
    local from = best
    local down, up = try(from, move(from, -1)), try(from, move(from, 1))
    local slope, bend = (up.score - down.score) / 2, 2 * from.score - up.score - down.score
    local step = math.max(-2.5, math.min(2.5, slope / math.max(bend, 1e-9)))
    local is_new = math.abs(step) > 0.2 and math.abs(math.abs(step) - 1) > 0.2
    for _, tried in ipairs({ down, up, is_new and try(from, move(from, step)) or nil }) do
      if tried.score > best.score then best = tried end
    end
  end
  return best
end

---@param list Guess[]
---@param count integer
---@return Guess[] # the best of the list, best first
function search.best(list, count)
  local left, best = table.move(list, 1, #list, 1, {}), {}
  while #best < count and #left > 0 do
    local top = 1
    for i, settings in ipairs(left) do
      if settings.score > left[top].score then top = i end
    end
    best[#best + 1] = table.remove(left, top)
  end
  return best
end

return search
