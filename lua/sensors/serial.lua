-- Reads a pyranometer that prints one reading on each line, such as "812.4" or "E=812,4 W/m2". The
-- `instrument` setting names the port. Copy this file for an instrument with another format.

local TIMEOUT_SECONDS = 3
local POLL_SECONDS = 0.1
local LOWEST, HIGHEST = -50, 2500 -- a number outside this range is an error code

---Accepts only a line with a single number, which may have a label before it and a unit after it.
---@param line string
---@return number?
local function reading_in(line)
  local unlabelled = line:match("^%s*%a[%w%s]*[=:](.*)") or line
  local digits, unit = unlabelled:match("^%s*([-+]?%d+[.,]?%d*)%s*(%S*)%s*$")
  if not digits or not (unit == "" or unit:find("^[Ww]")) then
    return nil
  end
  local reading = tonumber((digits:gsub(",", ".")))
  return reading and reading >= LOWEST and reading <= HIGHEST and reading or nil
end

---@return number
local function read()
  local deadline = vehicle.time() + TIMEOUT_SECONDS
  local problem = "the instrument is silent"
  repeat
    local line = vehicle.instrument_line()
    local reading = line and reading_in(line)
    if reading then
      return reading
    elseif line then
      problem = "the instrument's line is not one reading: " .. line
    end
    vehicle.sleep(POLL_SECONDS)
  until vehicle.time() > deadline
  error(problem, 0)
end

---@type Sensor
return { magnitude = "irradiance", unit = "W/m2", read = read }
