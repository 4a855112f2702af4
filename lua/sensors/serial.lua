-- A pyranometer that prints a reading on each line, such as "812.4" or "E=812,4 W/m2", on the port
-- that the `instrument` setting names. Copy this file for one that speaks otherwise.

local PATIENCE_SECONDS = 3
local POLL_SECONDS = 0.1

---The line's first number. Digits inside a word, as in "CH1", are not one.
---@param line string
---@return number?
local function reading_in(line)
  for word in line:gmatch("[^%s=:;]+") do
    local number = tonumber((word:gsub(",$", ""):gsub(",", ".")))
    if number then
      return number
    end
  end
end

---@return number
local function read()
  local deadline = vehicle.time() + PATIENCE_SECONDS
  local last_line ---@type string?
  repeat
    local line = vehicle.instrument_line()
    local reading = line and reading_in(line)
    if reading then
      return reading
    end
    last_line = line or last_line
    vehicle.sleep(POLL_SECONDS)
  until vehicle.time() > deadline
  error(last_line and ("no number in the instrument's line: " .. last_line) or "the instrument is silent", 0)
end

---@type Sensor
return { magnitude = "irradiance", unit = "W/m2", read = read }
