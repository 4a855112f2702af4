-- Reads an instrument that speaks Modbus RTU. The manual's page on sensors lists the settings, with
-- examples for common pyranometers. Each reading is a new request to the instrument.

local driver = require("lib.driver")

-- Formats of string.unpack.
local TYPES = { int16 = ">i2", uint16 = ">I2", int32 = ">i4", uint32 = ">I4", float32 = ">f" }
local LAST_REGISTER = 65535
local MOST_DECIMALS = 6

---@class ModbusInstrument
---@field address integer
---@field kind RegisterKind
---@field is_low_first boolean
---@field status_register integer?

---@param instrument ModbusInstrument
---@param register integer
---@param format string
---@return number
local function fetch(instrument, register, format)
  local count = string.packsize(format) // 2
  local words = vehicle.instrument_registers(instrument.address, instrument.kind, register, count)
  if count == 2 and instrument.is_low_first then
    words = { words[2], words[1] }
  end
  return (string.unpack(format, string.pack(">" .. string.rep("I2", count), table.unpack(words))))
end

---An instrument that sets its own range may change it between two requests.
---@param instrument ModbusInstrument
---@param register integer
---@param format string
---@param decimals_register integer
---@return number
local function fetch_with_decimals(instrument, register, format, decimals_register)
  local decimals = fetch(instrument, decimals_register, TYPES.int16)
  for _ = 1, 3 do
    local before, number = decimals, fetch(instrument, register, format)
    decimals = fetch(instrument, decimals_register, TYPES.int16)
    if decimals == before and math.abs(decimals) <= MOST_DECIMALS then
      return number / 10 ^ decimals
    end
  end
  error(string.format("register %d is no steady number of decimals", decimals_register), 0)
end

---@param instrument ModbusInstrument
---@param settings Settings
---@return Sensor
local function sensor_for(instrument, settings)
  driver.allow_only(settings, "register type scale decimals-register unit min max")
  driver.require_all(settings, "register type")
  local register = assert(driver.integer(settings, "register", 0, LAST_REGISTER))
  local format = TYPES[driver.choice(settings, "type", "int16 uint16 int32 uint32 float32")]
  local scale = driver.number(settings, "scale") or 1
  local decimals_register = driver.integer(settings, "decimals-register", 0, LAST_REGISTER)
  local quantity = driver.quantity(settings)

  local function read()
    local status = instrument.status_register
      and fetch(instrument, instrument.status_register, TYPES.uint16)
    if status and status ~= 0 then
      error(string.format("the instrument reports a fault: its status is 0x%04X", status), 0)
    end
    local number = decimals_register
        and fetch_with_decimals(instrument, register, format, decimals_register)
      or fetch(instrument, register, format)
    local value = number * scale
    if not driver.is_plausible(quantity, value) then
      error(string.format("register %d gives %g, which is out of range", register, value), 0)
    end
    return value
  end

  return { magnitude = settings.name, unit = quantity.unit, read = read }
end

---@type Driver
return function(settings, magnitudes)
  driver.allow_only(settings, "address registers word-order status-register")
  local instrument = {
    address = driver.integer(settings, "address", 1, 247) or 1,
    kind = driver.choice(settings, "registers", "holding input") or "holding",
    is_low_first = driver.choice(settings, "word-order", "high-first low-first") == "low-first",
    status_register = driver.integer(settings, "status-register", 0, LAST_REGISTER),
  }
  if #magnitudes == 0 then
    error("set MAGNITUDE.register and MAGNITUDE.type in a [sensor NAME] section", 0)
  end
  local sensors = {}
  for index, magnitude in ipairs(magnitudes) do
    sensors[index] = sensor_for(instrument, magnitude)
  end
  return sensors
end
