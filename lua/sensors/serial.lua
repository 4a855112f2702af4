-- Reads an instrument that prints lines of text, such as "812.4" or "E=812,4 W/m2". With no
-- settings it reads irradiance. docs/sensors.md says how to read other magnitudes and formats.
--
-- A wrong number is worse than none. So a line is used only if it fits the magnitude, and only if
-- no other kind of line from the instrument fits as well.

local driver = require("lib.driver")
local lines = require("lib.lines")

local TIMEOUT_SECONDS = 3
local POLL_SECONDS = 0.1
local FRESH_SECONDS = 1 -- an older line may have been measured somewhere else
local REMEMBERED_SECONDS = 10
local LONGEST_CYCLE = 4 -- the most magnitudes that are noticed when they take turns on like lines
local LINES_TO_TRUST = 4 -- the first reading waits for this many lines, or for this long:
local SECONDS_TO_TRUST = 2

-- The words that labels use for a magnitude, besides its name, and words that could label anything.
local SYNONYMS = {
  irradiance = "e g ghi gti poa irr irrad irradiancia sun sol solar rad radiation global"
    .. " pyranometer",
  temperature = "t temp",
}
local NEUTRAL_WORDS = "ch chan channel sensor value val reading data"

---@class Wanted: Quantity
---@field name string
---@field words string that may label it
---@field label string?
---@field column integer?
---@field pattern string?
---@field decimal ("point"|"comma")?
---@field has_own_unit boolean no other magnitude of the instrument has its unit
---@field is_alone boolean the instrument has no other magnitude

---@class Match
---@field fit integer how surely the line is about the magnitude; the higher, the surer
---@field kind string the same for each line of one series
---@field digits string? absent if the line is about the magnitude, but has no usable number

---@param label string
---@param wanted Wanted
---@return "named"|"neutral"|"other"
local function judge_label(label, wanted)
  if wanted.label then
    return label == wanted.label and "named" or "other"
  end
  local verdict = "neutral"
  for word in label:gmatch("[%a\128-\255]+") do
    if string.find(" " .. wanted.words .. " ", " " .. word .. " ", 1, true) then
      verdict = "named"
    elseif not string.find(" " .. NEUTRAL_WORDS .. " ", " " .. word .. " ", 1, true) then
      return "other"
    end
  end
  return verdict
end

---@param text string
---@param wanted Wanted
---@return Match?
local function match_by_label_and_unit(text, wanted)
  local parts = lines.split(text)
  local label = judge_label(parts.label, wanted)
  local has_unit = parts.unit == lines.plain_unit(wanted.unit)
  local digits = (has_unit or parts.unit == "") and parts.digits or nil
  local fit
  if label == "named" then
    fit = 3
  elseif wanted.label or not digits then
    return nil
  elseif has_unit and wanted.has_own_unit then
    fit = 2
  elseif label == "neutral" and wanted.is_alone then
    fit = 1
  end
  return fit and { fit = fit, kind = parts.label, digits = digits }
end

