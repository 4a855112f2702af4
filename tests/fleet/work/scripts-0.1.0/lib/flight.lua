-- Steps that the protocols share.

local flight = {}

local POLL_SECONDS = 0.2
local SLOWEST_SPEED = 2 -- over the ground, into a wind that is barely flyable
local SPARE_SECONDS = 120 -- to take off or to land
local GIVING_WAY_SECONDS = 280 -- for a silent vehicle to come down
local STOPPING_SECONDS = 30
local STOPPED_SPEED = 1
local SAMPLE_SECONDS = 0.5

---Returns once `condition` holds, or fails the order.
---@param what string completes "did not ..."
---@param seconds number
---@param condition fun(): boolean
function flight.wait_until(what, seconds, condition)
  local deadline = vehicle.time() + seconds
  while not condition() do
    if vehicle.time() > deadline then
      error(string.format("did not %s within %.0f s", what, seconds), 0)
    end
    vehicle.sleep(POLL_SECONDS)
  end
end

---A generous time for the flight along a route.
---@param route Waypoint[]
---@return number seconds
function flight.time_limit(route)
  local metres = vehicle.distance_to(route[#route])
  for _, waypoint in ipairs(route) do
    metres = metres + vehicle.distance_to(waypoint)
  end
  local spare = SPARE_SECONDS + (traffic.is_shared() and GIVING_WAY_SECONDS or 0)
  return metres / SLOWEST_SPEED + math.max(route[1].height, route[#route].height) + spare
end

---@param kind ItemKind
---@param at Waypoint
---@return Item
function flight.item(kind, at)
  return { kind = kind, latitude = at.latitude, longitude = at.longitude, height = at.height }
end

---Climbs on the spot to the route's height, then follows the route.
---@param route Waypoint[]
---@return Item[]
function flight.items_along(route)
  local items = { flight.item("takeoff", route[1]) }
  for _, waypoint in ipairs(route) do
    table.insert(items, flight.item("waypoint", waypoint))
  end
  return items
end

---@param items Item[]
function flight.take_off_on(items)
  autopilot.set_mode("GUIDED") -- a landing leaves it in AUTO, where it refuses to arm
  autopilot.upload(items)
  autopilot.rewind()
  autopilot.arm()
  autopilot.start_mission() -- AUTO alone would stay on the ground
end

---@param items Item[]
function flight.change_course_to(items)
  autopilot.set_mode("BRAKE") -- in AUTO, each item would be flown as it arrived
  autopilot.upload(items)
  autopilot.rewind() -- an upload keeps the old mission's index
  flight.wait_until("stop", STOPPING_SECONDS, function()
    return vehicle.state().speed < STOPPED_SPEED -- so that a climb is on the spot
  end)
  autopilot.set_mode("AUTO")
end

---Has the autopilot fly these items from the first, from the ground or in the air.
---@param items Item[]
function flight.start(items)
  if not vehicle.state().landed then
    flight.change_course_to(items)
    vehicle.sleep(3) -- it may have been touching down, which takes it 2 s to notice
  end
  if vehicle.state().landed then
    flight.take_off_on(items)
  end
end

---Where heights are shared: has it steered to the order's target, from the ground or the air.
function flight.steer()
  traffic.steer()
  if not vehicle.state().landed then
    vehicle.sleep(3) -- it may have been touching down
  end
  if vehicle.state().landed then
    flight.wait_until("get room to take off", GIVING_WAY_SECONDS, traffic.is_clear)
    autopilot.set_mode("GUIDED")
    autopilot.arm()
    autopilot.take_off()
  end
end

---Sets off for the order's target, to hover there.
---@param order Order
function flight.set_off(order)
  if traffic.is_shared() then
    flight.steer()
    return
  end
  local items = flight.items_along(order.route)
  table.insert(items, flight.item("hover", order.target))
  flight.start(items)
end

---@param sensor Sensor
---@param seconds number
---@param may_go_on? fun(): boolean
---@return Measurement? measurement none if it could not go on
function flight.measure(sensor, seconds, may_go_on)
  local finish = vehicle.time() + seconds
  local sum, sum_of_squares, count = 0.0, 0.0, 0
  repeat
    local reading = sensor.read()
    sum, sum_of_squares, count = sum + reading, sum_of_squares + reading * reading, count + 1
    vehicle.sleep(SAMPLE_SECONDS)
    if may_go_on and not may_go_on() then
      return nil
    end
  until vehicle.time() >= finish

  local mean = sum / count
  return {
    magnitude = sensor.magnitude,
    unit = sensor.unit,
    value = mean,
    spread = math.sqrt(math.max(sum_of_squares / count - mean * mean, 0)),
    sample_count = count,
  }
end

return flight
