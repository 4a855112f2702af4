-- Manual control. The script starts at the first stick movement or key press. When it returns, the
-- ground can give the vehicle orders again.

local flight = require("lib.flight")

local SPEED = 5 -- metres a second, at full stick
local CLIMB = 1.5 -- metres a second
local TURN = 45 -- degrees a second
local MEASURING_SECONDS = 2
local RELAY, SERVO = 0, 9
local SERVO_OPEN, SERVO_SHUT = 1900, 1100

local stick = { x = 0, y = 0 }
---@type table<string, boolean>
local held = {}

---@param more string
---@param less string
---@return number from -1 to 1
local function axis(more, less)
  return (held[more] and 1 or 0) - (held[less] and 1 or 0)
end

local function steer()
  local forward, right = stick.y + axis("W", "S"), stick.x + axis("D", "A")
  local scale = SPEED / math.max(1, math.sqrt(forward * forward + right * right))
  manual.move({
    forward = forward * scale,
    right = right * scale,
    up = CLIMB * axis("SPACE", "C"),
    turn = TURN * axis("E", "Q"),
  })
end

local function measure_here()
  manual.move({})
  vehicle.report(assert(flight.measure(vehicle.sensor(), MEASURING_SECONDS)))
end

-- A sensor fault must not end manual control.
local function try_to_measure()
  local is_measured, problem = pcall(measure_here)
  if not is_measured then
    manual.alert("No measurement: " .. tostring(problem))
  end
end

---Each function is called with true when its key is pressed, and with false when it is released.
---@type table<string, fun(is_down: boolean)>
local switches = {
  ["1"] = function(is_down)
    manual.set_relay(RELAY, is_down)
  end,
  ["2"] = function(is_down)
    manual.set_servo(SERVO, is_down and SERVO_OPEN or SERVO_SHUT, SERVO_SHUT)
  end,
}

---@type table<string, fun()>
local actions = { T = manual.take_off, L = manual.land, M = try_to_measure }

---@type Protocol
return function()
  while true do
    local event = manual.next_event()
    local key = (event.key or ""):upper()
    local is_down = event.kind == "key_down"
    if event.kind == "joystick" then
      stick = { x = event.x, y = event.y }
    elseif event.kind == "connect" or event.kind == "disconnect" then
      stick, held = { x = 0, y = 0 }, {}
    elseif key == "R" and is_down then
      return
    elseif switches[key] then
      switches[key](is_down)
    elseif actions[key] and is_down then
      actions[key]()
    else
      held[key] = is_down
    end
    steer()
  end
end
