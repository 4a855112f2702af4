-- What the sensor drivers share: reading their settings, and judging a value.

local driver = {}

-- What a magnitude of this name has unless its settings say otherwise. A number outside the range
-- is an instrument's error code.
local USUAL = {
  irradiance = { unit = "W/m2", min = -50, max = 2500 },
}

---Raises an error that names a setting as the settings file does.
---@param settings Settings
---@param key string
---@param problem string
function driver.refuse(settings, key, problem)
  error(string.format("%s%s %s", settings.name and settings.name .. "." or "", key, problem), 0)
end

---Refuses a misspelt setting, which would otherwise do nothing.
---@param settings Settings
---@param known string the keys, separated by spaces
function driver.allow_only(settings, known)
  for key in pairs(settings) do
    if key ~= "name" and not string.find(" " .. known .. " ", " " .. key .. " ", 1, true) then
      driver.refuse(settings, key, "is not a setting of this driver, which has: " .. known)
    end
  end
end

---@param settings Settings
---@param needed string the keys, separated by spaces
function driver.require_all(settings, needed)
  for key in needed:gmatch("%S+") do
    if not settings[key] then
      driver.refuse(settings, key, "must be set")
    end
  end
end

---@param settings Settings
---@param key string
---@return number? number nil if it is not set
function driver.number(settings, key)
  local text = settings[key]
  return text and (tonumber(text) or driver.refuse(settings, key, "must be a number"))
end

---@param settings Settings
---@param key string
---@param least integer
---@param most integer
---@return integer? number nil if it is not set
function driver.integer(settings, key, least, most)
  local number = driver.number(settings, key)
  if number and not (number >= least and number <= most and number % 1 == 0) then
    driver.refuse(settings, key, string.format("must be a whole number from %d to %d", least, most))
  end
  return number and math.tointeger(number)
end

---@param settings Settings
---@param key string
---@param choices string the words that it may be, separated by spaces
---@return string? word nil if it is not set
function driver.choice(settings, key, choices)
  for word in choices:gmatch("%S+") do
    if settings[key] == word then
      return word
    end
  end
  return settings[key] and driver.refuse(settings, key, "must be one of: " .. choices)
end

---@class Quantity
---@field unit string
---@field min number
---@field max number

---Reads a magnitude's `unit`, `min` and `max`.
---@param settings Settings
---@return Quantity
function driver.quantity(settings)
  local usual = USUAL[settings.name]
  if not usual or (settings.unit or usual.unit) ~= usual.unit then
    usual = { min = -math.huge, max = math.huge }
  end
  return {
    unit = settings.unit or usual.unit or driver.refuse(settings, "unit", "must be set"),
    min = driver.number(settings, "min") or usual.min,
    max = driver.number(settings, "max") or usual.max,
  }
end

---@param quantity Quantity
---@param value number?
---@return boolean
function driver.is_plausible(quantity, value)
  return value ~= nil
    and math.abs(value) < math.huge
    and value >= quantity.min
    and value <= quantity.max
end

return driver