---@param text string
---@param wanted Wanted
---@return Match?
local function match(text, wanted)
  if wanted.pattern then
    local captured = text:match(wanted.pattern)
    return captured and { fit = 1, kind = "", digits = lines.only_number(tostring(captured)) }
  elseif wanted.column then
    local columns = lines.columns(text, wanted.decimal == "comma")
    local digits = lines.only_number(columns[wanted.column] or "")
    return digits and { fit = 1, kind = #columns .. " columns", digits = digits }
  end
  return match_by_label_and_unit(text, wanted)
end

---@param digits string?
---@param wanted Wanted
---@return number? value
---@return string? problem
local function value_of(digits, wanted)
  local values = {}
  for _, mark in ipairs(wanted.decimal and { wanted.decimal } or { "point", "comma" }) do
    local value = digits and lines.number(digits, mark)
    if driver.is_plausible(wanted, value) and value ~= values[1] then
      table.insert(values, value)
    end
  end
  if #values == 2 then
    return nil, string.format("%s is ambiguous: set decimal = point or decimal = comma", digits)
  end
  return values[1]
end

---@class Series the recent lines that fit a magnitude best
---@field line InstrumentLine the newest
---@field match Match the newest line's
---@field count integer
---@field seconds number the age of the oldest
---@field values number[] of the lines that have one
---@field rival InstrumentLine? a line of another kind, which fits as well

---@param recent InstrumentLine[]
---@param wanted Wanted
---@return Series?
local function best_of(recent, wanted)
  local best
  for _, line in ipairs(recent) do
    local found = line.age < REMEMBERED_SECONDS and match(line.text, wanted) or nil
    if found and (not best or found.fit > best.match.fit) then
      best = { line = line, match = found, count = 0, seconds = 0, values = {} }
    end
    if found and found.fit == best.match.fit then
      best.count, best.seconds = best.count + 1, line.age
      best.values[#best.values + 1] = value_of(found.digits, wanted)
      best.rival = best.rival or found.kind ~= best.match.kind and line or nil
    end
  end
  return best
end

---@param values number[]
---@param lag integer
---@return number change the mean difference between values that are `lag` lines apart
local function mean_change(values, lag)
  local sum = 0
  for index = 1, #values - lag do
    sum = sum + math.abs(values[index + lag] - values[index])
  end
  return sum / (#values - lag)
end

---Several magnitudes on like lines make the values jump, and come back after a few lines. One
---magnitude does not, however noisy it is: its values are no closer for being further apart.
---@param values number[]
---@return boolean
local function take_turns(values)
  for cycle = 2, math.min(LONGEST_CYCLE, #values // 2) do
    local jump = mean_change(values, 1)
    local is_large = jump > 0.1 * math.max(math.abs(values[1]), math.abs(values[2]))
    if is_large and mean_change(values, cycle) < jump / 4 then
      return true
    end
  end
  return false
end

---@param wanted Wanted
---@param timeout number
---@return fun(): number
local function reader(wanted, timeout)
  local used_number, used_fit = 0, 0

  ---@return number? value
  ---@return string? problem nil while there is nothing new to judge
  ---@return boolean? is_first whether it waits only for the instrument to repeat itself
  local function look()
    local recent = vehicle.instrument_lines()
    if not recent[1] or recent[1].age >= FRESH_SECONDS or recent[1].number <= used_number then
      return nil
    end
    local best = best_of(recent, wanted)
    if not best then
      local message = "the instrument's line is not one reading of %s: %s"
      return nil, message:format(wanted.name, recent[1].text)
    elseif best.rival then
      local message = "set %s.label to choose between '%s' and '%s'"
      return nil, message:format(wanted.name, best.line.text, best.rival.text)
    elseif best.match.fit < used_fit then
      return nil, "the instrument has stopped printing " .. wanted.name
    elseif take_turns(best.values) then
      local message = "%g and %g seem to be different magnitudes: make the instrument label them"
      return nil, message:format(best.values[2], best.values[1])
    end
    local value, problem = value_of(best.match.digits, wanted)
    if not value then
      return nil, problem or ("the instrument's line is not one reading: " .. best.line.text)
    elseif best.line.age >= FRESH_SECONDS or best.line.number <= used_number then
      return nil, "the instrument has stopped printing " .. wanted.name
    elseif best.count == 1 and used_number == 0 then
      -- Until a line of this kind comes again, a line that fits better may be on its way.
      return nil, "the instrument has printed only one reading", true
    elseif best.count < LINES_TO_TRUST and best.seconds < SECONDS_TO_TRUST and used_number == 0 then
      return nil, "the instrument has printed too few readings", true
    end
    used_number, used_fit = best.line.number, best.match.fit
    return value
  end

  return function()
    local started, allowed = vehicle.time(), timeout
    local latest_problem = "the instrument is silent"
    repeat
      local value, problem, is_first = look()
      if value then
        return value
      end
      latest_problem = problem or latest_problem
      allowed = is_first and 2 * timeout or allowed
      vehicle.sleep(POLL_SECONDS)
    until vehicle.time() > started + allowed
    error(latest_problem, 0)
  end
end

---@param settings Settings the magnitude's
---@return Wanted
local function wanted_by(settings)
  driver.allow_only(settings, "unit label column pattern min max")
  local wanted = driver.quantity(settings) --[[@as Wanted]]
  wanted.name = settings.name
  wanted.words = settings.name:lower():gsub("%A", " ") .. " " .. (SYNONYMS[settings.name] or "")
  wanted.label = settings.label and lines.plain_label(settings.label)
  wanted.column = driver.integer(settings, "column", 1, 100)
  wanted.pattern = settings.pattern
  return wanted
end

---@type Driver
return function(settings, magnitudes)
  driver.allow_only(settings, "decimal timeout")
  local decimal = driver.choice(settings, "decimal", "point comma")
  local timeout = driver.integer(settings, "timeout", 1, REMEMBERED_SECONDS) or TIMEOUT_SECONDS
  local all, users_of_unit, sensors = {}, {}, {}
  for index, magnitude in ipairs(#magnitudes > 0 and magnitudes or { { name = "irradiance" } }) do
    all[index] = wanted_by(magnitude)
    local unit = lines.plain_unit(all[index].unit)
    users_of_unit[unit] = (users_of_unit[unit] or 0) + 1
  end
  for index, wanted in ipairs(all) do
    wanted.decimal = decimal
    wanted.is_alone = #all == 1
    wanted.has_own_unit = users_of_unit[lines.plain_unit(wanted.unit)] == 1
    sensors[index] = { magnitude = wanted.name, unit = wanted.unit, read = reader(wanted, timeout) }
  end
  return sensors
end
