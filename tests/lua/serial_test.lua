local test = dofile("tests/lua/tap.lua")
package.path = "lua/?.lua"

local LINE_SECONDS = 0.4

---The lines of a file that was captured from an instrument.
local function captured(name)
  local found = {}
  for line in io.lines("tests/lua/instruments/" .. name .. ".txt") do
    table.insert(found, (line:gsub("\r", "")))
  end
  return found
end

---Loads the driver for an instrument that prints these lines in turn. Changing the list changes
---what it prints from then on.
local function plug_in(printed, settings, magnitudes, line_seconds)
  local now, heard = 0, {}
  local vehicle = {
    time = function()
      return now
    end,
    sleep = function(seconds)
      now = now + seconds
      while #printed > 0 and #heard < now // (line_seconds or LINE_SECONDS) do
        table.insert(heard, { text = printed[#heard % #printed + 1], time = now })
      end
    end,
    instrument_lines = function()
      local recent = {}
      for number = #heard, math.max(#heard - 31, 1), -1 do
        local line = heard[number]
        table.insert(recent, { text = line.text, age = now - line.time, number = number })
      end
      return recent
    end,
  }
  local globals = setmetatable({ vehicle = vehicle }, { __index = _G })
  local driver = assert(loadfile("lua/sensors/serial.lua", "t", globals))()
  return driver(settings or {}, magnitudes or {}), vehicle
end

local function assert_reads(expected, printed, ...)
  local sensors = plug_in(printed, ...)
  for _ = 1, 5 do
    for index, value in ipairs(type(expected) == "table" and expected or { expected }) do
      local _, result = pcall(sensors[index].read)
      assert(result == value, table.concat(printed, " | ") .. " gave " .. result)
    end
  end
end

local function assert_refuses(words, ...)
  local arguments = table.pack(...)
  local ok, problem = pcall(function()
    return plug_in(table.unpack(arguments, 1, arguments.n))[1].read()
  end)
  local printed = table.concat(arguments[1], " | ")
  assert(not ok and tostring(problem):find(words, 1, true), printed .. " gave " .. problem)
end

test("a reading may have a label, a unit and a decimal comma", function()
  for _, line in ipairs({
    "812.4",
    " +812,4 ",
    "812.4W/m2",
    "CH1 E=812,4 W/m²",
    "CH1: 812.4",
    "E: 812.4",
    "812,400",
    "E [W/m^2] = 812.4",
    "Top dome: 812.4 W·m⁻²",
    "Irradiance 812.4 W/m\xb2",
    "812.4\tWm2",
  }) do
    assert_reads(812.4, { line })
  end
end)

test("a unit in the label, a unit with spaces and an exponent are read", function()
  local printed = captured("refused")
  assert(#printed == 3)
  for _, line in ipairs(printed) do
    assert_reads(812.4, { line })
  end
  assert_reads(812.4, printed)
end)

test("error codes, times, several numbers and other magnitudes are not readings", function()
  for _, line in ipairs({
    "ERR 3",
    "E 3",
    "Error: 3",
    "12:30:01 812.4",
    "-9999",
    "812.4,25.1",
    "812.4 25.1",
    "1 012",
    "1e999",
    "25.1 C",
    "Case temperature: 31.5",
    "Sun temperature: 31.5",
    "Irradiance (mV): 8.1",
    "Sun: 0.8 kW/m2",
    "Heater: 1.5 W",
    "Total: 950 Wh/m2",
    "E=812.4 W/m2 T=31.5 C",
  }) do
    assert_refuses("not one reading", { line })
  end
end)

test("a temperature line is never the irradiance, whichever line comes first", function()
  local sun, case = table.unpack(captured("two-lines"))
  assert_reads(812.4, { sun, case })
  assert_reads(812.4, { case, sun })
  assert_reads(812.4, { case, sun }, {}, {}, 1)
  assert_reads(812.4, { "31.5", "812.4 W/m2" })
  assert_reads(812.4, { "Diffuse: 95 W/m2", "GHI: 812.4 W/m2" })
end)

test("a line that fits worse does not stand in for a reading that has failed", function()
  assert_refuses("not one reading: Sun: ERR", { "Diffuse: 95 W/m2", "Sun: ERR" })
  assert_refuses("not one reading", { "31.5", "-9999 W/m2" })
end)

test("a bare temperature does not stand in for an irradiance that has stopped", function()
  local printed = { "Sun: 812.4 W/m2", "31.5" }
  local sensors, vehicle = plug_in(printed)
  assert(sensors[1].read() == 812.4)
  printed[1] = "31.5"
  for _ = 1, 120 do
    vehicle.sleep(0.1)
  end
  assert(select(2, pcall(sensors[1].read)) == "the instrument has stopped printing irradiance")
end)

test("magnitudes that take turns on like lines are refused", function()
  for _, printed in ipairs({
    { "812.4", "31.5" },
    { "31.5", "812.4", "31.6", "790.1", "31.5", "750.9" },
    { "0.2", "12.5" },
    { "700 W/m2", "95 W/m2" },
  }) do
    assert_refuses("seem to be different magnitudes", printed)
    assert_refuses("seem to be different magnitudes", printed, {}, {}, 0.1)
  end
  local sensors, vehicle = plug_in({ "812.4", "31.5", "12.1" })
  for _ = 1, 50 do
    vehicle.sleep(0.1)
  end
  assert(select(2, pcall(sensors[1].read)):find("seem to be different magnitudes"))
end)

test("one magnitude is read through clouds and noise, and from a slow instrument", function()
  math.randomseed(1)
  for _, range in ipairs({ { 100, 1000 }, { -2, 2 }, { 811, 812 } }) do
    local printed = {}
    for index = 1, 500 do
      printed[index] = tostring(math.random(table.unpack(range)))
    end
    local sensor = plug_in(printed)[1]
    for _ = 1, 400 do
      local value = sensor.read()
      assert(value >= range[1] and value <= range[2])
    end
  end
  assert_reads(812.4, { "812.4" }, {}, {}, 2.5)
end)

test("lines that fit equally well are refused until a label chooses", function()
  local printed = { "Direct: 700 W/m2", "Diffuse: 95 W/m2" }
  assert_refuses("set irradiance.label", printed)
  assert_refuses("set irradiance.label", { "CH1: 812.4", "CH2: 31.5" })
  assert_reads(95, printed, {}, { { name = "irradiance", label = "diffuse" } })
end)

test("a mark that may separate thousands is refused until it is known", function()
  local printed = captured("thousands")
  assert_refuses("1,012 is ambiguous", printed)
  assert_refuses("1.012 is ambiguous", { "1.012 W/m2" })
  assert_reads(1012, printed, { decimal = "point" })
  assert_reads(1.012, printed, { decimal = "comma" })
  assert_reads(1012.5, { "1,012.5 W/m2" })
  assert_reads(1012.5, { "1.012,5 W/m2" })
  assert_reads(0.125, { "0,125" })
  assert_refuses("not one reading", { "812,4" }, { decimal = "point" })
end)

test("one instrument gives several magnitudes, by label, unit, column or pattern", function()
  local function both(irradiance, temperature)
    irradiance.name, temperature.name, temperature.unit = "irradiance", "temperature", "degC"
    return { irradiance, temperature }
  end
  local expected = { 812.4, 31.5 }
  assert_reads(expected, captured("two-lines"), {}, both({}, { label = "Case temperature" }))
  assert_reads(expected, { "812.4 W/m2", "31.5 °C" }, {}, both({}, {}))
  for _, line in ipairs({ "12:30,812.4,,31.5", "a;812,4;;31,5", "7 812.4 x 31.5" }) do
    assert_reads(expected, { line }, {}, both({ column = "2" }, { column = "4" }))
  end
  local patterns = both({ pattern = "E=(%S+)" }, { pattern = "T=(%S+)" })
  assert_reads(expected, { "E=812.4 W/m2 T=31.5 C" }, {}, patterns)
  assert_refuses("not one reading", { "812.4" }, {}, both({}, {}))
end)

test("two magnitudes of one unit do not both take an unlabelled line", function()
  local magnitudes = { { name = "direct", unit = "W/m2" }, { name = "diffuse", unit = "W/m2" } }
  assert_refuses("not one reading", { "700 W/m2" }, {}, magnitudes)
  assert_reads({ 700, 95 }, { "Direct: 700 W/m2", "Diffuse: 95 W/m2" }, {}, magnitudes)
end)

test("a line is used once, and only while it is fresh", function()
  local printed = { "Sun: 812.4 W/m2" }
  local sensors, vehicle = plug_in(printed)
  sensors[1].read()
  printed[1] = "Sun: 500 W/m2"
  assert(sensors[1].read() == 500)
  vehicle.sleep(LINE_SECONDS)
  printed[1] = "Case temperature: 31.5"
  vehicle.sleep(1.1)
  assert(select(2, pcall(sensors[1].read)) == "the instrument has stopped printing irradiance")
end)

test("silence is reported", function()
  assert_refuses("the instrument is silent", {})
end)

test("a wrong setting is named", function()
  assert_refuses("decimals is not a setting", {}, { decimals = "point" })
  assert_refuses("decimal must be one of: point comma", {}, { decimal = "." })
  assert_refuses("wind.unit must be set", {}, {}, { { name = "wind" } })
  assert_refuses("irradiance.column must be", {}, {}, { { name = "irradiance", column = "0" } })
end)
