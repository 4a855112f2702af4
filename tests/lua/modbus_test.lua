-- How the Modbus driver turns registers into numbers. tests/unit/modbus_test.c tests the wire.
local test = dofile("tests/lua/tap.lua")
package.path = "lua/?.lua"

---@param register_at fun(register: integer): integer
local function read(register_at, settings, magnitude)
  local vehicle = {
    instrument_registers = function(_, _, first, count)
      return { register_at(first), count == 2 and register_at(first + 1) or nil }
    end,
  }
  local globals = setmetatable({ vehicle = vehicle }, { __index = _G })
  magnitude.name = magnitude.name or "irradiance"
  local driver = assert(loadfile("lua/sensors/modbus.lua", "t", globals))()
  local _, result = pcall(function()
    return driver(settings, { magnitude })[1].read()
  end)
  return result
end

local function holding(registers)
  return function(register)
    return registers[register]
  end
end

local function assert_near(actual, expected)
  assert(type(actual) == "number" and math.abs(actual - expected) < 1e-4, actual)
end

local function assert_says(problem, words)
  assert(tostring(problem):find(words, 1, true), problem)
end

test("each type is read with its sign, its word order and its scale", function()
  local words = holding({ [0] = 0xFFFF, 0xFF38, 0x0001, 0x7C4F, 0x4145, 0x851E, 0x4145 })
  local low_first = { ["word-order"] = "low-first" }
  assert_near(read(words, {}, { register = "1", type = "int16", scale = "0.1" }), -20)
  assert_near(read(words, {}, { register = "1", type = "uint16", scale = "0.01" }), 653.36)
  assert_near(read(words, {}, { register = "0", type = "int32", scale = "0.01" }), -2)
  assert_near(read(words, {}, { register = "0x2", type = "uint32", scale = "0.01" }), 973.59)
  assert_near(read(words, {}, { register = "4", type = "float32" }), 12.345)
  assert_near(read(words, low_first, { register = "5", type = "float32" }), 12.345)
end)

test("a range that changes between two requests does not scale the wrong number", function()
  local requests = 0
  local function auto_ranging(register)
    requests = requests + 1
    return (requests == 1 and { [4] = 1, [5] = 8124 } or { [4] = 0, [5] = 812 })[register]
  end
  local magnitude = { register = "5", type = "int16", ["decimals-register"] = "4" }
  assert_near(read(auto_ranging, {}, magnitude), 812)
  assert_near(read(holding({ [4] = 0xFFFF, [5] = 81 }), {}, magnitude), 810)
end)

test("a fault, an error code and a number that is none are not readings", function()
  local words = holding({ [0] = 0x7FFF, 0x7FC0, 0, 4, 812 })
  local wind = { name = "wind", unit = "m/s", register = "1", type = "float32" }
  assert_says(read(words, {}, { register = "0", type = "int16" }), "out of range")
  assert_says(read(words, {}, wind), "out of range")
  local with_status = { ["status-register"] = "3" }
  assert_says(read(words, with_status, { register = "4", type = "int16" }), "0x0004")
end)

test("a wrong setting is named", function()
  local none = holding({})
  assert_says(read(none, {}, { register = "1" }), "irradiance.type must be set")
  assert_says(read(none, {}, { type = "int16" }), "irradiance.register must be set")
  assert_says(read(none, {}, { register = "1", type = "float" }), "must be one of")
  assert_says(read(none, {}, { register = "1", type = "int16", scal = "2" }), "scal is not")
  assert_says(read(none, { address = "0" }, {}), "address must be a whole number from 1 to 247")
end)
