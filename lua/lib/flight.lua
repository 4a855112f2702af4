-- Steps that the protocols share. docs/protocols.md shows how to use them.

local flight = {}

local POLL_SECONDS = 0.2
local SLOWEST_SPEED = 2 -- m/s over the ground, into a barely flyable wind
local SPARE_SECONDS = 120 -- to take off or to land
local GIVING_WAY_SECONDS = 280 -- long enough for a silent vehicle to land
local STOPPING_SECONDS = 30
local STOPPED_SPEED = 1
local SAMPLE_SECONDS = 0.5
local MOVING_POLL_SECONDS = 0.05
local TURNING_SECONDS = 30
local TURNED_DEGREES = 3
local CIRCLE_PLACES = 12
local EQUATOR_METRES = 6378137 -- the radius and the squared eccentricity of WGS 84
local ECCENTRICITY_SQUARED = 0.00669437999014

local chore ---@type { period: number, run: fun(), due: number }?

---From now on, this library calls `run` about every `period` seconds, whenever it is waiting.
---@param period number
---@param run fun()
function flight.meanwhile(period, run)
  chore = { period = period, run = run, due = vehicle.time() + period }
end

---Like `vehicle.sleep`, but keeps up the calls of `flight.meanwhile`.
---@param seconds number
function flight.sleep(seconds)
  local finish = vehicle.time() + seconds
  while chore and chore.due <= finish do
    vehicle.sleep(math.max(chore.due - vehicle.time(), 0))
    local running, next_due = chore, vehicle.time() + chore.period
    running.due = math.huge -- a chore that itself waits must not be started again meanwhile
    running.run()
    running.due = next_due
    seconds = math.max(finish - vehicle.time(), 0)
  end
  vehicle.sleep(seconds)
end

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
    flight.sleep(POLL_SECONDS)
  end
end

