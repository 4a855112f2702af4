local test = dofile("tests/lua/tap.lua")

local function read(line)
  local now = 0
  local vehicle = {
    time = function()
      return now
    end,
    sleep = function(seconds)
      now = now + seconds
    end,
    instrument_line = function()
      return line
    end,
  }
  local globals = setmetatable({ vehicle = vehicle }, { __index = _G })
  return pcall(loadfile("lua/sensors/serial.lua", "t", globals)().read)
end

test("a reading may have a label, a unit and a decimal comma", function()
  for _, line in ipairs({ "812.4", " +812,4 ", "812.4W/m2", "CH1 E=812,4 W/m²", "E: 812.4" }) do
    assert(select(2, read(line)) == 812.4, line)
  end
end)

test("error codes, times and several numbers are not readings", function()
  for _, line in ipairs({ "ERR 3", "12:30:01 812.4", "-9999", "812.4,25.1", "1e999", "25.1 C" }) do
    local ok, problem = read(line)
    assert(not ok and problem:find("not one reading"), line)
  end
end)

test("silence is reported", function()
  assert(select(2, read(nil)) == "the instrument is silent")
end)