---A generous time limit for flying a route.
---@param route Waypoint[]
---@return number seconds
function flight.time_limit(route)
  local metres = vehicle.distance_to(route[#route])
  for _, waypoint in ipairs(route) do
    metres = metres + vehicle.distance_to(waypoint)
  end
  local spare = SPARE_SECONDS + (traffic.is_shared() and GIVING_WAY_SECONDS or 0)
  local top = math.max(route[1].height, route[#route].height)
  local climb = math.abs(top - (vehicle.ground_height(route[#route]) or 0))
  return metres / SLOWEST_SPEED + climb + spare
end

---@param kind ItemKind
---@param at Waypoint
---@return Item
function flight.item(kind, at)
  return { kind = kind, latitude = at.latitude, longitude = at.longitude, height = at.height }
end

---Mission items that climb vertically to the route's height, and then follow the route.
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
  autopilot.set_mode("GUIDED") -- a landing leaves the mode at AUTO, which cannot arm
  autopilot.upload(items)
  autopilot.rewind()
  autopilot.arm()
  autopilot.start_mission() -- without this, AUTO would stay on the ground
end

---@param items Item[]
function flight.change_course_to(items)
  autopilot.set_mode("BRAKE") -- AUTO would fly each item as soon as it was uploaded
  autopilot.upload(items)
  autopilot.rewind() -- an upload keeps the old mission's index
  flight.wait_until("stop", STOPPING_SECONDS, function()
    return vehicle.state().speed < STOPPED_SPEED -- so that any climb is vertical
  end)
  autopilot.set_mode("AUTO")
end

---Makes the autopilot fly these items from the first, whether it is on the ground or in the air.
---@param items Item[]
function flight.start(items)
  if not vehicle.state().landed then
    flight.change_course_to(items)
    flight.sleep(3) -- the autopilot takes 2 s to detect a touchdown in progress
  end
  if vehicle.state().landed then
    flight.take_off_on(items)
  end
end

---For shared heights: starts steering to the order's target, and takes off first if necessary.
function flight.steer()
  traffic.steer()
  if not vehicle.state().landed then
    flight.sleep(3) -- the vehicle may have been touching down
  end
  if vehicle.state().landed then
    flight.wait_until("get room to take off", GIVING_WAY_SECONDS, traffic.is_clear)
    autopilot.set_mode("GUIDED")
    autopilot.arm()
    autopilot.take_off()
  end
end

---Starts the flight to the order's target, where the vehicle will hover.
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

---Flies to the order's target, from the ground or from the air, and returns once still over it.
---@param order Order
function flight.go_to(order)
  if space.progress() then -- the vehicle has been there already, and has moved in its space
    return flight.fly_to(order.target)
  end
  vehicle.set_mode("ONROUTE")
  flight.set_off(order)
  flight.wait_until("reach the point", flight.time_limit(order.route), function()
    assert(vehicle.state().armed, "the autopilot has disarmed")
    return vehicle.is_hovering_at(order.target)
  end)
  vehicle.set_mode("MEASURING")
end

---@class FlyOptions
---@field speed? number metres a second, from 0.2 to 10; 10 by default
---@field each? fun(flown: number, towards: integer): boolean? returns false to stop the vehicle
---@field every? number seconds between the calls of `each`; 1 by default
---@field spacing? number metres between the calls, in place of `every`

---@param places Place[]
---@param speed? number
local function start_along(places, speed)
  local seconds = STOPPING_SECONDS + (traffic.is_shared() and GIVING_WAY_SECONDS or 0)
  flight.wait_until("hover in its space (call flight.go_to first)", seconds, function()
    local is_allowed, has_started = pcall(space.follow, places, speed)
    if not is_allowed then
      error(has_started, 0) -- without this library's line number, which would not help
    end
    return has_started
  end)
end

local FLY_OPTIONS = { speed = "number", each = "function", every = "number", spacing = "number" }

---Raises its error at the line that called this function's caller.
---@param name string
---@param options any
local function check_options(name, options)
  if type(options) ~= "table" then
    error(name .. " takes its options in a table, such as { speed = 4 }", 3)
  end
  for key, value in pairs(options) do
    local wanted = FLY_OPTIONS[key]
    if not wanted then
      error(("%s has no option '%s'; it takes speed, each, every, spacing"):format(name, key), 3)
    elseif type(value) ~= wanted then
      error(("%s takes a %s as %s, not a %s"):format(name, wanted, key, type(value)), 3)
    elseif (key == "every" or key == "spacing") and value <= 0 then
      error(("%s takes a number above 0 as %s"):format(name, key), 3)
    end
  end
end

---Returns a function that calls `each` if it is due, and returns what that returns. The calls keep
---to their marks, but are never less than half a step apart: a mark is skipped if the call before
---it has run further past it than that.
---@param options FlyOptions
---@return fun(progress: Progress): boolean?
local function paced(options)
  local step = options.spacing or options.every or 1
  local due

  local function now()
    return options.spacing and assert(space.progress()).flown or vehicle.time()
  end

  return function(progress)
    local start = now()
    if not progress.on_line or (due and start < due) then
      return true
    end
    due = (due and start < due + step / 2 and due or start) + step
    local goes_on = options.each(progress.flown, progress.towards)
    due = due + step * math.max(math.floor((now() - due) / step + 0.5), 0)
    return goes_on
  end
end

---@param places Place[]
---@param options FlyOptions
local function follow(places, options)
  local call_if_due = options.each and paced(options)
  start_along(places, options.speed)
  repeat
    local progress = assert(space.progress())
    if call_if_due and call_if_due(progress) == false then
      call_if_due = nil
      space.stop()
    end
    flight.sleep(MOVING_POLL_SECONDS)
  until not progress.moving
end

---Flies through the places, which must be in the order's space, and returns at rest at the last.
---@param places Place[] a place with no height keeps the height of the place before it
---@param options? FlyOptions
function flight.fly_along(places, options)
  check_options("fly_along", options or {})
  follow(places, options or {})
end

---Flies to one place in the order's space, and returns at rest there.
---@param place Place
---@param options? FlyOptions
function flight.fly_to(place, options)
  check_options("fly_to", options or {})
  follow({ place }, options or {})
end

---@param latitude number
---@return number north, number east the metres in one degree
local function degree_at(latitude)
  local w = 1 - ECCENTRICITY_SQUARED * math.sin(math.rad(latitude)) ^ 2
  local across = math.rad(EQUATOR_METRES) / math.sqrt(w)
  return across * (1 - ECCENTRICITY_SQUARED) / w, across * math.cos(math.rad(latitude))
end

---@param degrees number
---@return number degrees from -180 to 180
local function wrapped(degrees)
  return (degrees + 180) % 360 - 180
end

---Flies to a place in the order's space, and returns once the nose is on the heading. The nose
---stays on that heading for the rest of the order, or until the next turn.
---@param place Place
---@param heading number degrees clockwise from true north
function flight.turn_at(place, heading)
  space.face(heading)
  flight.wait_until("turn to its heading", TURNING_SECONDS, function()
    flight.fly_to(place) -- the heading goes to the autopilot with each position
    return math.abs(wrapped(vehicle.state().heading - heading)) <= TURNED_DEGREES
  end)
end

---The place that is so many metres north and east of another.
---@param place Place|Waypoint
---@param north number
---@param east number
---@param height? number the other place's height by default
---@return Waypoint
function flight.offset(place, north, east, height)
  local north_degree, east_degree = degree_at(place.latitude)
  return {
    latitude = place.latitude + north / north_degree,
    longitude = wrapped(place.longitude + east / east_degree),
    height = height or place.height,
  }
end

---@param from Place
---@param to Place
---@return number north, number east in metres
local function between(from, to)
  local north_degree, east_degree = degree_at(from.latitude)
  return (to.latitude - from.latitude) * north_degree,
    wrapped(to.longitude - from.longitude) * east_degree
end

---@param from Place
---@param to Place
---@return number metres horizontally
function flight.distance(from, to)
  local north, east = between(from, to)
  return math.sqrt(north * north + east * east)
end

---@param from Place
---@param to Place
---@return number degrees clockwise from true north, from 0 to 360
function flight.bearing(from, to)
  local north, east = between(from, to)
  return math.deg(math.atan(east, north)) % 360
end

---Places round a circle, at its centre's height. They run clockwise from north, and back to north.
---@param centre Place
---@param radius number
---@param sides? integer 12 by default
---@return Waypoint[]
function flight.circle(centre, radius, sides)
  sides = sides or CIRCLE_PLACES
  if type(sides) ~= "number" then
    error("circle takes a number of sides; give options to fly_along", 2)
  end
  local places = {}
  for side = 0, sides do
    local angle = 2 * math.pi * side / sides
    places[side + 1] = flight.offset(centre, radius * math.cos(angle), radius * math.sin(angle))
  end
  return places
end

---The `magnitude` parameter of the shipped protocols that read while they move.
flight.MAGNITUDE_PARAM = {
  name = "magnitude",
  type = "string",
  optional = true,
  summary = "What to read, or all. By default, the vehicle's main magnitude.",
}

---What a protocol with that parameter needs.
---@param params { magnitude: string? }
---@return Needs
function flight.sensor_needs(params)
  return { sensor = true, magnitudes = { params.magnitude ~= "all" and params.magnitude or nil } }
end

---Returns a function that takes a reading of the magnitude, ready for `vehicle.report`.
---@param magnitude? string a magnitude's name, or "all"; the main magnitude by default
---@return fun(): Measurement[]
function flight.reader(magnitude)
  local what = magnitude ~= "all" and vehicle.sensor(magnitude).magnitude or nil
  if vehicle.state().landed then
    vehicle.read(what) -- so that a dead sensor fails the order before take-off
  end
  return function()
    return vehicle.read(what)
  end
end

---Samples the sensor for `seconds`, and returns the mean and the standard deviation.
---@param sensor Sensor
---@param seconds number
---@param may_continue? fun(): boolean
---@return Measurement? measurement nil if `may_continue` returned false
function flight.measure(sensor, seconds, may_continue)
  local finish = vehicle.time() + seconds
  local sum, sum_of_squares, count = 0.0, 0.0, 0
  repeat
    local reading = sensor.read()
    sum, sum_of_squares, count = sum + reading, sum_of_squares + reading * reading, count + 1
    flight.sleep(SAMPLE_SECONDS)
    if may_continue and not may_continue() then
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
